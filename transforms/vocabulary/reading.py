"""Read every distinct label, and number the words that they give."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import chain

import numpy as np
import polars as pl

from ..batches import WordFiles
from .labels import Label
from .lexicon import predicates
from .lexicon.attributes import read_attribute
from .lexicon.nouns import Trust, back_off_noun, read_noun, without_sense
from .lexicon.words import PLACE_PREPOSITIONS, Reading, Role, Trait, Word
from .table import NO_WORD, STANDING_WORDS, Labels

_BACK_OFF = {Role.NOUN: back_off_noun, Role.PREDICATE: predicates.back_off_predicate}
_TRUSTS = tuple(Trust)
_FIRST_STEP = 2000  # labels


def read_word(role: Role, text: str) -> Word | None:
    if role == Role.NOUN:
        return read_noun(text, trust=Trust.OWN).word
    return (read_attribute(text) if role == Role.ATTRIBUTE else predicates.read_predicate(text)).word


def _distinct(labels: pl.DataFrame) -> pl.DataFrame:
    """In the order in which they are read: the first label that gives a word settles its traits."""
    totals = labels.group_by("key").agg(pl.first("text", "label"), pl.sum("uses"), pl.max("trust"))
    # A setting is read with each preposition, and the place's noun chooses among them.
    versions = pl.when(pl.col("label") == Label.SETTING).then(len(PLACE_PREPOSITIONS)).otherwise(1)
    return (
        totals.sort("trust", "uses", "key", descending=True)
        .with_columns(preposition=pl.int_ranges(versions, dtype=pl.UInt8))
        .explode("preposition")
        .with_columns(
            key=pl.col("key") + pl.col("preposition"), uses=pl.col("uses") * (pl.col("preposition") == 0)
        )
    )


class Readings:
    """The words of an input. A word's number depends on the input, so no choice may rest on it."""

    def __init__(self, labels: pl.DataFrame, files: WordFiles) -> None:
        self.labels = _distinct(labels)
        self.words: list[Word] = []
        self.label_words: list[int] = []  # of the labels read so far
        self.back_off: list[int] = []  # by word, once all are read
        self.converses: list[int] = []
        self._hint_counts: list[int] = []
        self._hint_words: list[int] = []
        self._numbers: dict[tuple[Role, str, bool], int] = {}
        self._own = {*files.own_kinds, *chain.from_iterable(files.own_opposites)}
        self._classified = self._own.union(files.attribute_kinds)
        self._own_scales = defaultdict(set)
        for number, opposites in enumerate(files.own_opposites):
            for text in opposites:
                self._own_scales[text].add((f"own {number}", text))

        for text in STANDING_WORDS:
            self.number(read_noun(text).word if text == "person" else predicates.preposition(text))

    def read_in_steps(self) -> Iterator[None]:
        """Pause now and then. The commonest labels come first and give most words, so the steps grow."""
        while (done := len(self.label_words)) < len(self.labels):
            step = self.labels.slice(done, _FIRST_STEP + 3 * done)
            for row in step.select("text", "label", "uses", "trust", "preposition").iter_rows():
                word, hints = self._read(*row)
                self.label_words.append(self.number(word))
                self._hint_counts.append(len(hints))
                self._hint_words += map(self.number, hints)
            yield
        for word in self.words:  # grows while it is read
            plainer = _BACK_OFF[word.role](word) if word.role in _BACK_OFF else None
            self.back_off.append(self.number(plainer or word))
            self.converses.append(self.number(predicates.converse(word)))
        yield

    def _read(self, text: str, label: int, uses: int, trust: int, preposition: int) -> Reading:
        if label == Label.NOUN:
            return read_noun(text, uses, _TRUSTS[trust])
        if label == Label.ATTRIBUTE:
            return read_attribute(text, self._classified)
        if label == Label.PREDICATE:
            return predicates.read_predicate(text)
        if label == Label.SETTING:
            return predicates.read_setting(text, PLACE_PREPOSITIONS[preposition])
        part, _, state = text.partition(" ")
        return predicates.read_part_state(part, state)

    def number(self, word: Word | None) -> int:
        if word is None:
            return NO_WORD
        number = self._numbers.setdefault((word.role, word.text, word.following == "-"), len(self.words))
        if number == len(self.words):
            if word.role != Role.NOUN and word.text in self._own:
                meaning = word.meaning | self._own_scales[word.text]
                word = word._replace(meaning=meaning, traits=word.traits | Trait.OWN)
            self.words.append(word)
        return number

    def find(self, role: Role, text: str) -> int:
        """The number of the word that a text gives, if the input has it."""
        if (number := self._numbers.get((role, text, False))) is not None:
            return number
        word = read_word(role, text)
        return self._numbers.get((role, word.text, False), NO_WORD) if word else NO_WORD

    def table(self) -> Labels:
        word, counts, hints = (
            np.array(numbers, np.int32) for numbers in (self.label_words, self._hint_counts, self._hint_words)
        )
        noun, hinted = word.copy(), (word == NO_WORD) & (counts > 0)
        noun[hinted] = hints[np.cumsum(counts)[hinted] - 1]
        is_noun = np.array([*(known.role == Role.NOUN for known in self.words), False])

        texts = self.labels["text"]
        senses = defaultdict(set)
        for text in texts.filter(texts.str.contains("(", literal=True)):
            senses[without_sense(text)].add(text)
        ambiguous = [text for alike in senses.values() if len(alike) > 1 for text in alike]
        return Labels(
            key=self.labels["key"].to_numpy(),
            word=word,
            noun=np.where(is_noun[noun], noun, np.int32(NO_WORD)),
            one_sense=~texts.is_in(ambiguous).to_numpy(),
            hint_counts=counts,
            hint_words=hints,
        )
