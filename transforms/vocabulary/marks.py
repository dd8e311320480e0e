"""What binds two concepts, by WordNet, their words, aliases and the user's own lists.

A bond holds of two concepts where a *mark* of the first is one of the second's. So a thousand words for
people take a thousand marks, and not a million pairs.
"""

import enum
from collections.abc import Hashable, Iterable, Iterator, Sequence
from itertools import chain, combinations
from typing import NamedTuple, TypeVar

import numpy as np

from ..arrays import marked
from .lexicon import wordnet
from .lexicon.senses import classes_of, noun_senses
from .lexicon.words import Role, Trait, Word

_BRANCH_SIZE = 25
_GENERAL_DEPTH = 6  # synsets this near WordNet's root join too much
_LONGEST_NAME = 8  # words
Pairs = tuple[np.ndarray, np.ndarray]
Mark = TypeVar("Mark")
Marks = Sequence[Sequence[Hashable]]  # for each concept


class Bond(enum.IntEnum):
    MISTAKEN = 0  # a reader may take one for the other
    RESEMBLING = 1  # a "tennis ball" is a "ball", and annotators call a "teddy bear" a "bear"
    SIBLINGS = 2
    COUSINS = 3  # lifeless, and with a near ancestor in common
    IN_WORDNET = 4  # neither is a field's own name
    NAMED_APART = 5  # a "tomato leaf" is no "potato leaf", though each has the senses of "leaf"
    DIFFERENT = 6  # as the input's files state
    ONE = 7  # likewise, or by their very words
    WHOLE_AND_PART = 8


class Stated(NamedTuple):
    """Pairs of concepts of which the input's own files speak."""

    same: Pairs
    different: Pairs


def find_marks(concepts: Sequence[Word], stated: Stated) -> np.ndarray:
    """Four rows: a `Bond`, 0 for a pair's first or 1 for its second, a concept, and a mark that it has there.

    `concepts` has a word for each concept.
    """
    found, used = [], 0
    for bond, *sides in _bonds(concepts, stated):
        numbers: dict[Hashable, int] = {}
        bearers, marks = [], []
        for side in sides:
            bearers.append(np.repeat(np.arange(len(side)), list(map(len, side))))
            marks.append(np.array([numbers.setdefault(m, len(numbers)) for m in chain(*side)], np.intp))
        on_both = marked(len(numbers), marks[0]) & marked(len(numbers), marks[1])
        for turned in range(1 if bond == Bond.WHOLE_AND_PART or sides[0] is sides[1] else 2):
            for end, (bearer, mark) in enumerate(zip(bearers, marks, strict=True)):
                rows = np.stack(np.broadcast_arrays(bond, end ^ turned, bearer, used + mark), dtype=np.int32)
                found.append(rows[:, on_both[mark]])
            used += len(numbers)
    return np.hstack(found)


def _bonds(concepts: Sequence[Word], stated: Stated) -> Iterator[tuple[Bond, Marks, Marks]]:
    """With the marks of a pair's first and of its second. All but that of a whole hold both ways."""

    def both(bond: Bond, marks: Marks) -> tuple[Bond, Marks, Marks]:
        return bond, marks, marks

    def having(traits: Trait) -> np.ndarray:
        return np.array([word.traits for word in concepts], np.int64) & int(traits) != 0

    senses, classes = list(map(_senses, concepts)), list(map(_classes, concepts))
    ancestors = [list({above for sense in own for above in wordnet.lineage(sense)}) for own in senses]
    heads = [word.concept.split()[-1:] if word.role == Role.NOUN else [] for word in concepts]
    lookalikes = [[name for name in names if name.startswith("like_")] for names in classes]
    nouns, own_name = np.array([word.role == Role.NOUN for word in concepts]), having(Trait.OWN)

    yield Bond.MISTAKEN, senses, ancestors
    yield Bond.MISTAKEN, _flags("any_species" in names for names in classes), _flags(having(Trait.ANIMAL))
    yield both(Bond.MISTAKEN, _flags(having(Trait.MAYBE_PERSON)))
    # A species is another, however alike the two look. Where a cup ends and a bowl begins is not so clear.
    yield both(Bond.MISTAKEN, _only(lookalikes, (not _is_species(own) for own in senses)))
    yield both(Bond.RESEMBLING, heads)
    yield both(Bond.RESEMBLING, lookalikes)
    yield both(Bond.SIBLINGS, list(map(_small_branches, _only(senses, nouns))))
    lifeless = _only(senses, nouns & ~having(Trait.ANIMAL | Trait.PERSON))
    yield both(Bond.COUSINS, list(map(_near_ancestors, lifeless)))
    yield both(Bond.IN_WORDNET, _flags(~own_name))
    yield Bond.NAMED_APART, _only(heads, own_name), heads
    selves = [[number] for number in range(len(concepts))]
    yield both(Bond.ONE, selves)
    for bond, pairs in (
        (Bond.ONE, stated.same),
        (Bond.ONE, _nested(concepts)),
        (Bond.DIFFERENT, stated.different),
    ):
        yield bond, _partners(len(concepts), pairs), selves
    yield Bond.WHOLE_AND_PART, ancestors, [[w for sense in own[:2] for w in _wholes(sense)] for own in senses]


