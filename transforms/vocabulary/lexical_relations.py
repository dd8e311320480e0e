"""Which concepts may name the same thing, by WordNet, embeddings and aliases."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np
from scipy import sparse

from ..arrays import holds, new_relation, relate
from ..neighbours import cosines, near_pairs
from .lexicon import lists, wordnet
from .lexicon.senses import in_class, noun_senses
from .lexicon.words import Role, Trait, Word

# Cosines at which two nouns are taken for one thing: alone, and as WordNet's cousins (mug and bowl).
_SAME, _NEAR, _COUSINS = 0.7, 0.6, 0.42
_BRANCH_SIZE = 25
_GENERAL_DEPTH = 6  # synsets this near WordNet's root join too much
Pairs = tuple[np.ndarray, np.ndarray]


class LexicalRelations(NamedTuple):
    same: np.ndarray
    related: np.ndarray
    alike: np.ndarray
    has_part: np.ndarray


def _senses(word: Word) -> Sequence[int]:
    if word.role == Role.NOUN:
        return noun_senses(word.concept)
    return (
        wordnet.common_senses(word.concept, "v") if word.role == Role.PREDICATE and not word.spatial else ()
    )


def _wholes(sense: int) -> list[int]:
    """WordNet's spoke is a part of a wagon wheel, and so may be one of any wheel."""
    wholes = wordnet.synset(sense).wholes
    parents = (
        p for whole in wholes if whole in wordnet.table().synsets for p in wordnet.synset(whole).parents
    )
    return [*wholes, *(parent for parent in parents if len(wordnet.lineage(parent)) > _GENERAL_DEPTH + 2)]


def _sharing(first: Sequence[Iterable[int]], second: Sequence[Iterable[int]]) -> Pairs:
    """The pairs of a set in `first` and a set in `second` that have a member in common."""
    columns: dict[int, int] = {}
    entries = [
        np.array(
            [(n, columns.setdefault(m, len(columns))) for n, members in enumerate(sets) for m in members], int
        )
        for sets in (first, second)
    ]
    left, right = (
        sparse.csr_array(
            (np.ones(len(found), bool), found.reshape(-1, 2).T), shape=(len(first), len(columns) + 1)
        )
        for found in entries
    )
    return (left @ right.T).nonzero()


def _both_ways(relation: np.ndarray, pairs: Pairs) -> None:
    relate(relation, *pairs)
    relate(relation, *pairs[::-1])


def find_lexical_relations(
    concepts: Sequence[Word], nouns: np.ndarray, vectors: np.ndarray, aliases: Pairs
) -> LexicalRelations:
    """`concepts` has a word for each concept; `vectors` are those of the concepts numbered in `nouns`."""
    size = len(concepts)
    found = LexicalRelations(*(new_relation(size) for _ in LexicalRelations._fields))
    senses = [_senses(word) for word in concepts]
    ancestors = [{above for sense in own for above in wordnet.lineage(sense)} for own in senses]
    wholes = [{whole for sense in own[:2] for whole in _wholes(sense)} for own in senses]
    _both_ways(found.same, (np.arange(size), np.arange(size)))
    _both_ways(found.same, _sharing(senses, ancestors))
    _both_ways(found.same, aliases)
    relate(found.has_part, *_sharing(ancestors, wholes))

    # A "tennis ball" is a "ball", and annotators call a "teddy bear" a "bear".
    heads = [[hash(word.concept.split()[-1])] if word.role == Role.NOUN else [] for word in concepts]
    _both_ways(found.same, _sharing(heads, heads))

    classes = [name for name in lists.load("nouns") if name.startswith("like_")]
    like = [
        [n for n, name in enumerate(classes) if w.role == Role.NOUN and in_class(w.concept, name)]
        for w in concepts
    ]
    _both_ways(found.same, _sharing(like, like))
    animals = [[0] if word.traits & Trait.ANIMAL else [] for word in concepts]
    any_species = [
        [0] if w.role == Role.NOUN and in_class(w.concept, "any_species") else [] for w in concepts
    ]
    _both_ways(found.same, _sharing(any_species, animals))

    people = np.flatnonzero([bool(word.traits & Trait.MAYBE_PERSON) for word in concepts])
    row = np.packbits(np.isin(np.arange(size), people), bitorder="little")
    found.same[people] |= row

    # In a small branch of WordNet, any two things look alike: crow and raven, shawl and cape.
    branches = [
        [n for sense in own[:1] for n in wordnet.lineage(sense) if wordnet.has_few_kinds(n, _BRANCH_SIZE)]
        if word.role == Role.NOUN
        else []
        for word, own in zip(concepts, senses, strict=True)
    ]
    _both_ways(found.same, _sharing(branches, branches))

    first, second = near_pairs(vectors, _COUSINS)
    cosine = cosines(vectors, first, second)
    first, second = nouns[first], nouns[second]
    parents = [
        {n for sense in own[:2] for n, far in wordnet.lineage(sense).items() if far <= 2} for own in senses
    ]
    specific = [{n for n in own if len(wordnet.lineage(n)) > _GENERAL_DEPTH} for own in parents]
    cousins = new_relation(size)
    relate(cousins, *_sharing(specific, specific))
    # Animals that are cousins, as cow and sheep are, are still told apart.
    animal = np.array([bool(word.traits & (Trait.ANIMAL | Trait.PERSON)) for word in concepts])
    confusable = holds(cousins, first, second) & ~animal[first]
    for relation, kept in (
        (found.same, cosine >= _SAME),
        (found.related, confusable),
        (found.alike, confusable | (cosine >= _NEAR)),
    ):
        relate(relation, first[kept], second[kept])
        relation |= found.same
    return found
