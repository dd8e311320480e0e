"""`threshold`: without proof that it is false, a replacement must be far from the original."""

import numpy as np

from ..arrays import holds
from ..vocabulary.lexicon.scales import Contrast
from .candidates import Candidates

EVIDENCE = ("dissimilar", "opposite", "labelled", "asymmetric")


def evidence(c: Candidates) -> np.ndarray:
    """The strongest ground of each candidate, as an index into `EVIDENCE`."""
    return np.where(c.denied, 2, c.contrast == Contrast.EXCLUDE).astype(np.int8)


def drops(c: Candidates) -> np.ndarray:
    v = c.vocabulary
    close = holds(v.close, v.vector_row[c.original], v.vector_row[c.replacement])
    return c.where(close, lambda near: evidence(near) == 0)
