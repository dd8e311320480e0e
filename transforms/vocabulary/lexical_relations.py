"""Which concepts may name the same thing, by their marks and their vectors.

`_Verdicts` says it once. It is worked out for all pairs of common concepts, and for another pair when asked.
"""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np

from ..arrays import Lists, marked
from ..hashing import HashIndex, mix
from ..neighbours import Search, cosines
from ..relations import Relation, find_bits, new_table, set_bits
from .marks import Bond

# Cosines at which two nouns are taken for one thing: alone, and as WordNet's cousins (mug and bowl).
_SAME, _NEAR, _COUSINS = 0.7, 0.6, 0.42
_SYNONYMS = 0.8  # and at which a list of classes does not set them apart
_RELATIONS = ("same", "related", "alike", "confused", "has_part")
_ROWS_AT_ONCE = 256


@dataclass(frozen=True, eq=False)
class Grounds:
    """What the relations rest on."""

    marks: np.ndarray  # as `find_marks` gives them
    vector_row: np.ndarray  # by concept; -1 unless it is a noun
    tables: np.ndarray  # as `tabulate` gives them


class _Verdicts(ABC):
    """Each is an array of bits or of booleans, by pair."""

    @abstractmethod
    def bound(self, bond: Bond) -> np.ndarray: ...

    @abstractmethod
    def within(self, cosine: float, among: np.ndarray) -> np.ndarray:
        """Those of some pairs of nouns whose vectors have at least this cosine."""

    @abstractmethod
    def near(self, among: np.ndarray) -> np.ndarray:
        """The same for `_NEAR`, where the pairs may be many."""

    @cached_property
    def _stated(self) -> tuple[np.ndarray, np.ndarray]:
        return self.bound(Bond.DIFFERENT), self.bound(Bond.ONE)

    def _as_stated(self, found: np.ndarray) -> np.ndarray:
        different, one = self._stated
        return found & ~different | one

    @cached_property
    def same(self) -> np.ndarray:
        by_marks = self.bound(Bond.MISTAKEN) | self.bound(Bond.RESEMBLING) | self.bound(Bond.SIBLINGS)
        return self._as_stated(by_marks | self.within(_SAME, self.near(~by_marks)))

    @cached_property
    def related(self) -> np.ndarray:
        return self._as_stated(self.same | self.within(_COUSINS, self.bound(Bond.COUSINS)))

    @property
    def alike(self) -> np.ndarray:
        return self._as_stated(self.related | self.near(~self.related))

    @property
    def confused(self) -> np.ndarray:
        near = self.near(self.bound(Bond.IN_WORDNET))
        found = self.bound(Bond.MISTAKEN) | self.within(_SYNONYMS, near) | near & self.bound(Bond.SIBLINGS)
        return self._as_stated(found & ~self.bound(Bond.NAMED_APART))

    @property
    def has_part(self) -> np.ndarray:
        return self.bound(Bond.WHOLE_AND_PART)


class _OfCommonPairs(_Verdicts):
    def __init__(
        self, marks: np.ndarray, vector_row: np.ndarray, vectors: np.ndarray, search: Search
    ) -> None:
        self._near, self._vector_row, self._vectors = new_table(len(vector_row)), vector_row, vectors
        self._marks = marks[:, marks[2] < len(self._near)]
        nouns = np.flatnonzero(vector_row[: len(self._near)] >= 0)
        for first, second in search.near_pairs(vectors[vector_row[nouns]], _NEAR):
            set_bits(self._near, nouns[first], nouns[second])

    def bound(self, bond: Bond) -> np.ndarray:
        _, side, concept, mark = self._marks[:, self._marks[0] == bond]
        marks, mark = np.unique(mark, return_inverse=True)
        table, bearers = np.zeros_like(self._near), np.zeros((len(marks), self._near.shape[1]), np.uint8)
        set_bits(bearers, mark[side == 1], concept[side == 1])
        own = Lists.distinct(concept[side == 0], mark[side == 0], len(table))
        for place in range(own.lengths.max()):
            rows = np.flatnonzero(own.lengths > place)
            table[rows] |= bearers[own.values[own.starts[rows] + place]]
        return table

    def within(self, cosine: float, among: np.ndarray) -> np.ndarray:
        table, row = np.zeros_like(among), self._vector_row
        for start in range(0, len(among), _ROWS_AT_ONCE):
            first, second = find_bits(among[start : start + _ROWS_AT_ONCE])
            kept = cosines(self._vectors, row[start + first], row[second]) >= cosine
            set_bits(table, start + first[kept], second[kept])
        return table

    def near(self, among: np.ndarray) -> np.ndarray:
        return among & self._near


class _OfSomePairs(_Verdicts):
    def __init__(self, relations: "LexicalRelations", first: np.ndarray, second: np.ndarray) -> None:
        self._relations, self._first, self._second = relations, first, second

    def bound(self, bond: Bond) -> np.ndarray:
        of_first, of_second = self._relations.marks[bond]
        pair, mark = of_first.take(self._first).flatten()
        return marked(len(self._first), pair[of_second.has(mix(mark, 0, self._second[pair]))])

    def within(self, cosine: float, among: np.ndarray) -> np.ndarray:
        first, second = (self._relations.grounds.vector_row[end] for end in (self._first, self._second))
        nouns = np.flatnonzero(among & (first >= 0) & (second >= 0))
        kept = cosines(self._relations.vectors, first[nouns], second[nouns]) >= cosine
        return marked(len(among), nouns[kept])

    def near(self, among: np.ndarray) -> np.ndarray:
        return self.within(_NEAR, among)


def tabulate(marks: np.ndarray, vector_row: np.ndarray, vectors: np.ndarray, search: Search) -> Grounds:
    verdicts = _OfCommonPairs(marks, vector_row, vectors, search)
    return Grounds(marks, vector_row, np.stack([getattr(verdicts, name) for name in _RELATIONS]))


class LexicalRelations:
    same: Relation  # one may be a name for the other
    related: Relation  # or be taken for it
    alike: Relation  # a label of the first may mean that the second is pictured
    confused: Relation  # a reader may take one for the other, even where annotators kept them apart
    has_part: Relation

    def __init__(self, grounds: Grounds, vectors: np.ndarray) -> None:
        self.grounds, self.vectors = grounds, vectors
        for name, table in zip(_RELATIONS, grounds.tables, strict=True):
            setattr(self, name, Relation(table, partial(self._work_out, name)))

    def _work_out(self, name: str, first: np.ndarray, second: np.ndarray) -> np.ndarray:
        return getattr(_OfSomePairs(self, first, second), name)

    @cached_property
    def marks(self) -> dict[Bond, tuple[Lists, HashIndex]]:
        """By bond: each concept's marks as the first of a pair, and an index of the second's."""
        found = {}
        for bond in Bond:
            _, side, concept, mark = self.grounds.marks[:, self.grounds.marks[0] == bond]
            own = Lists.distinct(concept[side == 0], mark[side == 0], len(self.grounds.vector_row))
            found[bond] = own, HashIndex(mix(mark[side == 1], 0, concept[side == 1]))
        return found
