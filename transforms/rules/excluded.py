"""`excluded`: the words and pairs that the builder listed."""

import numpy as np

from ..arrays import contains
from ..vocabulary.table import Vocabulary, pair_keys
from .candidates import Candidates


def bars(c: Candidates) -> np.ndarray:
    return c.vocabulary.banned[np.stack(c.caption)].any(0)


def drops(c: Candidates) -> np.ndarray:
    return banned_pair(c.vocabulary, c.original, c.replacement)


def banned_pair(vocabulary: Vocabulary, first: np.ndarray, second: np.ndarray) -> np.ndarray:
    if not len(vocabulary.banned_pairs):
        return np.zeros(len(first), bool)
    return contains(vocabulary.banned_pairs, pair_keys(first, second))
