"""Apply rules, and keep account of what they drop: for the manifest, and by word for `vlfoil why`."""

from collections import Counter
from collections.abc import Iterator, Sequence

import numpy as np
import polars as pl

from ..arrays import marked
from ..batches import Batch, Output, counts
from ..scenes.cooccurrence import Cooccurrences
from ..scenes.slots import Slots
from ..slot_kinds import WORD_COLUMNS
from ..vocabulary.table import NO_WORD
from .candidates import Candidates
from .rule import Reason, Rule

_EXAMPLE = ("view", "slot_kind", *WORD_COLUMNS)


class Ledger:
    def __init__(self) -> None:
        self.totals: Counter[str] = Counter()
        self._entries: list[dict[str, np.ndarray]] = []

    def passing(self, candidates: Candidates, rules: Sequence[Rule], unit: str = "pairs") -> np.ndarray:
        """The positions of the candidates that pass. The others count under the first rule that they fail."""
        positions, kept = np.arange(len(candidates)), np.ones(len(candidates), bool)
        for rule in rules:
            if not len(positions):
                break
            dropped = np.flatnonzero(rule(candidates) & kept)
            self.add(rule, candidates.only(dropped), unit)
            kept[dropped] = False
            if 4 * np.count_nonzero(kept) < 3 * len(kept):  # narrowing forgets what the rules have worked out
                rest = np.flatnonzero(kept)
                candidates, positions, kept = candidates.only(rest), positions[rest], kept[rest]
        return positions[kept]

    def screened(self, slots: Slots, rules: Sequence[Rule], counted: Cooccurrences | None = None) -> Slots:
        """The slots that pass as they were labelled."""
        return slots.only(
            marked(len(slots), self.passing(Candidates.as_labelled(slots, counted), rules, "slots"))
        )

    def without(self, slots: Slots, dropped: np.ndarray, reason: Reason) -> Slots:
        self.add(reason, Candidates.as_labelled(slots).only(np.flatnonzero(dropped)), "slots")
        return slots.only(~dropped)

    def add(self, reason: Reason, dropped: Candidates, unit: str) -> None:
        """Count by the slot's word. The example of a word is its candidate with the lowest hash."""
        if not len(dropped):
            return
        self.totals[f"{reason.drop}/{reason.name}/{unit}"] += len(dropped)
        keys, word = dropped.vocabulary.words.key, dropped.original
        rank = dropped.slots.identity[dropped.index] + keys[dropped.replacement]
        lowest = np.full(len(keys), 2**64 - 1, np.uint64)
        np.minimum.at(lowest, word, rank)
        at = np.flatnonzero((rank == lowest[word]) & (word != NO_WORD))
        at = at[np.unique(word[at], return_index=True)[1]]
        examples = dropped.only(at)
        self._entries.append(
            {
                "rule": np.full(len(at), reason.name),
                "unit": np.full(len(at), unit),
                "count": np.bincount(word + 1)[word[at] + 1],
                "rank": rank[at],
                "original": word[at],
                "replacement": examples.replacement.astype(np.int32),
                **{name: examples[name] for name in _EXAMPLE},
            }
        )

    def outputs(self) -> Iterator[Output]:
        yield from counts("rules", self.totals)
        if self._entries:
            entries = pl.DataFrame(
                {name: np.concatenate([entry[name] for entry in self._entries]) for name in self._entries[0]}
            )
            yield Batch("ledgers", 0, {"drops": summed(entries).to_arrow()})


def summed(entries: pl.DataFrame) -> pl.DataFrame:
    """One entry for each word, rule and unit."""
    by_rank = entries.sort("rank", "view")
    return by_rank.group_by("original", "rule", "unit").agg(pl.sum("count"), pl.exclude("count").first())
