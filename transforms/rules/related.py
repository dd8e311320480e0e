"""Rules on two words that may mean the same."""

import numpy as np

from ..vocabulary.lexicon.scales import Contrast
from .candidates import Candidates
from .rule import rule


@rule("related")
def related_nouns(c: Candidates) -> np.ndarray:
    """Annotators use one noun for the other: synonyms, kinds, lookalikes, and any two words for people, as
    in couch/sofa, dog/animal, scooter/moped and man/boxer."""
    return c.guessed & c.vocabulary.stand_in(c.vocabulary.relations.related, c.original, c.replacement)


@rule("related")
def confused_classes(c: Candidates) -> np.ndarray:
    """Readers confuse the two nouns, though a list of classes keeps them apart: car/truck, or the nested
    names "tomato leaf" and "tomato leaf blight"."""
    return c.is_noun & c.vocabulary.stand_in(c.vocabulary.relations.confused, c.original, c.replacement)


@rule("related")
def same_meaning(c: Candidates) -> np.ndarray:
    """Two attributes or predicates say the same: large/big, on/atop."""
    v = c.vocabulary
    # WordNet joins verbs through rare senses, so a scale that sets two apart overrules it.
    by_wordnet = v.stand_in(v.relations.related, c.original, c.replacement) & (c.contrast != Contrast.EXCLUDE)
    return ~c.is_noun & (
        (c.contrast == Contrast.SAME) | v.are_aliases(c.original, c.replacement) | by_wordnet
    )
