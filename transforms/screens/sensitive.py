"""`sensitive`: skin colour, race, creed and build, said of a person."""

import numpy as np

from ..cells import COLOR, MATERIAL
from ..lexicon.words import Trait
from ..slots import Place
from .candidates import Candidates


def bars(c: Candidates) -> np.ndarray:
    named = c.noun_has("subject", Trait.SENSITIVE) | c.noun_has("object", Trait.SENSITIVE)
    touchy = c.vocabulary.has(c.replacement, Trait.SENSITIVE)
    looks = np.isin(c["cell"], (COLOR, MATERIAL))
    of_person = (looks | touchy) & c.noun_has("subject", Trait.MAYBE_PERSON)
    of_skin = looks & c.noun_has("subject", Trait.SKIN)
    return named | np.where(c["place"] == Place.ATTRIBUTE, of_person | of_skin, touchy)
