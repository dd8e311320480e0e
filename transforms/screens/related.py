"""`related`: synonyms, aliases, inflections, hypernyms and hyponyms, and any two words for people."""

import numpy as np

from ..arrays import contains, holds
from ..lexicon.scales import Contrast
from ..vocabulary.table import pair_keys
from .candidates import Candidates


def drops(c: Candidates) -> np.ndarray:
    v = c.vocabulary
    kin = holds(v.related, v.concept[c.original], v.concept[c.replacement])
    return (kin & c.is_noun) | c.where(~c.is_noun, _links) | (kin & c.where(~c.is_noun, _unproven))


def _links(c: Candidates) -> np.ndarray:
    return (c.contrast == Contrast.SAME) | contains(
        c.vocabulary.aliases, pair_keys(c.original, c.replacement)
    )


def _unproven(c: Candidates) -> np.ndarray:
    """WordNet joins verbs through rare senses, so a scale that sets two apart overrules it."""
    return c.contrast != Contrast.EXCLUDE
