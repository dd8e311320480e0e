"""The rule on what is not said of people."""

import numpy as np

from ..cells import COLOR, MATERIAL
from ..vocabulary.lexicon.words import Trait
from .candidates import Candidates
from .rule import rule


@rule("sensitive")
def sensitive(c: Candidates) -> np.ndarray:
    """The caption names a person's skin colour, race, creed or build: "white man", "black hand"."""
    cell = c.vocabulary.words.cell[c.caption["link"]]
    looks = (cell == COLOR) | (cell == MATERIAL)
    of_person = (looks | c.has("link", Trait.SENSITIVE)) & c.has("subject", Trait.MAYBE_PERSON)
    return of_person | looks & c.has("subject", Trait.SKIN) | c.either_noun_has(Trait.SENSITIVE)
