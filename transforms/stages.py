"""The stages between the vocabulary and the picks. Each joins plain steps, and routes what they give."""

from collections import Counter
from collections.abc import Iterator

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
    key = slots.group if job.recipe.sampling == "mirrored" else slots["photo"]
    return route(channel, job.parts, slots=(slots.rows.drop("number"), key))


def find_slots(tables: Tables, job: Job, vocabulary: Tables) -> Iterator[Output]:
    photos = Photos(tables, Vocabulary.of(vocabulary))
    extraction = Extraction(photos, job.recipe.train_share)
    drops = extraction.lost
    links = extraction.in_context(_screened(extraction.links(), WORD_SCREENS, drops))
    yield from tally(photos, links, job)
    yield Parcel("views", 0, {"views": photos.views.with_columns(train=extraction.train).to_arrow()})
    if "replace" not in job.recipe.edits:
        return
    nouns = _screened(extraction.nouns(), WORD_SCREENS, drops)
    if job.recipe.sampling == "mirrored":
        links, nouns = (
            _limited(_screened(s, REPLACEMENT_SCREENS, drops), job, drops) for s in (links, nouns)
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
    v, seed = Vocabulary.of(vocabulary), job.recipe.seed
    slots, known, drops = Slots(frame(tables["slots"]), v), _habits(habits, v), Counter[str]()

    def pass_all(index: np.ndarray, replacement: np.ndarray) -> np.ndarray:
        kept = np.arange(len(index))
        # In a twin, the replacement has passed the word screens as the other row's original.
        for screens in [PAIR_SCREENS] if mirror else [WORD_SCREENS, REPLACEMENT_SCREENS, PAIR_SCREENS]:
            kept = kept[passing(Candidates(slots, index[kept], replacement[kept], known), screens, drops)]
        return kept

    if mirror := job.recipe.sampling == "mirrored":
        slots = _limited(slots, job, drops)
        index, replacement, unit = _twins(slots, seed, pass_all)
    else:
        index, replacement = drawn.draw(slots, seed, job.recipe.negatives, pass_all)
        unit = mix(slots.rank(seed)[index], v.key[replacement])
    drops["unmatched"] += int((~marked(len(slots), index)).sum())
    evidence = threshold.evidence(Candidates(slots, index, replacement))
    yield from to_pools(picks(slots, index, replacement, evidence, unit))
    yield from counts("drops", drops)


def _twins(slots: Slots, seed: int, passes: mirrored.Passing) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    left, right = mirrored.find_twins(slots, seed, passes)
    rank = slots.rank(seed)
    return np.r_[left, right], slots.word[np.r_[right, left]], np.tile(rank[left] ^ rank[right], 2)


def find_swaps(tables: Tables, job: Job, vocabulary: Tables, habits: Tables) -> Iterator[Output]:
    v, drops = Vocabulary.of(vocabulary), Counter[str]()
    extraction = Extraction(Photos(tables, v), job.recipe.train_share)
    # What is lost up to here is counted with the replacements, if there are any.
    early = Counter[str]() if "replace" in job.recipe.edits else drops
    links = extraction.in_context(_screened(extraction.links(), WORD_SCREENS, early))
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
    slots, drops, seed = (
        Slots(frame(tables["slots"]), Vocabulary.of(vocabulary)),
        Counter[str](),
        job.recipe.seed,
    )
    if job.recipe.sampling == "mirrored":
        slots = _limited(slots, job, drops)
        index, _, unit = _twins(slots, seed, lambda index, _: np.arange(len(index)))
    else:
        index, unit = np.arange(len(slots)), slots.rank(seed)
    drops["unmatched"] += len(slots) - len(index)
    replacement = np.where(slots["place"] == Place.ARGUMENT_SWAP, slots["object"], slots["other"])[index]
    yield from to_pools(picks(slots, index, replacement, slots["evidence"][index], unit))
    yield from counts("drops", drops)
