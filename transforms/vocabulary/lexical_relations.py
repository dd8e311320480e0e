"""Which concepts may name the same thing, by WordNet, embeddings, aliases and the user's own lists."""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Sequence
from itertools import combinations
from typing import NamedTuple

import numpy as np

from ..arrays import holds, new_relation, relate, relate_all, unrelate
from ..neighbours import Search, cosines
from .lexicon import wordnet
from .lexicon.senses import classes_of, noun_senses
from .lexicon.words import Role, Trait, Word
from .table import LexicalRelations

# Cosines at which two nouns are taken for one thing: alone, and as WordNet's cousins (mug and bowl).
_SAME, _NEAR, _COUSINS = 0.7, 0.6, 0.42
_SYNONYMS = 0.8  # and at which a list of classes does not set them apart
_BRANCH_SIZE = 25
_GENERAL_DEPTH = 6  # synsets this near WordNet's root join too much
_LONGEST_NAME = 8  # words
Pairs = tuple[np.ndarray, np.ndarray]
Marks = Sequence[Iterable[Hashable]]  # for each concept


class Stated(NamedTuple):
    """Pairs of concepts of which the input's own files speak."""

    same: Pairs
    different: Pairs


def find_lexical_relations(
    concepts: Sequence[Word], nouns: np.ndarray, vectors: np.ndarray, stated: Stated, search: Search
) -> LexicalRelations:
    """`concepts` has a word for each concept; `vectors` are those of the concepts numbered in `nouns`."""
    senses = [_senses(word) for word in concepts]
    ancestors = [{above for sense in own for above in wordnet.lineage(sense)} for own in senses]
    heads = [word.concept.split()[-1:] if word.role == Role.NOUN else [] for word in concepts]
    lookalikes = [[name for name in _classes(word) if name.startswith("like_")] for word in concepts]
    branches = [_small_branches(word, own) for word, own in zip(concepts, senses, strict=True)]
    living = _marked(concepts, Trait.ANIMAL | Trait.PERSON)
    own_name = _marked(concepts, Trait.OWN)

    first, second = search.near_pairs(vectors, _NEAR)
    cosine, near = cosines(vectors, first, second), (nouns[first], nouns[second])
    first, second = _cousins([senses[n] if not living[n] else () for n in nouns.tolist()], vectors)
    cousins = (nouns[first], nouns[second])

    confused = new_relation(len(concepts))
    _join(confused, senses, ancestors)
    _join(
        confused,
        [["any_species"] if "any_species" in _classes(w) else [] for w in concepts],
        [["any_species"] if w.traits & Trait.ANIMAL else [] for w in concepts],
    )
    _join(confused, [["person"] if word.traits & Trait.MAYBE_PERSON else [] for word in concepts])
    # A species is another, however alike the two look. Where a cup ends and a bowl begins is not so clear.
    _join(
        confused, [[] if _is_species(own) else names for own, names in zip(senses, lookalikes, strict=True)]
    )

    # A "tennis ball" is a "ball", and annotators call a "teddy bear" a "bear".
    same = confused.copy()
    for marks in (heads, lookalikes):
        _join(same, marks)
    siblings = new_relation(len(concepts))
    _join(siblings, branches)
    same |= siblings
    relate(same, *_only(near, cosine >= _SAME))

    known = ~own_name[near[0]] & ~own_name[near[1]]
    relate(confused, *_only(near, known & ((cosine >= _SYNONYMS) | holds(siblings, *near))))
    del siblings
    _set_apart(confused, heads, own_name)

    related = same.copy()
    relate(related, *cousins)
    alike = related.copy()
    relate(alike, *near)
    everyone = np.arange(len(concepts))
    for relation in (same, related, alike, confused):
        for pairs in (stated.different, stated.different[::-1]):
            unrelate(relation, *pairs)
        for first, second in (stated.same, _nested(concepts), (everyone, everyone)):
            relate(relation, np.r_[first, second], np.r_[second, first])

    has_part = new_relation(len(concepts))
    _relate_by(
        has_part, ancestors, [{whole for sense in own[:2] for whole in _wholes(sense)} for own in senses]
    )
    return LexicalRelations(same, related, alike, confused, has_part)


