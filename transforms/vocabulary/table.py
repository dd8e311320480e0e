"""The vocabulary as later stages read it. Labels, words and concepts are numbers that index its arrays.

A *label* is a text as an annotator wrote it. A *word* is what a caption makes of it ("Dogs", "the dogs").
A *concept* is what a word's forms share ("dog", "dogs").
"""

from dataclasses import dataclass, field, fields
from functools import cached_property

import numpy as np
import polars as pl

from ..arrays import Lists, contains, frame, pack, unpack
from ..batches import Shared, Tables
from ..caching import once_for_tables
from ..hashing import HashIndex
from ..neighbours import cosines
from ..relations import Relation, holds
from .lexical_relations import Grounds, LexicalRelations
from .lexicon.scales import Contrast
from .lexicon.words import Trait

NO_WORD = -1
ENOUGH_CASES = 25  # of a word, from which a rate means something


@dataclass(frozen=True, eq=False)
class Labels:
    """By label."""

    key: np.ndarray
    word: np.ndarray  # `NO_WORD` if it can't stand in a caption
    noun: np.ndarray  # the thing that a name stands for: its word, else its last hint ("eye" for "left eye")
    one_sense: np.ndarray  # false of "bow (weapon)" where another label is another kind of bow
    hint_counts: np.ndarray
    hint_words: np.ndarray

    @cached_property
    def hints(self) -> Lists:
        """What else a label implies: "red" and "brick" in "red brick wall"."""
        return Lists.sized(self.hint_counts, self.hint_words)

    @cached_property
    def _index(self) -> HashIndex:
        return HashIndex(self.key)

    def find(self, keys: np.ndarray) -> np.ndarray:
        return self._index.find(keys)

    def words_and_hints(self, labels: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Every word that these labels give or hint at: its label's position, and the word."""
        owner, hinted = self.hints.take(labels).flatten()
        stated = np.flatnonzero(self.word[labels] != NO_WORD)
        return np.r_[stated, owner], np.r_[self.word[labels[stated]], hinted]


@dataclass(frozen=True, eq=False)
class Words:
    """By word. The last entry is blank, so that `NO_WORD` reads as a word of which nothing is known."""

    key: np.ndarray  # a hash of the word alone, so the same in any input
    role: np.ndarray
    concept: np.ndarray
    traits: np.ndarray
    form: np.ndarray
    following: np.ndarray  # a verb's preposition
    place_preposition: np.ndarray  # of a noun
    layout: np.ndarray  # of a preposition
    cell: np.ndarray  # of an attribute or predicate
    meaning: np.ndarray  # its values on the scales, as a number
    family: np.ndarray  # words of different families never make each other true
    spelled_like: np.ndarray  # the concept of the noun with this text: "glass"
    vaw_types: np.ndarray  # a bit for each of VAW's finer types
    converse: np.ndarray
    back_off: np.ndarray  # a plainer word that this one makes true ("person", "on"), or itself
    banned: np.ndarray  # by `--exclude`
    vector_row: np.ndarray  # -1 for a word that cannot fill a slot


@dataclass(frozen=True, eq=False)
class Concepts:
    """By concept."""

    key: np.ndarray
    synonym: np.ndarray  # one concept for all that name the same thing: "couch" for "sofa"
    general: np.ndarray  # the same, with all people as one


@dataclass(frozen=True, eq=False)
class WordPairs:
    contrast: np.ndarray  # a `Contrast`, by stance and two meanings
    aliases: np.ndarray  # sorted `pair_keys`
    banned: np.ndarray  # likewise


@dataclass(frozen=True, eq=False)
class ClassLists:
    """The lists of classes for which a photo may be complete, in the order of their keys."""

    key: np.ndarray
    members: np.ndarray  # sorted: a list's number times 2**32, plus a `Concepts.synonym`


@dataclass(frozen=True, eq=False)
class Vocabulary:
    labels: Labels
    words: Words
    concepts: Concepts
    grounds: Grounds
    pairs: WordPairs
    class_lists: ClassLists
    vectors: np.ndarray
    threshold: float  # the cosine below which two words are taken to differ
    spelling: pl.DataFrame  # by word: its text, and the pieces of its captions
    _by_traits: dict[Trait, np.ndarray] = field(default_factory=dict, init=False)

    def tables(self) -> Tables:
        groups = {name: getattr(self, name) for name in _GROUPS}
        arrays = {
            f"{name}.{f.name}": getattr(group, f.name)
            for name, group in groups.items()
            for f in fields(group)
        }
        arrays |= {"vectors": self.vectors, "threshold": np.array(self.threshold)}
        return {**{name: pack(array) for name, array in arrays.items()}, "spelling": self.spelling.to_arrow()}

    @staticmethod
    @once_for_tables
    def of(tables: Shared) -> "Vocabulary":
        arrays = {name: unpack(table) for name, table in tables.items() if name != "spelling"}
        groups = {
            name: group(*(arrays[f"{name}.{f.name}"] for f in fields(group)))
            for name, group in _GROUPS.items()
        }
        return Vocabulary(
            **groups,
            vectors=arrays["vectors"],
            threshold=float(arrays["threshold"]),
            spelling=frame(tables["spelling"]),
        )

    @cached_property
    def relations(self) -> LexicalRelations:
        return LexicalRelations(self.grounds, self.vectors)

    def standing_word(self, text: str) -> int:
        """One of `STANDING_WORDS`."""
        return STANDING_WORDS.index(text)

    @property
    def person(self) -> int:
        """The concept that stands for all people."""
        return int(self.words.concept[self.standing_word("person")])

    def has(self, words: np.ndarray, traits: Trait) -> np.ndarray:
        """Which words have any of the traits."""
        if traits not in self._by_traits:
            self._by_traits[traits] = (self.words.traits & int(traits)) != 0
        return self._by_traits[traits].take(words)

    def synonym(self, words: np.ndarray) -> np.ndarray:
        return self.concepts.synonym.take(self.words.concept.take(words))

    def general(self, words: np.ndarray) -> np.ndarray:
        return self.concepts.general.take(self.words.concept.take(words))

    def stand_in(self, relation: Relation, first: np.ndarray, second: np.ndarray) -> np.ndarray:
        """Whether two words' concepts stand in one of the `relations`."""
        return holds(relation, self.words.concept.take(first), self.words.concept.take(second))

    def on_no_scale(self, words: np.ndarray) -> np.ndarray:
        return self.words.meaning[words] == self.words.meaning[NO_WORD]

    def contrast(self, stance: np.ndarray | int, first: np.ndarray, second: np.ndarray) -> np.ndarray:
        return self.pairs.contrast[stance, self.words.meaning[first], self.words.meaning[second]]

    def exclude_each_other(
        self, stance: np.ndarray | int, first: np.ndarray, second: np.ndarray
    ) -> np.ndarray:
        return self.contrast(stance, first, second) == Contrast.EXCLUDE

    def are_aliases(self, first: np.ndarray, second: np.ndarray) -> np.ndarray:
        return contains(self.pairs.aliases, pair_keys(first, second))

    def are_banned_together(self, first: np.ndarray, second: np.ndarray) -> np.ndarray:
        return contains(self.pairs.banned, pair_keys(first, second))

    def cosine(self, first: np.ndarray, second: np.ndarray) -> np.ndarray:
        pairs, pair = np.unique(pair_keys(first, second), return_inverse=True)
        rows = self.words.vector_row
        return cosines(self.vectors, rows[pairs >> 32], rows[pairs & 0xFFFFFFFF])[pair]


# Words that rules need whether or not a label gives them. They are the first of every vocabulary.
STANDING_WORDS = ("person", "to the left of", "to the right of", "above", "below")
_GROUPS: dict[str, type] = {
    "labels": Labels,
    "words": Words,
    "concepts": Concepts,
    "grounds": Grounds,
    "pairs": WordPairs,
    "class_lists": ClassLists,
}


def pair_keys(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """One number for each unordered pair."""
    return np.minimum(first, second).astype(np.int64) << 32 | np.maximum(first, second)