def _flags(chosen: Iterable[bool]) -> Marks:
    """One mark for all that are chosen."""
    return [(0,) if flag else () for flag in chosen]


def _only(marks: Sequence[Sequence[Mark]], chosen: Iterable[bool]) -> list[Sequence[Mark]]:
    return [own if flag else () for own, flag in zip(marks, chosen, strict=True)]


def _partners(size: int, pairs: Pairs) -> Marks:
    partners: list[list[int]] = [[] for _ in range(size)]
    for first, second in zip(pairs[0].tolist(), pairs[1].tolist(), strict=True):
        partners[first].append(second)
    return partners


def _senses(word: Word) -> Sequence[int]:
    if word.role == Role.NOUN:
        return noun_senses(word.lemma) if word.lemma else ()
    return (
        wordnet.common_senses(word.concept, "v") if word.role == Role.PREDICATE and not word.spatial else ()
    )


def _classes(word: Word) -> frozenset[str]:
    return classes_of(word.lemma or word.concept) if word.role == Role.NOUN else frozenset()


def _is_species(senses: Sequence[int]) -> bool:
    return bool(senses) and wordnet.synset(senses[0]).category in ("animal", "plant")


def _small_branches(senses: Sequence[int]) -> list[int]:
    """In a small branch of WordNet, any two things look alike: crow and raven, shawl and cape."""
    above = wordnet.lineage(senses[0]) if senses else ()
    return [number for number in above if wordnet.has_few_kinds(number, _BRANCH_SIZE)]


def _wholes(sense: int) -> list[int]:
    """WordNet's spoke is a part of a wagon wheel, and so may be one of any wheel."""
    wholes = wordnet.synset(sense).wholes
    parents = (
        p for whole in wholes if whole in wordnet.table().synsets for p in wordnet.synset(whole).parents
    )
    return [*wholes, *(parent for parent in parents if len(wordnet.lineage(parent)) > _GENERAL_DEPTH + 2)]


def _near_ancestors(senses: Sequence[int]) -> list[int]:
    near = {n for sense in senses[:2] for n, far in wordnet.lineage(sense).items() if far <= 2}
    return [number for number in near if len(wordnet.lineage(number)) > _GENERAL_DEPTH]


def _nested(concepts: Sequence[Word]) -> Pairs:
    """Names of which one holds all the words of the other: "tomato leaf" and "tomato leaf blight"."""
    nouns = [(n, word) for n, word in enumerate(concepts) if word.role == Role.NOUN]
    numbers = {tuple(sorted(word.concept.split())): n for n, word in nouns}
    found = []
    for number, word in nouns:
        tokens = word.concept.split()
        # WordNet's "wine glass" is no wine, but a name that it lacks could be anything that it names.
        names: Iterable[tuple[str, ...]] = [tuple(tokens[-1:])]
        if word.traits & Trait.OWN:
            tokens = sorted(tokens[:_LONGEST_NAME])
            names = (name for size in range(1, len(tokens) + 1) for name in combinations(tokens, size))
        found += [(number, numbers[name]) for name in names if name in numbers]
    first, second = np.array(found, np.intp).reshape(-1, 2).T
    return first, second
