"""Mirrored sampling: pair slots whose words can stand in for each other, the most alike scenes first."""

from typing import NamedTuple

import numpy as np
import polars as pl

from ..arrays import marked
from ..neighbours import Search
from ..scenes.likeness import scene_match
from ..scenes.slots import Slots
from .matching import Matching
from .proposals import EVERY_PAIR, Proposals, Proposer
from .rivals import Passing, Rivals
from .variety import FEW_TWINS

# No caption needs more rows than this in one cell, and so no key grows without bound.
CAPTION_LIMIT = 400
_TURNS = 4
_FRUITFUL = 0.1  # the share of a group's free slots that a turn must pair, to be worth another


class Twins(NamedTuple):
    first: np.ndarray
    second: np.ndarray
    scene_match: np.ndarray  # from 0 to 1; NaN where nothing tells of the scenes
    binding: np.ndarray
    turned_down: np.ndarray  # by slot: whether it was offered a twin from too unlike a scene


def over_the_limit(slots: Slots, seed: int) -> np.ndarray:
    """All but each caption's best-ranked slots. Dropping them in each partition first changes nothing."""
    rows = pl.DataFrame({"key": slots.group ^ slots.caption, "rank": slots.rank(seed)}).with_row_index()
    common = rows.filter(pl.len().over("key") > CAPTION_LIMIT)
    return marked(
        len(slots),
        common.filter(pl.col("rank").rank("ordinal").over("key") > CAPTION_LIMIT)["index"].to_numpy(),
    )


def find_twins(
    slots: Slots, seed: int, bound: float, by_words: Passing, passing: Passing, search: Search
) -> Twins:
    """Each turn proposes twins for the free slots, and takes the best that pass both ways.

    `by_words` judges by the two words alone, and `passing` by all that is known of the slots.
    """
    keys, group = np.unique(slots.group, return_inverse=True)
    rivals = Rivals(slots, group, by_words)
    proposer = Proposer(slots, group, rivals, seed, search)
    matching, by_group = Matching(proposer, passing, bound), np.argsort(group, kind="stable")
    found = [Proposals(by_group[:0], by_group[:0], np.empty(0, np.float32), np.empty(0, bool))]

    def pair(groups: np.ndarray, turn: int, by_scene: bool) -> np.ndarray:
        """Gives the groups that are worth another turn."""
        free = by_group[(groups[group] & ~matching.taken)[by_group]]
        free = free[rivals.among(free)]
        sizes, before = np.bincount(group[free], minlength=len(keys)), matching.twins.copy()
        if len(free):
            found.append(matching.take(proposer.propose(free, turn, by_scene), sizes))
        return (sizes > EVERY_PAIR) & (2 * (matching.twins - before) >= _FRUITFUL * sizes)

    fruitful = np.ones(len(keys), bool)
    for turn in range(_TURNS):
        if fruitful.any():
            fruitful = pair(fruitful, turn, by_scene=True)
    # Where the scene gives the word away, blocks of like scenes hold no rivals.
    pair((np.bincount(group) > proposer.block) & (matching.twins < FEW_TWINS), _TURNS, by_scene=False)
    first, second, match, binding = (np.concatenate(column) for column in zip(*found, strict=True))
    alike = np.where(proposer.scenes.known[first], scene_match(match), np.float32(np.nan))
    return Twins(first, second, alike, binding, matching.turned_down)
