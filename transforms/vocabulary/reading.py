"""Read every distinct label, and number the words that they give."""

from collections import defaultdict
from itertools import chain
from typing import NamedTuple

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


def read_word(role: Role, text: str) -> Word | None:
    if role == Role.NOUN:
        return read_noun(text, trust=Trust.OWN).word
    return (read_attribute(text) if role == Role.ATTRIBUTE else predicates.read_predicate(text)).word


class ReadLabel(NamedTuple):
    key: int
    text: str
    label: int
    uses: int
    trust: int
    word: int
    hints: list[int]


class Readings:
    """The words of an input. A word's number depends on the input, so no choice may rest on it."""

    def __init__(self, labels: pl.DataFrame, files: WordFiles) -> None:
        self.words: list[Word] = []
        self.labels: list[ReadLabel] = []
        self._numbers: dict[tuple[Role, str, bool], int] = {}
        self._own = {*files.own_kinds, *chain.from_iterable(files.own_opposites)}
        self._classified = self._own.union(files.attribute_kinds)
        self._own_scales = defaultdict(set)
        for number, opposites in enumerate(files.own_opposites):
            for text in opposites:
                self._own_scales[text].add((f"own {number}", text))

        for text in STANDING_WORDS:
            self.number(read_noun(text).word if text == "person" else predicates.preposition(text))
        totals = labels.group_by("key").agg(pl.first("text", "label"), pl.sum("uses"), pl.max("trust"))
        # The first label that gives a word settles its traits.
        for key, text, label, uses, trust in totals.sort("trust", "uses", "key", descending=True).iter_rows():
            for offset, reading in enumerate(self._read(text, label, uses, Trust(trust))):
                number, hints = self.number(reading.word), [self.number(hint) for hint in reading.hints]
                self.labels.append(
                    ReadLabel(
                        (key + offset) % 2**64, text, label, 0 if offset else uses, trust, number, hints
                    )
                )
        self.back_off: list[int] = []
        self.converses: list[int] = []
        for word in self.words:  # grows while it is read
            plainer = _BACK_OFF[word.role](word) if word.role in _BACK_OFF else None
            self.back_off.append(self.number(plainer or word))
            self.converses.append(self.number(predicates.converse(word)))

    def _read(self, text: str, label: int, uses: int, trust: Trust) -> list[Reading]:
        if label == Label.NOUN:
            return [read_noun(text, uses, trust)]
        if label == Label.ATTRIBUTE:
            return [read_attribute(text, self._classified)]
        if label == Label.PREDICATE:
            return [predicates.read_predicate(text)]
        if label == Label.SETTING:  # the place's noun chooses among these
            return [predicates.read_setting(text, preposition) for preposition in PLACE_PREPOSITIONS]
        part, _, state = text.partition(" ")
        return [predicates.read_part_state(part, state)]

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
        senses = defaultdict(set)
        for read in self.labels:
            if "(" in read.text:
                senses[without_sense(read.text)].add(read.text)
        return Labels(
            key=np.array([read.key for read in self.labels], np.uint64),
            word=np.array([read.word for read in self.labels], np.int32),
            noun=np.array([self._noun(read) for read in self.labels], np.int32),
            one_sense=np.array(
                ["(" not in read.text or len(senses[without_sense(read.text)]) < 2 for read in self.labels],
                bool,
            ),
            hint_counts=np.array([len(read.hints) for read in self.labels], np.int32),
            hint_words=np.fromiter(chain.from_iterable(read.hints for read in self.labels), np.int32),
        )

    def _noun(self, read: ReadLabel) -> int:
        word = read.hints[-1] if read.word == NO_WORD and read.hints else read.word
        return word if word != NO_WORD and self.words[word].role == Role.NOUN else NO_WORD
