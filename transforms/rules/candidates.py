"""What a rule is asked about: slots, each with its own word or with one that is proposed in its place."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from ..arrays import Lists, marked
from ..scenes.cooccurrence import Cooccurrences
from ..scenes.model import Scenes
from ..scenes.photos import NOTHING
from ..scenes.slots import Slots
from ..slot_kinds import SlotKind, by_kind
from ..vocabulary.lexicon.words import Trait
from ..vocabulary.table import Vocabulary


@dataclass(frozen=True)
class Candidates:
    slots: Slots
    index: np.ndarray
    replacement: np.ndarray
    counted: Cooccurrences | None = None  # once the whole input has been counted
    twin: np.ndarray | None = None  # the slots from which the replacements come
    _columns: dict[str, np.ndarray] = field(default_factory=dict, init=False)

    @classmethod
    def as_labelled(cls, slots: Slots, counted: Cooccurrences | None = None) -> "Candidates":
        return cls(slots, np.arange(len(slots)), slots.word, counted)

    def __len__(self) -> int:
        return len(self.index)

    def __getitem__(self, column: str) -> np.ndarray:
        if column not in self._columns:
            self._columns[column] = self.slots[column].take(self.index)
        return self._columns[column]

    def only(self, kept: np.ndarray) -> "Candidates":
        """Those at some positions."""
        twin = None if self.twin is None else self.twin.take(kept)
        return replace(self, index=self.index.take(kept), replacement=self.replacement.take(kept), twin=twin)

    def where(self, chosen: np.ndarray, test: Callable[["Candidates"], np.ndarray]) -> np.ndarray:
        """Run a test on the chosen candidates alone; it is false of the others."""
        if chosen.all():
            return test(self)
        rows = np.flatnonzero(chosen)
        return marked(len(self), rows[test(self.only(rows))] if len(rows) else rows)

    def any_in(self, lists: Lists, test: Callable[[np.ndarray, np.ndarray], np.ndarray]) -> np.ndarray:
        """Whether `test(items, positions)` holds of any item in the list of each candidate's slot."""
        position, items = lists.take(self.index).flatten()
        return marked(len(self), position.compress(test(items, position)))

    def are(self, *kinds: SlotKind) -> np.ndarray:
        return by_kind(self["slot_kind"], lambda kind: kind in kinds)

    def has(self, column: str, traits: Trait) -> np.ndarray:
        """Whether the word in a column has any of the traits, with the replacement in its place."""
        return self.vocabulary.has(self.caption[column], traits)

    def either_noun_has(self, traits: Trait) -> np.ndarray:
        return self.has("subject", traits) | self.has("object", traits)

    def of_either_thing(self, by_thing: np.ndarray) -> np.ndarray:
        """Whether a mask over the `scenes`' things holds of one that the caption names."""
        return by_thing.take(self["subject_thing"]) | by_thing.take(self["object_thing"]) & (
            self["object_thing"] != NOTHING
        )

    @property
    def vocabulary(self) -> Vocabulary:
        return self.slots.vocabulary

    @property
    def scenes(self) -> Scenes:
        assert self.slots.scenes is not None
        return self.slots.scenes

    @property
    def cooccurrences(self) -> Cooccurrences:
        assert self.counted is not None
        return self.counted

    @cached_property
    def original(self) -> np.ndarray:
        return self.slots.word.take(self.index)

    @cached_property
    def caption(self) -> dict[str, np.ndarray]:
        """The subject, link and object, with the replacement in its place."""
        change = self.replacement - self.original
        return {
            column: self[column] + change * self.slots.in_column[column].take(self.index)
            for column in ("subject", "link", "object")
        }

    @cached_property
    def is_noun(self) -> np.ndarray:
        return self.slots.is_noun.take(self.index)

    @cached_property
    def anchor(self) -> np.ndarray:
        return self.slots.anchor.take(self.index)

    @cached_property
    def stance(self) -> np.ndarray:
        return self.slots.stance.take(self.index)

    @cached_property
    def contrast(self) -> np.ndarray:
        return self.vocabulary.contrast(self.stance, self.original, self.replacement)

    @cached_property
    def listed(self) -> np.ndarray:
        """Whether the replacement is a noun of which a source lists every instance in the photo."""
        return self.is_noun & self.slots.contents.lists_every(self["photo"], self.replacement)

    @cached_property
    def guessed(self) -> np.ndarray:
        """Whether the replacement is a noun that may be in the photo unlabelled."""
        return self.is_noun & ~self.listed

    @cached_property
    def denied(self) -> np.ndarray:
        """Whether VAW labels the replacement false of that instance."""
        return self.any_in(self.slots.denied, lambda words, at: words == self.replacement[at])
