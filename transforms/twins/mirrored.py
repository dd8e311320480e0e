"""Mirrored sampling: pair slots whose words can stand in for each other, the most alike scenes first."""

from typing import NamedTuple

import numpy as np
import polars as pl

from ..arrays import earlier_equals, marked
from ..hashing import mix
from ..neighbours import Search
from ..scenes.likeness import FULL_MATCH
from ..scenes.slots import Slots
from .proposals import EVERY_PAIR, Proposals, Proposer
from .rivals import Passing, Rivals

# No caption needs more rows than this in one cell, and so no key grows without bound.
CAPTION_LIMIT = 400
_TURNS = 4
_FRUITFUL = 0.1  # the share of a group's free slots that a turn must pair, to be worth another


class Twins(NamedTuple):
    first: np.ndarray
    second: np.ndarray
    scene_match: np.ndarray  # from 0 to 1; NaN where nothing tells of the scenes
    binding: np.ndarray


def over_the_limit(slots: Slots, seed: int) -> np.ndarray:
    """All but each caption's best-ranked slots. Dropping them in each partition first changes nothing."""
    rows = pl.DataFrame({"key": slots.group ^ slots.caption, "rank": slots.rank(seed)}).with_row_index()
    common = rows.filter(pl.len().over("key") > CAPTION_LIMIT)
    return marked(
        len(slots),
        common.filter(pl.col("rank").rank("ordinal").over("key") > CAPTION_LIMIT)["index"].to_numpy(),
    )


def find_twins(slots: Slots, seed: int, by_words: Passing, passing: Passing, search: Search) -> Twins:
    """Each turn proposes twins for the free slots, and takes the best that pass both ways.

    `by_words` judges by the two words alone, and `passing` by all that is known of the slots.
    """
    keys, group = np.unique(slots.group, return_inverse=True)
    rivals, taken = Rivals(slots, group, by_words), np.zeros(len(slots), bool)
    proposer = Proposer(slots, group, rivals, seed, search)
    free = np.argsort(group, kind="stable")
    found = [Proposals(free[:0], free[:0], np.empty(0, np.float32), taken[:0])]
    for turn in range(_TURNS):
        free = free[rivals.among(free)]
        if not len(free):
            break
        sizes = np.bincount(group[free], minlength=len(keys))
        found.append(_best(proposer.propose(free, turn), proposer, sizes, passing, taken))
        paired = 2 * np.bincount(group[found[-1].first], minlength=len(keys))
        worthwhile = (sizes > EVERY_PAIR) & (paired >= _FRUITFUL * sizes)
        free = free[worthwhile[group[free]] & ~taken[free]]
    first, second, match, binding = (np.concatenate(column) for column in zip(*found, strict=True))
    scene_match = np.where(proposer.scenes.known[first], (match / FULL_MATCH).clip(0, 1).round(3), np.nan)
    return Twins(first, second, scene_match.astype(np.float32), binding)


def _best(
    proposals: Proposals, proposer: Proposer, sizes: np.ndarray, passing: Passing, taken: np.ndarray
) -> Proposals:
    """What taking the proposals one by one, the best first, would give. Marks their slots as `taken`.

    They are judged in waves, as most of the later ones have lost a slot by then and need no judging.
    """
    first, second, match, binding = proposals
    merit = (match + FULL_MATCH * (1 + 2 * binding)).astype(np.uint64) << np.uint64(40)
    order = np.argsort(~(merit | mix(proposer.rank[first], proposer.rank[second]) >> np.uint64(24)))
    group = proposer.group[first[order]]
    place = earlier_equals(group)
    wave = np.searchsorted([0.5, 1.5, 4], place / sizes[group])
    chosen = []
    for number in range(4):
        pairs = order[wave == number]
        pairs = pairs[~taken[first[pairs]] & ~taken[second[pairs]]]
        for own, other in ((first, second), (second, first)):
            pairs = pairs[passing(own[pairs], other[pairs])]
        chosen.append(pairs[_greedy(np.stack([first[pairs], second[pairs]]), len(taken))])
        taken[first[chosen[-1]]] = taken[second[chosen[-1]]] = True
    return Proposals(*(column[np.concatenate(chosen)] for column in proposals))


def _greedy(pairs: np.ndarray, size: int) -> np.ndarray:
    """The positions of the pairs that are taken, when each is taken in turn if both its slots are free."""
    waiting = np.arange(pairs.shape[1])
    chosen = [waiting[:0]]
    while len(waiting):
        ends, best = pairs[:, waiting], np.full(size, pairs.shape[1])
        np.minimum.at(best, ends.ravel(), np.tile(waiting, 2))
        chosen.append(waiting[(best[ends] == waiting).all(0)])
        waiting = waiting[~marked(size, pairs[:, chosen[-1]].ravel())[ends].any(0)]
    return np.concatenate(chosen)
