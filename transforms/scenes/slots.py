"""A slot: one word of one true caption of one image, which a sampler may replace."""

from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
import polars as pl

from ..arrays import Lists
from ..hashing import mix
from ..slot_kinds import PART_STATE, WORD_COLUMNS, SlotKind, by_kind
from ..vocabulary.lexicon.scales import Stance
from ..vocabulary.lexicon.words import Form, Layout, Trait
from ..vocabulary.table import NO_WORD, Vocabulary
from .contents import Contents
from .model import Scenes


@dataclass(frozen=True, eq=False)
class Slots:
    """A table of slots, with its columns as arrays.

    Each has a `slot_kind`, a `cell`, the words of its caption, and a `view`, `photo` and `source`.
    While it lies in the `scenes` where it was found, `subject_thing` and `object_thing` point into them.
    `extraction.for_sampling` lists the columns that take their place when it leaves.
    """

    rows: pl.DataFrame
    vocabulary: Vocabulary
    known_contents: Contents | None = None
    scenes: Scenes | None = None
    _columns: dict[str, np.ndarray] = field(default_factory=dict, init=False)

    def __len__(self) -> int:
        return len(self.rows)

    def __getitem__(self, name: str) -> np.ndarray:
        if name not in self._columns:
            self._columns[name] = self.rows[name].to_numpy()
        return self._columns[name]

    @property
    def contents(self) -> Contents:
        assert self.known_contents is not None
        return self.known_contents

    def with_rows(self, rows: pl.DataFrame) -> "Slots":
        return replace(self, rows=rows)

    def only(self, kept: np.ndarray) -> "Slots":
        return self if kept.all() else self.with_rows(self.rows.filter(kept))

    def are(self, *kinds: SlotKind) -> np.ndarray:
        return by_kind(self["slot_kind"], lambda kind: kind in kinds)

    @cached_property
    def is_noun(self) -> np.ndarray:
        return by_kind(self["slot_kind"], lambda kind: kind.asks_for_noun)

    @cached_property
    def is_left_right(self) -> np.ndarray:
        layout = self.vocabulary.words.layout[self["link"]]
        return (layout == Layout.LEFT) | (layout == Layout.RIGHT)

    @cached_property
    def in_column(self) -> dict[str, np.ndarray]:
        """By column: which slots lie in it."""
        number = by_kind(self["slot_kind"], lambda kind: WORD_COLUMNS.index(kind.slot))
        return {column: number == n for n, column in enumerate(WORD_COLUMNS)}

    @cached_property
    def word(self) -> np.ndarray:
        return np.where(
            self.in_column["link"],
            self["link"],
            np.where(self.in_column["object"], self["object"], self["subject"]),
        )

    @cached_property
    def anchor(self) -> np.ndarray:
        """The noun that stays, which says most about what else may be true; `NO_WORD` if there is none."""
        of_subject = self.in_column["object"] | self.in_column["link"] & (self["object"] == NO_WORD)
        return np.where(of_subject, self["subject"], self["object"])

    @cached_property
    def stance(self) -> np.ndarray:
        has, subject = self.vocabulary.has, self["subject"]
        kinds = (self.are(PART_STATE), has(subject, Trait.PERSON), has(subject, Trait.ANIMAL))
        return np.select(kinds, (Stance.BODY_PART, Stance.PERSON, Stance.ANIMAL), Stance.THING).astype(
            np.int8
        )

    def lists(self, name: str) -> Lists:
        return Lists.of(self.rows[name]) if name in self.rows.columns else Lists.empty(len(self))

    @cached_property
    def pictured(self) -> Lists:
        """The concepts that any source names in the slot's photo."""
        return self.contents.nouns(self["photo"])

    @cached_property
    def said(self) -> Lists:
        return self.lists("said")

    @cached_property
    def denied(self) -> Lists:
        return self.lists("denied")

    @cached_property
    def caption(self) -> np.ndarray:
        return mix(self["slot_kind"], *(self.vocabulary.words.key.take(self[name]) for name in WORD_COLUMNS))

    @cached_property
    def identity(self) -> np.ndarray:
        """A hash of the caption and the photo, which is the same in any input."""
        return mix(self.caption, self["photo"])

    def rank(self, seed: int) -> np.ndarray:
        return mix(self.identity, seed)

    @cached_property
    def group(self) -> np.ndarray:
        """Slots that can be twins have one group: their captions differ in the slot alone."""
        v, kind = self.vocabulary, self["slot_kind"]
        staying, swapped = [], np.zeros(len(self), np.uint64)
        for name in WORD_COLUMNS:
            key = v.words.key.take(self[name])
            changes = by_kind(kind, lambda k, name=name: name in (k.slot, k.exchanged_with))  # type: ignore[misc]
            staying.append(key * ~changes)
            swapped ^= key * changes
        swapped *= by_kind(kind, lambda k: k.edit == "swap")
        form = v.words.form[self.word]
        shape = (form == Form.PLURAL) * by_kind(kind, lambda k: k.agreement == "number") + form * by_kind(
            kind, lambda k: k.agreement == "article"
        )
        if "any_article" in self.rows.columns:
            shape = shape * ~self["any_article"]
        small_numbers = ((kind.astype(np.int64) << 8 | self["cell"]) << 8 | shape) << 1 | self["train"]
        return mix(self["source"], small_numbers, *staying, swapped)
