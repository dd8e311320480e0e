"""The kinds of row. Each says here which word is its slot, and how its two captions are made."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

# The words of a caption. `link` is an attribute or a predicate; `other` is a second attribute.
WORD_COLUMNS = ("subject", "link", "object", "other")
_RELATION = "{subject} {link} {object_article}{object}"


@dataclass(frozen=True)
class SlotKind:
    number: int  # names it in the column `slot_kind`, and seeds its hashes
    pattern: str  # of its captions
    slot: str  # the column that takes the replacement
    exchanged_with: str | None = None  # in a swap, the column that takes the original
    agreement: str | None = None  # what a twin's word must share with the slot's: "number" or "article"
    subset: str | None = None

    def names(self, column: str) -> bool:
        """Whether its captions have a word from this column."""
        return f"{{{column}}}" in self.pattern

    @property
    def edit(self) -> str:
        return "swap" if self.exchanged_with else "replace"

    @property
    def asks_for_noun(self) -> bool:
        """Whether it is an object row."""
        return self.slot in ("subject", "object") and not self.exchanged_with


# "a picture containing a *cat*"
THING = SlotKind(7, "a picture containing {subject_article}{subject}", "subject", agreement="article")
# "*cat* on a table"
SUBJECT = SlotKind(0, _RELATION, "subject", agreement="number")
# "man riding a *horse*"
OBJECT = SlotKind(1, _RELATION, "object", agreement="article")
# "*red* apple"
ATTRIBUTE = SlotKind(2, "{link} {subject}", "link")
# "cat *on* a table"
PREDICATE = SlotKind(3, _RELATION, "link")
# "hand *cutting* a cake"
PART_STATE = SlotKind(4, _RELATION, "link", subset="parts")
# "*red* car and *blue* umbrella"
ATTRIBUTE_SWAP = SlotKind(5, "{link} {subject} and {other} {object}", "link", exchanged_with="other")
# "*cup* on a *book*"
ARGUMENT_SWAP = SlotKind(6, _RELATION, "subject", exchanged_with="object")

KINDS: Mapping[int, SlotKind] = {
    kind.number: kind
    for kind in (THING, SUBJECT, OBJECT, ATTRIBUTE, PREDICATE, PART_STATE, ATTRIBUTE_SWAP, ARGUMENT_SWAP)
}


def by_kind(numbers: np.ndarray, value: Callable[[SlotKind], Any]) -> np.ndarray:
    """A value of each slot's kind."""
    return np.array([value(KINDS.get(number, THING)) for number in range(max(KINDS) + 1)]).take(numbers)
