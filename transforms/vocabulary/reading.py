"""Read every distinct label, and number the words that they give."""

from collections import defaultdict

import polars as pl

from ..batches import WordFiles
from .labels import Label
from .lexicon import predicates
from .lexicon.attributes import read_attribute
from .lexicon.nouns import back_off_noun, head_noun, read_noun
from .lexicon.words import PLACE_PREPOSITIONS, Reading, Role, Word
from .table import NO_WORD


def read_word(role: Role, text: str) -> Word | None:
    if role == Role.NOUN:
        return read_noun(text).word
    return (read_attribute(text) if role == Role.ATTRIBUTE else predicates.read_predicate(text)).word


class Readings:
    """The words of an input. A word's number depends on the input, so no choice may rest on it."""

    def __init__(self, terms: pl.DataFrame, files: WordFiles) -> None:
        self.words: list[Word] = []
        self._numbers: dict[tuple[Role, str, bool], int] = {}
        self.term_keys: list[int] = []
        self.term_words: list[int] = []
        self.term_hints: list[list[int]] = []
        self._labelled = {
            *files.attribute_kinds,
            *files.own_kinds,
            *(w for ws in files.own_opposites for w in ws),
        }
        self._own_scales = defaultdict(set)
        for number, opposites in enumerate(files.own_opposites):
            for text in opposites:
                self._own_scales[text].add((f"own {number}", text))

        named = (
            predicates.HAS,
            predicates.preposition("of"),
            predicates.preposition("with"),
            read_noun("person").word,
        )
        self.landmarks = [self.number(word) for word in named]
        # The commonest label comes first, as it settles the traits of a word that several labels give.
        totals = terms.group_by("key").agg(pl.first("text", "label"), pl.sum("uses"), pl.any("own"))
        for key, text, label, uses, own in totals.sort("uses", "key", descending=True).iter_rows():
            for offset, reading in enumerate(self._read(text, label, uses, own)):
                self.term_keys.append((key + offset) % 2**64)
                self.term_words.append(self.number(reading.word))
                self.term_hints.append([self.number(hint) for hint in reading.hints])
        self.back_off: list[int] = []
        self.heads: list[int] = []
        self.converses: list[int] = []
        for word in self.words:  # grows while it is read
            plainer = {Role.NOUN: back_off_noun, Role.PREDICATE: predicates.back_off_predicate}.get(word.role)
            self.back_off.append(self.number((plainer(word) if plainer else None) or word))
            self.heads.append(self.number(head_noun(word) or word))
            self.converses.append(self.number(predicates.converse(word)))

    def _read(self, text: str, label: int, uses: int, own: bool) -> list[Reading]:
        if label == Label.NOUN:
            return [read_noun(text, uses, own)]
        if label == Label.ATTRIBUTE:
            return [read_attribute(text, self._labelled)]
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
            own = self._own_scales.get(word.text) if word.role != Role.NOUN else None
            self.words.append(word._replace(meaning=word.meaning | own) if own else word)
        return number

    def find(self, role: Role, text: str) -> int:
        """The number of the word that a text gives, if the input has it."""
        word = read_word(role, text)
        return self._numbers.get((role, word.text if word else text, False), NO_WORD)
