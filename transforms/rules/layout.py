"""Rules on where things are."""

import numpy as np

from ..cells import SPATIAL
from ..scenes.geometry import TwoBoxes
from ..vocabulary.lexicon.words import Trait
from .candidates import Candidates
from .rule import rule


def _boxes(c: Candidates) -> TwoBoxes:
    edges = c.scenes.things.edges
    return TwoBoxes(edges.take(c["subject_thing"], 0), edges.take(c["object_thing"], 0))


@rule("contradicted")
def against_the_boxes(c: Candidates) -> np.ndarray:
    """The boxes don't lie as the preposition says: a "clock above a shelf" whose box is the lower one."""
    v = c.vocabulary
    stated = (v.words.cell[c["link"]] == SPATIAL) & ~c.of_either_thing(~c.scenes.things.boxed)
    return stated & ~_boxes(c).allow(v.words.layout[c["link"]])


@rule("likely")
def all_around(c: Candidates) -> np.ndarray:
    """A thing lies on several sides of the other: the wheel on a car is under it too, grass is before a cow
    and behind it, and a room has walls to the left and to the right."""
    things = c.scenes.things
    worn = c.has("subject", Trait.WEARABLE) & c.has("object", Trait.PERSON)
    attached = c.either_noun_has(Trait.PART | Trait.WORN | Trait.SURROUNDING)
    scenery = c.vocabulary.has(things.word, Trait.SCENERY)
    background = c.slots.is_left_right[c.index] & c.of_either_thing(scenery)
    unlisted = c.of_either_thing(~c.scenes.all_listed)
    return (c["cell"] == SPATIAL) & (worn | (attached | background) & unlisted)
