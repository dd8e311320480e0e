"""The grounds on which a replacement is taken to be false."""

import enum

import numpy as np

from ..vocabulary.lexicon.scales import Contrast
from .candidates import Candidates
from .rule import rule

_MARGIN = 2e-5  # keeps a recorded cosine below the threshold on any device


class Evidence(enum.IntEnum):
    DISSIMILAR = 0
    OPPOSITE = 1
    LABELLED = 2
    ASYMMETRIC = 3


def evidence(c: Candidates) -> np.ndarray:
    """The strongest ground of each candidate."""
    grounds = (c.denied | c.listed, c.contrast == Contrast.EXCLUDE)
    return np.select(grounds, (Evidence.LABELLED, Evidence.OPPOSITE), Evidence.DISSIMILAR).astype(np.int8)


@rule("threshold")
def no_evidence(c: Candidates) -> np.ndarray:
    """Nothing shows the replacement false, and its cosine is not below `--threshold`: cat/dog, where a source
    does not list every dog."""
    v = c.vocabulary
    return c.where(
        evidence(c) == Evidence.DISSIMILAR,
        lambda unproven: v.cosine(unproven.original, unproven.replacement) >= v.threshold - _MARGIN,
    )
