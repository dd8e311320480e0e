"""Slots, each with a word that is proposed in place of its own."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from ..arrays import Lists, marked
from ..scenes.cooccurrence import Cooccurrences
from ..scenes.slots import Place, Slots
from ..vocabulary.lexicon.words import Trait
from ..vocabulary.table import Vocabulary


@dataclass(frozen=True)
class Candidates:
    slots: Slots
    index: np.ndarray
    replacement: np.ndarray
    known_cooccurrences: Cooccurrences | None = None  # not yet counted when words are screened alone

    def __len__(self) -> int:
        return len(self.index)

    def __getitem__(self, column: str) -> np.ndarray:
        return self.slots[column][self.index]

    def only(self, kept: np.ndarray) -> "Candidates":
        return replace(self, index=self.index[kept], replacement=self.replacement[kept])

    def where(self, chosen: np.ndarray, test: Callable[["Candidates"], np.ndarray]) -> np.ndarray:
        """Run a test on the chosen candidates alone; it is false of the others."""
        if chosen.all():
            return test(self)
        rows = np.flatnonzero(chosen)
        return marked(len(self), rows[test(self.only(rows))] if len(rows) else rows)

    def any_in(self, lists: Lists, test: Callable[[np.ndarray, np.ndarray], np.ndarray]) -> np.ndarray:
        """Whether `test(items, positions)` holds of any item in the list of each candidate's slot."""
        position, items = lists.take(self.index).flatten()
        return marked(len(self), position[test(items, position)])

    def noun_has(self, column: str, traits: Trait) -> np.ndarray:
        return self.vocabulary.has(self[column], traits)

    @property
    def vocabulary(self) -> Vocabulary:
        return self.slots.vocabulary

    @property
    def cooccurrences(self) -> Cooccurrences:
        assert self.known_cooccurrences is not None
        return self.known_cooccurrences

    @cached_property
    def original(self) -> np.ndarray:
        return self.slots.word[self.index]

    @cached_property
    def caption(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The subject, link and object, with the replacement in its place."""
        place = self["place"]
        return (
            np.where(place == Place.SUBJECT, self.replacement, self["subject"]),
            np.where(self.is_noun | (place == Place.ARGUMENT_SWAP), self["link"], self.replacement),
            np.where(place == Place.OBJECT, self.replacement, self["object"]),
        )

    @cached_property
    def is_noun(self) -> np.ndarray:
        return self.slots.is_noun[self.index]

    @cached_property
    def anchor(self) -> np.ndarray:
        return self["anchor"]

    @cached_property
    def stance(self) -> np.ndarray:
        return self.slots.stance[self.index]

    @cached_property
    def contrast(self) -> np.ndarray:
        meaning = self.vocabulary.meaning
        return self.vocabulary.contrast[self.stance, meaning[self.original], meaning[self.replacement]]

    @cached_property
    def denied(self) -> np.ndarray:
        """Whether VAW labels the replacement false of that instance."""
        return self.any_in(self.slots.denied, lambda words, at: words == self.replacement[at])
