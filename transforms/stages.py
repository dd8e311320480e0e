"""The stages between the vocabulary and the picks. Each joins plain steps, and routes what they give."""

from collections import Counter
from collections.abc import Callable, Iterator
from functools import partial

import numpy as np
import polars as pl

from .arrays import frame, marked, route
from .extract import Extraction
from .habits import Habits, tally
from .hashing import mix
from .parcels import Count, Job, Output, Parcel, Tables
from .photos import Photos
from .sampling import drawn, mirrored, swaps
from .sampling.picks import counts, picks, to_pools
from .sampling.plainer import meeting_key, second_chance
from .screens import PAIR_SCREENS, REPLACEMENT_SCREENS, WORD_SCREENS, Screen, passing, threshold
from .screens.candidates import Candidates
from .slots import Place, Slots
from .vocabulary.table import Vocabulary


def _screened(slots: Slots, screens: dict[str, Screen], drops: Counter[str]) -> Slots:
    """The slots whose own word passes."""
    return slots.only(
        marked(len(slots), passing(Candidates(slots, np.arange(len(slots)), slots.word), screens, drops))
    )


def _limited(slots: Slots, job: Job, drops: Counter[str]) -> Slots:
    kept = slots.only(mirrored.within_limit(slots, job.recipe.seed))
    drops["surplus"] += len(slots) - len(kept)
    return kept


def _send(channel: str, slots: Slots, job: Job) -> Iterator[Parcel]:
    """Possible twins must meet; a random draw needs no company."""
    key = meeting_key(slots) if job.recipe.sampling == "mirrored" else slots["photo"]
    return route(channel, job.parts, slots=(slots.rows.drop("number"), key))


def _screened_links(extraction: Extraction, drops: Counter[str]) -> Slots:
    """What `likely` holds against a link concerns its nouns, and so holds against any replacement."""
    return extraction.in_context(_screened(extraction.links(), WORD_SCREENS | REPLACEMENT_SCREENS, drops))


def find_slots(tables: Tables, job: Job, vocabulary: Tables) -> Iterator[Output]:
    photos = Photos(tables, Vocabulary.of(vocabulary))
    extraction = Extraction(photos, job.recipe.train_share)
    drops = extraction.lost
    links = _screened_links(extraction, drops)
    yield from tally(photos, links, job)
    yield Parcel("views", 0, {"views": photos.views.with_columns(train=extraction.train).to_arrow()})
    if "replace" not in job.recipe.edits:
        return
    nouns = _screened(extraction.nouns(), WORD_SCREENS, drops)
    if job.recipe.sampling == "mirrored":
        links, nouns = (
            _limited(s, job, drops) for s in (links, _screened(nouns, REPLACEMENT_SCREENS, drops))
        )
    slots = Slots(pl.concat([links.rows, extraction.in_context(nouns).rows]), photos.vocabulary)
    yield from _send("slots", slots, job)
    yield Count("slots", "found", len(slots) + drops.total())
    yield from counts("drops", drops)


def _habits(habits: Tables, vocabulary: Vocabulary) -> Habits:
    if _last_habits.get("tables") is not habits:
        _last_habits.update(tables=habits, read=Habits(frame(habits["habits"]), vocabulary))
    return _last_habits["read"]


_last_habits: dict = {}


def choose_replacements(tables: Tables, job: Job, vocabulary: Tables, habits: Tables) -> Iterator[Output]:
    v, seed, drops = Vocabulary.of(vocabulary), job.recipe.seed, Counter[str]()
    slots, known = Slots(frame(tables["slots"]), v), _habits(habits, v)

    def pick(slots: Slots, index: np.ndarray, replacement: np.ndarray, unit: np.ndarray) -> pl.DataFrame:
        return picks(
            slots, index, replacement, threshold.evidence(Candidates(slots, index, replacement)), unit
        )

    def screened(
        tests: list[dict[str, Screen]], slots: Slots, index: np.ndarray, words: np.ndarray
    ) -> np.ndarray:
        kept = np.arange(len(index))
        for screens in tests:
            kept = kept[passing(Candidates(slots, index[kept], words[kept], known), screens, drops)]
        return kept

    if job.recipe.sampling == "mirrored":
        # A twin's replacement has passed the word screens as the other row's original.
        found = pl.concat(
            pick(*twins) for twins in _twins(slots, job, partial(screened, [PAIR_SCREENS]), drops)
        )
    else:
        passes = partial(screened, [WORD_SCREENS, REPLACEMENT_SCREENS, PAIR_SCREENS], slots)
        index, replacement = drawn.draw(slots, seed, job.recipe.negatives, passes)
        found = pick(slots, index, replacement, mix(slots.rank(seed)[index], v.key[replacement]))
        drops["unmatched"] += int((~marked(len(slots), index)).sum())
    yield from to_pools(found)
    yield from counts("drops", drops)


def _twins(
    slots: Slots, job: Job, passes: Callable[..., np.ndarray], drops: Counter[str]
) -> Iterator[tuple[Slots, np.ndarray, np.ndarray, np.ndarray]]:
    """(slots, index, replacement, unit): of the slots as they are, then of those left over in plainer captions."""
    slots, seed = _limited(slots, job, drops), job.recipe.seed
    drops["unmatched"] += len(slots)
    for last in (False, True):
        left, right = mirrored.find_twins(slots, seed, partial(passes, slots))
        index, rank = np.r_[left, right], slots.rank(seed)
        drops["unmatched"] -= len(index)
        yield slots, index, slots.word[np.r_[right, left]], np.tile(rank[left] ^ rank[right], 2)
        if not last:
            rest = _screened(second_chance(slots, index), WORD_SCREENS | REPLACEMENT_SCREENS, Counter())
            slots = _limited(rest, job, Counter())


def find_swaps(tables: Tables, job: Job, vocabulary: Tables, habits: Tables) -> Iterator[Output]:
    v, drops = Vocabulary.of(vocabulary), Counter[str]()
    extraction = Extraction(Photos(tables, v), job.recipe.train_share)
    # What is lost up to here is counted with the replacements, if there are any.
    early = Counter[str]() if "replace" in job.recipe.edits else drops
    links = _screened_links(extraction, early)
    early.update(extraction.lost)
    found = [
        swaps.attribute_swaps(links, _habits(habits, v), drops),
        swaps.argument_swaps(links, extraction, drops),
    ]
    slots = Slots(pl.concat(found).drop("context", "denied"), v)
    yield Count("slots", "swaps_found", len(slots))
    yield from _send(
        "swaps", _limited(slots, job, drops) if job.recipe.sampling == "mirrored" else slots, job
    )
    yield from counts("drops", drops)


def choose_swaps(tables: Tables, job: Job, vocabulary: Tables) -> Iterator[Output]:
    """Swaps arrive screened, so any two that differ are twins."""
    slots, drops = Slots(frame(tables["slots"]), Vocabulary.of(vocabulary)), Counter[str]()

    def pick(slots: Slots, index: np.ndarray, unit: np.ndarray) -> pl.DataFrame:
        replacement = np.where(slots["place"] == Place.ARGUMENT_SWAP, slots["object"], slots["other"])
        return picks(slots, index, replacement[index], slots["evidence"][index], unit)

    if job.recipe.sampling == "mirrored":
        twins = _twins(slots, job, lambda _, index, words: np.arange(len(index)), drops)
        found = pl.concat(pick(slots, index, unit) for slots, index, _, unit in twins)
    else:
        found = pick(slots, np.arange(len(slots)), slots.rank(job.recipe.seed))
    yield from to_pools(found)
    yield from counts("drops", drops)
