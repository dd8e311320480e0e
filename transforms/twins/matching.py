"""Take the best of the proposed twins, as if one by one."""

import numpy as np

from ..arrays import earlier_equals, marked
from ..hashing import mix
from ..scenes.likeness import FULL_MATCH, scene_match
from .proposals import Proposals, Proposer
from .rivals import Passing
from .variety import FEW_TWINS

# Proposals are judged in waves, as most later ones have lost a slot by then. These end them, in proposals
# for each slot that the group has a use for.
_WAVE_ENDS = (0.5, 1.5, 4)
_SLOTS_FOR_A_FEW_TWINS = 8 * FEW_TWINS


class Matching:
    """Twins that match less than `bound` only give a cell a few, so a group stops at that many."""

    def __init__(self, proposer: Proposer, passing: Passing, bound: float) -> None:
        self._proposer, self._passing, self._bound = proposer, passing, bound
        self.taken = np.zeros(len(proposer.group), bool)
        self.turned_down = np.zeros(len(proposer.group), bool)  # slots with a proposal below the bound
        self.twins = np.zeros(proposer.group.max(initial=-1) + 1, np.intp)  # by group

    def take(self, proposals: Proposals, sizes: np.ndarray) -> Proposals:
        """`sizes` counts each group's free slots."""
        proposer, taken = self._proposer, self.taken
        first, second, match, binding = proposals
        merit = (match + FULL_MATCH * (1 + 2 * binding)).astype(np.uint64) << np.uint64(40)
        order = np.argsort(~(merit | mix(proposer.rank[first], proposer.rank[second]) >> np.uint64(24)))
        group = proposer.group[first]
        unlike = proposer.scenes.known[first] & (scene_match(match) < np.float32(self._bound))
        useful = np.where(unlike, sizes.clip(max=_SLOTS_FOR_A_FEW_TWINS)[group], sizes[group])
        wave = np.searchsorted(_WAVE_ENDS, earlier_equals(group[order]) / useful[order])
        chosen = []
        for number in range(len(_WAVE_ENDS) + 1):
            pairs = order[wave == number]
            pairs = pairs[~taken[first[pairs]] & ~taken[second[pairs]]]
            needless = unlike[pairs] & (self.twins[group[pairs]] >= FEW_TWINS)
            self.turned_down[first[pairs[needless]]] = self.turned_down[second[pairs[needless]]] = True
            pairs = pairs[~needless]
            for own, other in ((first, second), (second, first)):
                pairs = pairs[self._passing(own[pairs], other[pairs])]
            pairs = pairs[_greedy(np.stack([first[pairs], second[pairs]]), len(taken))]
            taken[first[pairs]] = taken[second[pairs]] = True
            np.add.at(self.twins, group[pairs], 1)
            chosen.append(pairs)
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