def _senses(word: Word) -> Sequence[int]:
    if word.role == Role.NOUN:
        return noun_senses(word.lemma) if word.lemma else ()
    return (
        wordnet.common_senses(word.concept, "v") if word.role == Role.PREDICATE and not word.spatial else ()
    )


def _classes(word: Word) -> frozenset[str]:
    return classes_of(word.lemma or word.concept) if word.role == Role.NOUN else frozenset()


def _marked(concepts: Sequence[Word], traits: Trait) -> np.ndarray:
    return np.array([bool(word.traits & traits) for word in concepts])


def _is_species(senses: Sequence[int]) -> bool:
    return bool(senses) and wordnet.synset(senses[0]).category in ("animal", "plant")


def _small_branches(word: Word, senses: Sequence[int]) -> list[int]:
    """In a small branch of WordNet, any two things look alike: crow and raven, shawl and cape."""
    above = wordnet.lineage(senses[0]) if senses and word.role == Role.NOUN else ()
    return [number for number in above if wordnet.has_few_kinds(number, _BRANCH_SIZE)]


def _wholes(sense: int) -> list[int]:
    """WordNet's spoke is a part of a wagon wheel, and so may be one of any wheel."""
    wholes = wordnet.synset(sense).wholes
    parents = (
        p for whole in wholes if whole in wordnet.table().synsets for p in wordnet.synset(whole).parents
    )
    return [*wholes, *(parent for parent in parents if len(wordnet.lineage(parent)) > _GENERAL_DEPTH + 2)]


def _cousins(senses: Sequence[Sequence[int]], vectors: np.ndarray) -> Pairs:
    """Nouns with a near ancestor in common, and vectors that are not far apart."""
    ancestors = [
        {n for sense in own[:2] for n, far in wordnet.lineage(sense).items() if far <= 2} for own in senses
    ]
    found = [np.empty((2, 0), np.intp)]
    for ancestor, members in _holders(ancestors).items():
        if len(members) > 1 and len(wordnet.lineage(ancestor)) > _GENERAL_DEPTH:
            family = vectors[members]
            found.append(np.array(members)[np.argwhere(family @ family.T >= _COUSINS).T])
    first, second = np.concatenate(found, axis=1)
    return first, second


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


def _set_apart(confused: np.ndarray, heads: Marks, own_name: np.ndarray) -> None:
    """A "tomato leaf" is no "potato leaf", though each has the senses of "leaf"."""
    for members in _holders(heads).values():
        if len(members) > 1 and len(own := np.array(members)[own_name[members]]):
            relate_all(confused, own, members, holding=False)
            relate_all(confused, members, own, holding=False)


def _only(pairs: Pairs, kept: np.ndarray) -> Pairs:
    return pairs[0][kept], pairs[1][kept]


def _holders(marks: Marks) -> dict[Hashable, list[int]]:
    holders = defaultdict(list)
    for number, own in enumerate(marks):
        for mark in own:
            holders[mark].append(number)
    return holders


def _relate_by(relation: np.ndarray, first: Marks, second: Marks) -> None:
    """Relate each concept to those whose marks in `second` include one of its marks in `first`."""
    rows, columns = _holders(first), _holders(second)
    few: list[tuple[int, int]] = []
    for mark in rows.keys() & columns.keys():
        if len(rows[mark]) * len(columns[mark]) < 200:
            few += [(row, column) for row in rows[mark] for column in columns[mark]]
        else:
            relate_all(relation, rows[mark], columns[mark])
    relate(relation, *np.array(few, np.intp).reshape(-1, 2).T)


def _join(relation: np.ndarray, first: Marks, second: Marks | None = None) -> None:
    """Relate both ways the concepts that have a mark in common."""
    _relate_by(relation, first, second or first)
    if second:
        _relate_by(relation, second, first)
