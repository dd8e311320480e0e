"""Mirrored sampling: pair slots whose words can each stand in for the other's."""

from collections import Counter
from collections.abc import Callable, Sequence
from itertools import product

import numpy as np
import polars as pl

from ..arrays import marked
from ..hashing import mix
from ..scenes.slots import Slots

# No caption needs more rows than this in one cell, and so no key grows without bound.
CAPTION_LIMIT = 1000
_ROUNDS, _REACH, _PATIENCE = 16, 4, 3

# Given slots and replacements, the positions of those that pass.
Passing = Callable[[np.ndarray, np.ndarray], np.ndarray]


def limited(slots: Slots, seed: int, drops: Counter[str]) -> Slots:
    """Keep each caption's best-ranked slots. Doing so in each part first changes nothing."""
    rows = pl.DataFrame({"key": mix(slots.group, slots.caption)}).with_row_index()
    common = rows.filter(pl.len().over("key") > CAPTION_LIMIT)
    if common.is_empty():
        return slots
    ranked = common.with_columns(rank=slots.rank(seed)[common["index"].to_numpy()])
    surplus = ranked.filter(pl.col("rank").rank("ordinal").over("key") > CAPTION_LIMIT)
    drops["surplus"] += len(surplus)
    return slots.only(~marked(len(slots), surplus["index"].to_numpy()))


def find_twins(slots: Slots, seed: int, tests: Sequence[Passing]) -> tuple[np.ndarray, np.ndarray]:
    """Each round lines a group's free slots up by a seeded hash, and pairs neighbours that pass both ways.

    A slot's partner depends only on its neighbours, so a small change of input keeps most twins.
    """
    keys, group = np.unique(slots.group, return_inverse=True)
    word, photo, rank = slots.word, slots["photo"], slots.rank(seed)
    free, idle = np.arange(len(slots)), np.zeros(len(keys), np.int8)
    twins = [np.empty((2, 0), np.int64)]
    for turn in range(_ROUNDS):
        free = free[
            np.argsort(
                group[free].astype(np.uint64) << np.uint64(40) | mix(rank[free], turn) >> np.uint64(24)
            )
        ]
        ends = []
        for step in range(1, _REACH + 1):
            left, right = free[:-step], free[step:]
            usable = (
                (group[left] == group[right]) & (word[left] != word[right]) & (photo[left] != photo[right])
            )
            ends.append(np.stack([left[usable], right[usable]]))
        pairs = np.concatenate(ends, axis=1)
        for passing, (own, other) in product(tests, ((0, 1), (1, 0))):
            pairs = pairs[:, passing(pairs[own], word[pairs[other]])]
        twins.append(_greedy(pairs, mix(rank[pairs[0]] ^ rank[pairs[1]], turn), len(slots)))

        idle += 1
        idle[group[twins[-1][0]]] = 0
        # A group within reach of itself has tried every pair.
        worthwhile = (np.bincount(group[free], minlength=len(keys)) > _REACH + 1) & (idle < _PATIENCE)
        free = free[worthwhile[group[free]] & ~marked(len(slots), twins[-1].ravel())[free]]
        if not len(free):
            break
    left, right = np.concatenate(twins, axis=1)
    return left, right


def _greedy(pairs: np.ndarray, priority: np.ndarray, size: int) -> np.ndarray:
    """The matching that taking the pairs one by one, in order of priority, would give."""
    pairs = pairs[:, np.argsort(priority)]
    chosen = [pairs[:, :0]]
    while pairs.shape[1]:
        order, best = np.arange(pairs.shape[1]), np.full(size, pairs.shape[1])
        np.minimum.at(best, pairs.ravel(), np.tile(order, 2))
        chosen.append(pairs[:, (best[pairs] == order).all(0)])
        pairs = pairs[:, ~marked(size, chosen[-1].ravel())[pairs].any(0)]
    return np.concatenate(chosen, axis=1)
