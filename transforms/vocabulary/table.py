"""The vocabulary as later stages read it. Words and concepts are numbers that index these arrays."""

from dataclasses import dataclass, fields
from functools import cached_property, lru_cache

import numpy as np
import polars as pl

from ..arrays import Lists, frame, pack, unpack
from ..batches import Shared, Tables
from ..hashing import HashIndex
from .lexicon.words import Role, Trait

NO_WORD = -1


@dataclass(frozen=True, eq=False)
class Vocabulary:
    """Arrays by word have a blank last entry, which `NO_WORD` reads."""

    # By raw label.
    term_key: np.ndarray
    term_word: np.ndarray
    hint_counts: np.ndarray
    hint_words: np.ndarray
    # By word.
    key: np.ndarray  # a hash of the word alone, so the same in any input
    role: np.ndarray
    concept: np.ndarray
    traits: np.ndarray
    form: np.ndarray
    following: np.ndarray
    place: np.ndarray
    cell: np.ndarray  # of an attribute or predicate
    meaning: np.ndarray
    family: np.ndarray  # words of different families never make each other true
    spelled_like: np.ndarray  # the concept of the noun with this text: "glass"
    label_types: np.ndarray  # a bit for each of VAW's finer types
    converse: np.ndarray
    back_off: np.ndarray  # a vaguer word that this one makes true ("person", "near"), or itself
    head: np.ndarray  # "table" for "coffee table", or itself
    banned: np.ndarray  # by the builder
    vector_row: np.ndarray  # -1 for a word that cannot fill a slot
    vectors: np.ndarray
    # By stance and two meanings.
    contrast: np.ndarray
    # Relations between vector rows.
    close: np.ndarray  # at or over the threshold
    # Relations between concepts.
    same: np.ndarray  # one may be a name for the other
    related: np.ndarray  # or be taken for it
    alike: np.ndarray  # a label of the first may mean that the second is pictured
    has_part: np.ndarray
    # Sorted `pair_keys` of words.
    aliases: np.ndarray
    banned_pairs: np.ndarray
    # The words "has", "of", "with" and "person".
    landmarks: np.ndarray
    # By word: its text, and the pieces of its captions.
    spelling: pl.DataFrame

    def tables(self) -> Tables:
        arrays = {field.name: getattr(self, field.name) for field in fields(self) if field.name != "spelling"}
        return {**pack(arrays), "spelling": self.spelling.to_arrow()}

    @staticmethod
    @lru_cache(maxsize=1)
    def of(tables: Shared) -> "Vocabulary":
        return Vocabulary(**unpack(tables), spelling=frame(tables["spelling"]))

    @cached_property
    def hints(self) -> Lists:
        return Lists.sized(self.hint_counts, self.hint_words)

    @cached_property
    def term_head(self) -> np.ndarray:
        """The noun that each name stands for: its word, else its last hint ("eye" for "left eye")."""
        last = np.r_[NO_WORD, self.hint_words][np.cumsum(self.hint_counts) * (self.hint_counts > 0)]
        return np.where(
            self.term_word != NO_WORD, self.term_word, np.where(self.role[last] == Role.NOUN, last, NO_WORD)
        )

    @cached_property
    def terms(self) -> HashIndex:
        """Gives the number of each label, from its key."""
        return HashIndex(self.term_key)

    @property
    def person(self) -> int:
        """The concept that stands for all people."""
        return int(self.concept[self.landmarks[3]])

    def has(self, words: np.ndarray, traits: Trait) -> np.ndarray:
        """Which words have any of the traits."""
        return (self.traits[words] & int(traits)) != 0

    @cached_property
    def _general(self) -> np.ndarray:
        return np.where(self.traits & int(Trait.PERSON), self.person, self.concept)

    def general_concept(self, words: np.ndarray) -> np.ndarray:
        """As `concept`, but with all people as one."""
        return self._general[words]


def pair_keys(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """One number for each unordered pair."""
    return np.minimum(first, second).astype(np.int64) << 32 | np.maximum(first, second)
