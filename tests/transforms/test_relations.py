"""Pairs of rare concepts are worked out when asked, and must come out as those in the tables do."""

import numpy as np
import pytest

from vlfoil.transforms import relations
from vlfoil.transforms.neighbours import Search
from vlfoil.transforms.relations import Relation, holds
from vlfoil.transforms.vocabulary.lexical_relations import LexicalRelations, tabulate
from vlfoil.transforms.vocabulary.lexicon.nouns import Trust, read_noun
from vlfoil.transforms.vocabulary.marks import Stated, find_marks

NAMES = [
    "dog",
    "puppy",
    "cat",
    "animal",
    "man",
    "boxer",
    "car",
    "truck",
    "taxi",
    "wheel",
    "cup",
    "mug",
    "bowl",
    "crow",
    "raven",
    "ball",
    "tennis ball",
    "leaf",
    "tomato leaf",
    "potato leaf",
    "tomato leaf blight",
    "laptop",
    "keyboard",
    "couch",
    "sofa",
    "zorble",
]
FIRST, SECOND = np.divmod(np.arange(len(NAMES) ** 2), len(NAMES))


def verdicts(name):
    words = [read_noun(text, trust=Trust.CLASS).word for text in NAMES]
    vectors = np.random.default_rng(0).normal(size=(len(NAMES), 5)).astype(np.float32)
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
    stated = Stated(same=(np.array([2]), np.array([25])), different=(np.array([6]), np.array([7])))
    grounds = tabulate(find_marks(words, stated), np.arange(len(NAMES)), vectors, Search())
    return holds(getattr(LexicalRelations(grounds, vectors), name), FIRST, SECOND)


@pytest.mark.parametrize("name", ["same", "related", "alike", "confused", "has_part"])
def test_a_lexical_relation_does_not_depend_on_the_size_of_its_table(name, monkeypatch):
    tabulated = verdicts(name)
    assert tabulated.any() and not tabulated.all()
    monkeypatch.setattr(relations, "COMMON", 3)
    assert verdicts(name).tolist() == tabulated.tolist()


@pytest.mark.parametrize("common", [3, 100])
def test_listed_pairs_hold_and_no_others(common, monkeypatch):
    monkeypatch.setattr(relations, "COMMON", common)
    chosen = np.arange(len(FIRST)) % 7 == 1
    relation = Relation.of_pairs(len(NAMES), FIRST[chosen], SECOND[chosen])
    assert holds(relation, FIRST, SECOND).tolist() == chosen.tolist()
