"""`repeat`: a body-part pair that says only what a whole-person row would."""

import numpy as np

from ..scenes.slots import Place
from ..vocabulary.lexicon.scales import Contrast, Stance
from .candidates import Candidates


def drops(c: Candidates) -> np.ndarray:
    return c.where(c["place"] == Place.PART_STATE, _holds_of_the_person)


def _holds_of_the_person(c: Candidates) -> np.ndarray:
    meaning = c.vocabulary.meaning
    contrast = c.vocabulary.contrast[Stance.PERSON, meaning[c.original], meaning[c.replacement]]
    return c["echo"] & (contrast == Contrast.EXCLUDE)
