"""Which words of a group may replace which, as far as the two words alone decide. That is asked once."""

from collections.abc import Callable

import numpy as np

from ..arrays import first_of_each, marked, pairs_within
from ..scenes.slots import Slots

# Given slots and their proposed twins, the positions of those that may take their twin's word.
Passing = Callable[[np.ndarray, np.ndarray], np.ndarray]
_MOST_WORDS = 1500  # of a group; their pairs grow with the square, so more are all taken for rivals
_PAIRS_AT_ONCE = 50_000  # of rare nouns, each takes about a kilobyte to judge


class Rivals:
    """An *entry* is one word in one group. Slots whose labels can overrule a guess have one apart."""

    def __init__(self, slots: Slots, group: np.ndarray, passing: Passing) -> None:
        informed = slots.contents.lists_any(slots["photo"]) & slots.is_noun | (slots.denied.lengths > 0)
        entries, self.entry = np.unique(
            (group.astype(np.int64) << 32 | slots.word) << 1 | informed, return_inverse=True
        )
        member = np.empty(len(entries), np.intp)
        chosen = first_of_each(self.entry, slots.identity)
        member[self.entry[chosen]] = chosen

        # Each group has a square table, and the tables lie end to end.
        of_group = group[member]
        self._word, sizes = slots.word[member], np.bincount(of_group)
        self._unasked = (sizes > _MOST_WORDS)[of_group]
        self._column = np.arange(len(entries)) - (np.cumsum(sizes) - sizes)[of_group]
        sizes[sizes > _MOST_WORDS] = 0
        self._row = (np.cumsum(sizes**2) - sizes**2)[of_group] + self._column * sizes[of_group]
        self._row[self._unasked] = (sizes**2).sum()  # the last cell, which is false
        asked = np.flatnonzero(~self._unasked)
        first, second = (asked[end] for end in pairs_within(of_group[asked]))
        differ = self._word[first] != self._word[second]
        first, second = first[differ], second[differ]
        for _ in ("each", "way"):
            kept = informed[member[first]]
            guessing = np.flatnonzero(~kept)
            for some in np.split(guessing, range(_PAIRS_AT_ONCE, len(guessing), _PAIRS_AT_ONCE)):
                kept[some[passing(member[first[some]], member[second[some]])]] = True
            first, second = second[kept], first[kept]
        self._first, self._second, self._entries = np.r_[first, second], np.r_[second, first], len(entries)
        self._table = marked(int((sizes**2).sum()) + 1, self._row[self._first] + self._column[self._second])

    def of(self, entries: np.ndarray) -> np.ndarray:
        """Whether each of these entries is a rival of each. Between two groups the answer means nothing."""
        unasked = self._unasked[entries] & (self._word[entries, None] != self._word[entries])
        return unasked | self._table.take(self._row[entries, None] + self._column[entries], mode="clip")

    def among(self, slots: np.ndarray) -> np.ndarray:
        """Which of these slots have a rival among them."""
        present = marked(self._entries, self.entry[slots])
        return (self._unasked | marked(self._entries, self._first[present[self._second]]))[self.entry[slots]]
