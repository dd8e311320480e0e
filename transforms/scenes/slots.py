"""A slot: one word of one true caption of one image, which a sampler may replace."""

import enum
from functools import cached_property

import numpy as np
import polars as pl

from ..arrays import Lists
from ..hashing import mix
from ..vocabulary.lexicon.scales import Stance
from ..vocabulary.lexicon.words import Form, Trait
from ..vocabulary.table import NO_WORD, Vocabulary
from .condense import BOX
from .contents import Contents


class Place(enum.IntEnum):
    """Which word of "subject link object" is the slot. An attribute is a link without an object."""

    SUBJECT = 0
    OBJECT = 1
    ATTRIBUTE = 2
    PREDICATE = 3
    PART_STATE = 4
    ATTRIBUTE_SWAP = 5  # `link` is said of `subject`, and `other` of `object`
    ARGUMENT_SWAP = 6


# What a row is made from.
# A slot also has `photo`, `train`, `anchor`, `alone`, `crowded`, `echo`, `context` and `denied`.
CAPTION_COLUMNS = ["view", "source", "place", "cell", "subject", "link", "object", "other", *BOX]


class Slots:
    """A table of slots, with its columns as arrays.

    `anchor` is the noun that stays, as first written; it says most about what else may be true.
    `context` is what else the photo is said to hold: for a noun, its `contents`; for a link, the other
    words said of such things. `denied` holds the attributes that VAW labels false of the instance.
    """

    def __init__(self, rows: pl.DataFrame, vocabulary: Vocabulary, contents: Contents | None = None) -> None:
        self.rows, self.vocabulary, self.contents = rows, vocabulary, contents
        self._columns: dict[str, np.ndarray] = {}

    def __len__(self) -> int:
        return len(self.rows)

    def __getitem__(self, name: str) -> np.ndarray:
        if name not in self._columns:
            self._columns[name] = self.rows[name].to_numpy()
        return self._columns[name]

    def with_rows(self, rows: pl.DataFrame) -> "Slots":
        return Slots(rows, self.vocabulary, self.contents)

    def only(self, kept: np.ndarray) -> "Slots":
        return self if kept.all() else self.with_rows(self.rows.filter(kept))

    @cached_property
    def is_noun(self) -> np.ndarray:
        return self["place"] <= Place.OBJECT

    @cached_property
    def word(self) -> np.ndarray:
        subject = np.isin(self["place"], (Place.SUBJECT, Place.ARGUMENT_SWAP))
        return np.where(
            subject, self["subject"], np.where(self["place"] == Place.OBJECT, self["object"], self["link"])
        )

    @cached_property
    def stance(self) -> np.ndarray:
        has, subject = self.vocabulary.has, self["subject"]
        kinds = (self["place"] == Place.PART_STATE, has(subject, Trait.PERSON), has(subject, Trait.ANIMAL))
        return np.select(kinds, (Stance.BODY_PART, Stance.PERSON, Stance.ANIMAL), Stance.THING).astype(
            np.int8
        )

    @cached_property
    def context(self) -> Lists:
        if self.contents:
            return self.contents.of(self["photo"])
        said = Lists.of(self.rows["context"])
        if "turned" not in self.rows.columns:
            return said
        owner, words = said.flatten()
        return Lists.sized(
            said.lengths, np.where(self["turned"][owner], self.vocabulary.converse[words], words)
        )

    @cached_property
    def denied(self) -> Lists:
        if "denied" not in self.rows.columns:
            return Lists.sized(np.zeros(len(self), int), np.empty(0, np.int32))
        return Lists.of(self.rows["denied"])

    @cached_property
    def caption(self) -> np.ndarray:
        key = self.vocabulary.key
        return mix(self["place"], *(key[self[name]] for name in ("subject", "link", "object", "other")))

    def rank(self, seed: int) -> np.ndarray:
        return mix(self.caption, self["photo"], seed)

    @cached_property
    def group(self) -> np.ndarray:
        """Slots that can be twins have one group: their captions differ in the slot alone."""
        v, place = self.vocabulary, self["place"]
        subject, link, target, other = (v.key[self[name]] for name in ("subject", "link", "object", "other"))
        blank = v.key[NO_WORD]
        things = np.select(
            (place == Place.SUBJECT, place == Place.OBJECT, place == Place.ARGUMENT_SWAP),
            (target, subject, subject ^ target),
            mix(subject, target),
        )
        stays = self.is_noun | (place == Place.ARGUMENT_SWAP)
        links = np.where(stays, link, np.where(place == Place.ATTRIBUTE_SWAP, link ^ other, blank))
        form = v.form[self.word]
        # A subject has no article, so only its number shows.
        shape = np.select((place == Place.SUBJECT, place == Place.OBJECT), (form == Form.PLURAL, form), 0)
        return mix(self["source"], self["train"], place, self["cell"], things, links, shape)
