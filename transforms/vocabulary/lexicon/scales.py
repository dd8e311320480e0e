"""Scales: which attributes, verbs and prepositions exclude each other."""

import enum
from collections import defaultdict
from collections.abc import Sequence
from functools import cache
from typing import Any

import numpy as np

from . import lists, wordnet
from .words import Meaning


class Stance(enum.IntEnum):
    """What kind of subject a word is said of."""

    THING = 0
    ANIMAL = 1
    PERSON = 2
    BODY_PART = 3


class Contrast(enum.IntEnum):
    """How two meanings compare. Where scales disagree, the larger value holds."""

    NONE = 0  # on no common scale
    EXCLUDE = 1
    BLEND = 2
    SAME = 3


@cache
def scales() -> dict[str, dict[str, Any]]:
    files = ("attributes", "verbs", "prepositions")
    return {name: scale for file in files for name, scale in lists.load(file)["scales"].items()}


@cache
def entries(file: str) -> dict[str, Meaning]:
    """The meaning of each word that a list's scales name."""
    found = defaultdict(set)
    for name, scale in lists.load(file)["scales"].items():
        for value, words in scale["values"].items():
            for word in lists.split(words):
                found[word].add((name, value))
    return {word: frozenset(meaning) for word, meaning in found.items()}


def antonym_meaning(lemma: str, pos: str) -> Meaning:
    """A scale of two values for each WordNet antonym of the word's first sense."""
    return frozenset(
        (f"wordnet {min(own, other)}", str(own))
        for own in wordnet.common_senses(lemma, pos, 1)
        for other in wordnet.synset(own).opposites
    )


def _blends(scale: dict[str, Any], stance: Stance) -> set[frozenset[str]]:
    texts = [scale.get("blends", ""), scale.get("animal_blends", "") if stance == Stance.ANIMAL else ""]
    return {frozenset(pair.split()) for text in texts for pair in lists.split(text)}


def contrasts(meanings: Sequence[Meaning]) -> np.ndarray:
    """The `Contrast` of every two meanings, for each `Stance`."""
    members: dict[str, dict[str, list[int]]] = defaultdict(lambda: defaultdict(list))
    for number, meaning in enumerate(meanings):
        for name, value in meaning:
            members[name][value].append(number)
    table = np.zeros((len(Stance), len(meanings), len(meanings)), np.int8)
    for name, by_value in members.items():
        scale = scales().get(name, {})
        for stance in Stance:
            if (scale.get("subjects") == "part") != (stance == Stance.BODY_PART):
                continue
            if scale.get("subjects") == "animate" and stance == Stance.THING:
                continue  # a cup that stands on a table also sits on it
            blends = _blends(scale, stance)
            for first, rows in by_value.items():
                for second, columns in by_value.items():
                    blend = frozenset((first, second)) in blends
                    found = (
                        Contrast.SAME if first == second else Contrast.BLEND if blend else Contrast.EXCLUDE
                    )
                    if scale.get("only_blends") and not blend:
                        continue
                    block = np.ix_(rows, columns)
                    table[stance][block] = np.maximum(table[stance][block], found)
    return table
