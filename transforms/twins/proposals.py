"""Propose twins: for each slot, those of its group in the most alike scenes, found with FAISS."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from ..arrays import Lists
from ..hashing import mix
from ..neighbours import Search
from ..scenes.likeness import FULL_MATCH, SceneVectors
from ..scenes.slots import Slots

# A group of up to so many slots tries every pair. A larger one is searched, in blocks that keep that linear.
EVERY_PAIR, _BLOCK = 32, 512
_LEAST_HITS, _HITS_OF_A_BLOCK = 8, 4096
_PACKED = 96  # slots of small groups in one search
_PLANES = 12  # that may split a group by its scenes; after them, hashes do
# A GPU index can't filter its hits, so what rules a hit in or out is a part of the product.
_DECISIVE = 4 * FULL_MATCH
_TIE_BREAKERS = 16


class Proposals(NamedTuple):
    first: np.ndarray
    second: np.ndarray
    match: np.ndarray  # of the two scenes, out of `FULL_MATCH`
    binding: np.ndarray  # whether each photo has the other's attribute on another thing


class Proposer:
    def __init__(
        self, slots: Slots, group: np.ndarray, scenes: SceneVectors, seed: int, search: Search
    ) -> None:
        self.slots, self.group, self.scenes, self.search = slots, group, scenes, search
        self.seed, self.rank, self.beside = seed, slots.rank(seed), slots.lists("beside")

    def propose(self, free: np.ndarray, turn: int) -> Proposals:
        """`free` is sorted by group. Each pair comes once."""
        found = [self._search(block, hits, turn) for block, hits in self._blocks(free, turn)]
        first, second, match, binding = (np.concatenate(column) for column in zip(*found, strict=True))
        turned = self.rank[second] < self.rank[first]
        first, second = np.where(turned, second, first), np.where(turned, first, second)
        once = np.unique(first << 32 | second, return_index=True)[1]
        once = once[self.slots["photo"][first[once]] != self.slots["photo"][second[once]]]
        return Proposals(first[once], second[once], match[once], binding[once])

    def _blocks(self, free: np.ndarray, turn: int) -> Iterator[tuple[np.ndarray, int]]:
        """Slots to search among, with the hits to ask for."""
        _, starts, sizes = np.unique(self.group[free], return_index=True, return_counts=True)
        small = sizes <= EVERY_PAIR
        members, ends = free[small.repeat(sizes)], np.cumsum(sizes[small])
        for packed in np.split(members, ends[:-1][np.diff(ends // _PACKED) > 0]):
            if len(packed):
                yield packed, min(EVERY_PAIR, len(packed))
        for start, size in zip(starts[~small].tolist(), sizes[~small].tolist(), strict=True):
            for block in self._split(free[start : start + size], turn, 0):
                yield block, min(len(block), max(_LEAST_HITS, _HITS_OF_A_BLOCK // len(block)))

    def _split(self, members: np.ndarray, turn: int, depth: int) -> Iterator[np.ndarray]:
        """A slot's block depends on that slot and the sizes alone, so a small change of input moves few."""
        if len(members) <= _BLOCK:
            yield from [members] if len(members) else []
            return
        plane = int(mix(np.array([self.seed]), turn, depth)[0])
        side = (
            self.scenes.side(members, plane)
            if depth < _PLANES
            else mix(self.rank[members], plane) % np.uint64(2) > 0
        )
        for half in (members[side], members[~side]):
            yield from self._split(half, turn, depth + 1)

    def _search(self, block: np.ndarray, hits: int, turn: int) -> Proposals:
        words, word = np.unique(self.slots.word[block], return_inverse=True)
        own_word, liking = _one_hot(word), self._liking(block, words, word)
        own_group = _one_hot(np.unique(self.group[block], return_inverse=True)[1])
        # Many scenes are equally alike. Small seeded numbers give each slot its own order among them.
        noise = (
            mix(self.rank[block], turn)[:, None] >> np.arange(0, 4 * _TIE_BREAKERS, 4, dtype=np.uint64)
            & np.uint64(15)
        ).astype(np.float32) * 2 - 15
        scene = self.scenes.dense(block)
        queries = np.hstack([scene, noise, liking, own_word, own_group * (_DECISIVE * 3 // 2)])
        products, rows = self.search.top(
            queries, np.hstack([scene, noise, own_word, liking, own_group]), hits
        )

        # Which of several equal last hits an index gives depends on the device.
        whole_group = np.bincount(own_group.argmax(1)).max() <= hits
        first, place = np.nonzero(whole_group | (products > products[:, -1:]))
        second = rows[first, place]
        kept = (word[first] != word[second]) & (self.group[block[first]] == self.group[block[second]])
        first, second, product = first[kept], second[kept], products[first[kept], place[kept]]
        likings = liking[first, word[second]], liking[second, word[first]]
        match = (
            product - _DECISIVE * 3 // 2 - sum(likings) - np.einsum("ij,ij->i", noise[first], noise[second])
        )
        return Proposals(block[first], block[second], match, (likings[0] > 0) & (likings[1] > 0))

    def _liking(self, block: np.ndarray, words: np.ndarray, word: np.ndarray) -> np.ndarray:
        """By slot and word: below 0 for its own word and its photo's nouns, above for a binding word."""
        liking = np.zeros((len(block), len(words)), np.float32)
        _mark(liking, self.beside.take(block), words, FULL_MATCH // 2)
        if self.slots.is_noun[block[0]]:
            _mark(
                liking,
                self.slots.pictured.take(block),
                self.slots.vocabulary.words.concept[words],
                -_DECISIVE // 2,
            )
        liking[np.arange(len(block)), word] = -_DECISIVE // 2
        return liking


def _mark(table: np.ndarray, lists: Lists, columns: np.ndarray, value: int) -> None:
    """Set each row's cells whose column's item is in that row's list."""
    row, item = lists.flatten()
    order = np.argsort(columns)
    column = order[np.searchsorted(columns, item, sorter=order).clip(max=len(columns) - 1)]
    found = columns[column] == item
    table[row[found], column[found]] = value


def _one_hot(numbers: np.ndarray) -> np.ndarray:
    return (numbers[:, None] == np.arange(numbers.max() + 1)).astype(np.float32)
