"""Propose twins: for each slot, its rivals in the most alike scenes, found with FAISS."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from ..arrays import Lists, first_of_each, marked
from ..hashing import mix
from ..neighbours import Search
from ..scenes.likeness import FULL_MATCH, SceneVectors
from ..scenes.slots import Slots
from .rivals import Rivals

# A group of up to so many slots tries every pair. A larger one is searched in blocks, in linear time.
EVERY_PAIR = 16
_BLOCK_OF_NOUNS, _BLOCK_OF_LINKS = 384, 192
_HITS = 8
_PACKED = 128  # slots of small groups in one search
_PLANES = 12  # that may split a group by its scenes; after them, the bits of a hash do
# A GPU index can't filter its hits, so what rules a hit in or out is a part of the product.
_BARRED, _BINDING = -4 * FULL_MATCH, FULL_MATCH // 2
_TIE_BREAKERS = np.arange(0, 64, 4, dtype=np.uint64)


class Proposals(NamedTuple):
    first: np.ndarray
    second: np.ndarray
    match: np.ndarray  # of the two scenes, out of `FULL_MATCH`
    binding: np.ndarray  # whether each photo has the other's attribute on another thing


class Proposer:
    def __init__(self, slots: Slots, group: np.ndarray, rivals: Rivals, seed: int, search: Search) -> None:
        self.slots, self.group, self.rivals, self.search = slots, group, rivals, search
        self.scenes, self.seed, self.rank = SceneVectors(slots), seed, slots.rank(seed)
        self._of_nouns, self._beside = bool(slots.is_noun.any()), slots.lists("beside")
        self.block = _BLOCK_OF_NOUNS if self._of_nouns else _BLOCK_OF_LINKS
        # Where a photo was checked for a few classes and not for a whole list, only those can be denied.
        self._checked = slots.contents.listed(slots["photo"])
        owner, checked = self._checked.flatten()
        self._few_checked = ~marked(len(slots), owner[checked < 0]) & (self._of_nouns and slots["closed"])

    def propose(self, free: np.ndarray, turn: int, by_scene: bool) -> Proposals:
        """`free` is sorted by group. Each pair comes once."""
        found = [self._search(*block, turn) for block in self._blocks(free, turn, by_scene)]
        first, second, match, binding = (np.concatenate(column) for column in zip(*found, strict=True))
        turned = self.rank[second] < self.rank[first]
        first, second = np.where(turned, second, first), np.where(turned, first, second)
        once = first_of_each(first << 32 | second)
        once = once[self.slots["photo"][first[once]] != self.slots["photo"][second[once]]]
        return Proposals(first[once], second[once], match[once], binding[once])

    def _blocks(self, free: np.ndarray, turn: int, by_scene: bool) -> Iterator[tuple[np.ndarray, bool]]:
        """Slots to search among, and whether they are whole small groups."""
        _, sizes = np.unique(self.group[free], return_counts=True)
        small = sizes <= EVERY_PAIR
        members, ends = free[small.repeat(sizes)], np.cumsum(sizes[small])
        yield from (
            (packed, True)
            for packed in np.split(members, ends[:-1][np.diff(ends // _PACKED) > 0])
            if len(packed)
        )

        groups = np.split(free[~small.repeat(sizes)], np.cumsum(sizes[~small])[:-1])
        yield from ((members, False) for members in groups if 0 < len(members) <= self.block)
        if not (large := [members for members in groups if len(members) > self.block]):
            return

        members, seed = np.concatenate(large), int(mix(np.array([self.seed]), turn)[0])
        hashed = mix(self.rank[members], seed)[:, None] >> np.arange(32, dtype=np.uint64) & np.uint64(1) > 0
        sides = np.hstack([self.scenes.sides(members, seed, _PLANES), hashed]) if by_scene else hashed
        # A slot's block depends on that slot and the sizes alone, so a small change of input moves few.
        waiting = [
            (part, 0) for part in np.split(np.arange(len(members)), np.cumsum(sizes[sizes > self.block])[:-1])
        ]
        while waiting:
            part, depth = waiting.pop()
            if len(part) > self.block:
                waiting += [(part[sides[part, depth] == side], depth + 1) for side in (False, True)]
            elif len(part):
                yield members[part], False

    def _search(self, block: np.ndarray, exhaustive: bool, turn: int) -> Proposals:
        entries, member, entry, sizes = np.unique(self.rivals.entry[block], True, True, True)
        group = self.group[block[member]]
        rivals = self.rivals.of(entries) & (group[:, None] == group)
        # Where a word has more slots than all its rivals, those do the asking.
        asking = np.flatnonzero((exhaustive | (sizes <= rivals @ sizes))[entry])
        if not len(asking):
            return Proposals(block[:0], block[:0], np.empty(0, np.float32), np.empty(0, bool))

        liking = self._liking(block, self.slots.word[block[member]], rivals.take(entry, 0), exhaustive)
        # Many scenes are equally alike. Small seeded numbers give each slot its own order among them.
        noise = (mix(self.rank[block], turn)[:, None] >> _TIE_BREAKERS & np.uint64(15)).astype(
            np.float32
        ) * 2 - 15
        queries, vectors = self._vectors(block, asking, entry, liking, noise)
        hits = min(len(block), EVERY_PAIR if exhaustive else _HITS)
        products, rows = self.search.top(queries, vectors, hits)

        # Which of several equal last hits an index gives depends on the device.
        query, place = np.nonzero((products > _BARRED // 2) & (exhaustive | (products > products[:, -1:])))
        first, second = asking[query], rows[query, place]
        likings = liking[first, entry[second]], liking[second, entry[first]]
        match = (
            products[query, place]
            - sum(likings)
            - np.einsum("ij,ij->i", noise.take(first, 0), noise.take(second, 0))
        )
        return Proposals(block[first], block[second], match, (likings[0] > 0) & (likings[1] > 0))

    def _vectors(
        self, block: np.ndarray, asking: np.ndarray, entry: np.ndarray, liking: np.ndarray, noise: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        """Queries and vectors whose product adds each one's liking for the other's entry to their match."""
        entries, (askers, asker) = liking.shape[1], np.unique(entry[asking], return_inverse=True)
        end = entries + len(askers)
        vectors = self.scenes.dense(block, asking, end + noise.shape[1])
        vectors[:, end : end + noise.shape[1]] = noise
        queries = vectors.take(asking, 0)
        queries[:, :entries], vectors[:, entries:end] = liking.take(asking, 0), liking.take(askers, 1)
        queries[np.arange(len(asking)), entries + asker] = vectors[np.arange(len(block)), entry] = 1
        return queries, vectors

    def _liking(
        self, block: np.ndarray, words: np.ndarray, rivals: np.ndarray, exhaustive: bool
    ) -> np.ndarray:
        """By slot and entry: far below 0 for no rival, and above 0 for an attribute that binds."""
        if not self._of_nouns:
            liking = _listed(self._beside.take(block), words) * np.float32(_BINDING)
            return np.where(rivals, liking, np.float32(_BARRED))
        return ~(rivals if exhaustive else rivals & self._deniable(block, words)) * np.float32(_BARRED)

    def _deniable(self, block: np.ndarray, nouns: np.ndarray) -> np.ndarray:
        """By slot and noun. Else the hits would be used up on the most alike scenes, which hold the noun."""
        v = self.slots.vocabulary
        deniable = ~_listed(self.slots.pictured.take(block), v.words.concept[nouns])
        if len(few := np.flatnonzero(self._few_checked[block])):
            checked = self._checked.take(block[few])
            deniable[few] &= _listed(checked, v.synonym(nouns)) | _listed(checked, v.general(nouns))
        return deniable


def _listed(lists: Lists, items: np.ndarray) -> np.ndarray:
    """By row and item: whether the row's list holds it."""
    row, held = lists.flatten()
    column = np.full(max(items.max(), held.max(initial=0)) + 1, len(items), np.int16)
    column[items] = np.arange(len(items))
    table = np.zeros((len(lists.lengths), len(items) + 1), bool)
    table[row, column.take(held)] = True
    return table.take(column[items], 1)
