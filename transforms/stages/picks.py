"""The stages that take a partition's slots and give its picks."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np
import polars as pl

from .. import rules as screens
from ..arrays import frame, marked
from ..batches import Batch, Job, Output, Shared, Tables, counts
from ..cells import CELL_COLUMNS
from ..hashing import mix
from ..rules import Screens, threshold
from ..rules.candidates import Candidates
from ..scenes.contents import contents_of
from ..scenes.cooccurrence import Cooccurrences, cooccurrences_of
from ..scenes.slots import CAPTION_COLUMNS, Place, Slots
from ..twins import drawn, mirrored
from ..twins.back_off import second_chance
from ..vocabulary.table import Vocabulary


@dataclass(frozen=True)
class Picks:
    """Slots with their replacements. A unit, a twin's two picks or a lone pick, is named by a seeded hash."""

    slots: Slots
    index: np.ndarray
    replacement: np.ndarray
    unit: np.ndarray

    def rows(self, evidence: np.ndarray) -> pl.DataFrame:
        columns = {
            "original": self.slots.word[self.index],
            "replacement": self.replacement,
            "unit": self.unit,
        }
        return self.slots.rows.select(CAPTION_COLUMNS)[self.index].with_columns(**columns, evidence=evidence)


class _Sampler:
    def __init__(self, job: Job, cooccurrences: Cooccurrences | None = None) -> None:
        self.recipe, self.cooccurrences, self.drops = job.recipe, cooccurrences, Counter[str]()

    def _passing(self, slots: Slots, tests: Screens, index: np.ndarray, words: np.ndarray) -> np.ndarray:
        return screens.passing(Candidates(slots, index, words, self.cooccurrences), tests, self.drops)

    def _twins(self, slots: Slots, tiers: Sequence[Screens]) -> Picks:
        tests = [partial(self._passing, slots, tier) for tier in tiers]
        left, right = mirrored.find_twins(slots, self.recipe.seed, tests)
        rank = slots.rank(self.recipe.seed)
        return Picks(
            slots, np.r_[left, right], slots.word[np.r_[right, left]], np.tile(rank[left] ^ rank[right], 2)
        )

    def mirror(self, slots: Slots, tiers: Sequence[Screens]) -> list[Picks]:
        """Pair the slots as they are, then those left over in plainer captions."""
        slots = mirrored.limited(slots, self.recipe.seed, self.drops)
        first = self._twins(slots, tiers)
        rest = screens.screened(
            second_chance(slots, first.index), (*screens.WORD, *screens.REPLACEMENT), Counter()
        )
        second = self._twins(mirrored.limited(rest, self.recipe.seed, Counter()), tiers)
        self.drops["unmatched"] += len(slots) - len(first.index) - len(second.index)
        return [first, second]

    def replace(self, slots: Slots) -> list[Picks]:
        if self.recipe.sampling == "mirrored":
            slots = screens.screened(
                slots, screens.REPLACEMENT_BY_COOCCURRENCE, self.drops, self.cooccurrences
            )
            return self.mirror(slots, (screens.PAIR, screens.PHOTO))
        seed, passing = self.recipe.seed, partial(self._passing, slots, screens.ALL)
        index, words = drawn.draw(slots, seed, self.recipe.negatives, passing)
        self.drops["unmatched"] += int((~marked(len(slots), index)).sum())
        return [Picks(slots, index, words, mix(slots.rank(seed)[index], slots.vocabulary.key[words]))]

    def outputs(self, found: list[pl.DataFrame]) -> Iterator[Output]:
        """Picks go on by pool: a cell's replacements, or its swaps."""
        pool = pl.col("cell") + len(CELL_COLUMNS) * (pl.col("place") >= Place.ATTRIBUTE_SWAP)
        rows = pl.concat(found).with_columns(pool=pool.cast(pl.Int8))
        for (number,), members in rows.partition_by("pool", as_dict=True).items():
            yield Batch("picks", number, {"picks": members.to_arrow()})
        yield from counts("drops", self.drops)


def choose_replacements(
    tables: Tables, job: Job, vocabulary: Shared, cooccurrences: Shared, contents: Shared
) -> Iterator[Output]:
    v = Vocabulary.of(vocabulary)
    sampler = _Sampler(job, cooccurrences_of(cooccurrences, v))
    both = (Slots(frame(tables["links"]), v), Slots(frame(tables["nouns"]), v, contents_of(contents, v)))
    found = [picks for slots in both if len(slots) for picks in sampler.replace(slots)]
    return sampler.outputs(
        [p.rows(threshold.evidence(Candidates(p.slots, p.index, p.replacement))) for p in found]
    )


def choose_swaps(tables: Tables, job: Job, vocabulary: Shared) -> Iterator[Output]:
    """Swaps arrive screened, so any two that differ are twins."""
    slots, sampler = Slots(frame(tables["swaps"]), Vocabulary.of(vocabulary)), _Sampler(job)
    if job.recipe.sampling == "mirrored":
        found = sampler.mirror(slots, ())
    else:
        other = np.where(slots["place"] == Place.ARGUMENT_SWAP, slots["object"], slots["other"])
        found = [Picks(slots, np.arange(len(slots)), other, slots.rank(job.recipe.seed))]
    return sampler.outputs([picks.rows(picks.slots["evidence"][picks.index]) for picks in found])
