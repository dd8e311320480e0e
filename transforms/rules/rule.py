"""A rule: a name, a sentence, and a test that says which candidates to drop."""

from collections.abc import Callable
from dataclasses import dataclass
from inspect import cleandoc

import numpy as np

from .candidates import Candidates

Test = Callable[[Candidates], np.ndarray]


@dataclass(frozen=True)
class Reason:
    """Why something gave no row."""

    name: str
    drop: str  # the key of the manifest's `drops` under which it counts
    sentence: str


@dataclass(frozen=True)
class Rule(Reason):
    test: Test

    def __call__(self, candidates: Candidates) -> np.ndarray:
        return self.test(candidates)


def rule(drop: str) -> Callable[[Test], Rule]:
    """Make a rule of a function. Its name and its docstring, which gives an example, are shown to users."""
    return lambda test: Rule(test.__name__, drop, " ".join(cleandoc(test.__doc__ or "").split()), test)
