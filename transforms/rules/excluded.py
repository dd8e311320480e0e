"""Rules for what the builder listed with `--exclude`."""

import numpy as np

from .candidates import Candidates
from .rule import rule


@rule("excluded")
def excluded_word(c: Candidates) -> np.ndarray:
    """`--exclude` lists a word of the caption, such as "zebra"."""
    return np.logical_or.reduce([c.vocabulary.words.banned.take(words) for words in c.caption.values()])


@rule("excluded")
def excluded_pair(c: Candidates) -> np.ndarray:
    """`--exclude` lists the two words as a pair, such as "red/green"."""
    return c.vocabulary.are_banned_together(c.original, c.replacement)
