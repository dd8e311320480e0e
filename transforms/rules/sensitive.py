"""`sensitive`: skin colour, race, creed and build, said of a person."""

import numpy as np

from ..cells import COLOR, MATERIAL
from ..vocabulary.lexicon.words import Trait
from .candidates import Candidates


def bars(c: Candidates) -> np.ndarray:
    v, (subject, link, target) = c.vocabulary, c.caption
    looks = np.isin(v.cell[link], (COLOR, MATERIAL))
    of_person = (looks | v.has(link, Trait.SENSITIVE)) & v.has(subject, Trait.MAYBE_PERSON)
    of_skin = looks & v.has(subject, Trait.SKIN)
    return of_person | of_skin | v.has(subject, Trait.SENSITIVE) | v.has(target, Trait.SENSITIVE)
