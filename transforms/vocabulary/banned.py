"""The input's words and pairs that `--exclude` names."""

from collections.abc import Iterator, Sequence

import numpy as np

from ..batches import Count, Exclusions
from .lexicon.words import Role, Word
from .reading import Readings, read_word
from .table import NO_WORD, pair_keys


def banned_words(words: Sequence[Word], exclusions: Exclusions) -> np.ndarray:
    banned = np.zeros(len(words), bool)
    for numbers in _words_by_entry(words, exclusions).values():
        banned[numbers] = True
    return banned


def banned_pairs(readings: Readings, exclusions: Exclusions) -> np.ndarray:
    found = [pair for entry in exclusions.pairs for pair in _pairs_of(readings, entry)]
    return np.unique(pair_keys(*np.array(found, int).reshape(-1, 2).T))


def matched_entries(readings: Readings, exclusions: Exclusions) -> Iterator[Count]:
    words = [entry for entry, numbers in _words_by_entry(readings.words, exclusions).items() if numbers]
    pairs = ["/".join(entry) for entry in exclusions.pairs if _pairs_of(readings, entry)]
    return (Count("excluded_entry", entry, 1) for entry in (*words, *pairs))


def _words_by_entry(words: Sequence[Word], exclusions: Exclusions) -> dict[str, list[int]]:
    """A banned word goes in all its forms, and takes with it the phrases that hold it."""
    holders: dict[str, list[int]] = {}
    for number, word in enumerate(words if exclusions.words else ()):
        tokens = word.text.split()
        phrases = {" ".join(tokens[start:stop]) for stop in range(len(tokens) + 1) for start in range(stop)}
        for name in (*phrases, f"={word.concept}"):
            holders.setdefault(name, []).append(number)
    found = {}
    for entry in exclusions.words:
        named = [read for role in Role if (read := read_word(role, entry))]
        names = {entry, *(word.text for word in named)}
        # "Sitting on" bans that phrase, and "sitting" the verb.
        names |= {f"={word.concept}" for word in named if " " not in word.text or word.role == Role.NOUN}
        found[entry] = [number for name in names for number in holders.get(name, ())]
    return found


def _pairs_of(readings: Readings, entry: tuple[str, str]) -> list[tuple[int, int]]:
    pairs = [(readings.find(role, entry[0]), readings.find(role, entry[1])) for role in Role]
    return [pair for pair in pairs if NO_WORD not in pair]
