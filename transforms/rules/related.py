"""`related`: synonyms, aliases, inflections, hypernyms and hyponyms, and any two words for people."""

import numpy as np

from ..arrays import contains, holds
from ..vocabulary.lexicon.scales import Contrast
from ..vocabulary.table import pair_keys
from .candidates import Candidates


def drops(c: Candidates) -> np.ndarray:
    return c.where(c.is_noun, _kin) | c.where(~c.is_noun, _links)


def _kin(c: Candidates) -> np.ndarray:
    v = c.vocabulary
    return holds(v.related, v.concept[c.original], v.concept[c.replacement])


def _links(c: Candidates) -> np.ndarray:
    alias = contains(c.vocabulary.aliases, pair_keys(c.original, c.replacement))
    # WordNet joins verbs through rare senses, so a scale that sets two apart overrules it.
    return (c.contrast == Contrast.SAME) | alias | (_kin(c) & (c.contrast != Contrast.EXCLUDE))
