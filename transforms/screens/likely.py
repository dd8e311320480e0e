"""`likely`: the replacement is not labelled, but may well be true all the same."""

import numpy as np

from ..arrays import holds
from ..cells import COLOR, MATERIAL, SPATIAL
from ..habits import EVERYWHERE, Habit
from ..lexicon.words import Trait
from ..slots import Place
from .candidates import Candidates


def bars(c: Candidates) -> np.ndarray:
    """What annotators skip, and things of which two rival words are often both true."""
    cell = c["cell"]
    several = (c["crowded"] | c.noun_has("subject", Trait.SEVERAL)) & (cell != MATERIAL)
    mixed = ((cell == COLOR) & c.noun_has("subject", Trait.MULTICOLORED)) | (
        (cell == MATERIAL) & c.noun_has("subject", Trait.COMPOSITE)
    )
    # A wheel on a car is also under it, and grass behind a cow is also in front of it.
    attached = (cell == SPATIAL) & (
        c.noun_has("subject", Trait.PART | Trait.WORN | Trait.SURROUNDING)
        | c.noun_has("object", Trait.SURROUNDING | Trait.WORN)
    )
    # What someone holds or works on is not background.
    handled = (c["place"] == Place.OBJECT) & c.noun_has("link", Trait.HANDLING)
    v = c.vocabulary
    skipped = v.has(c.replacement, Trait.WORN | Trait.PART) | (v.has(c.replacement, Trait.SCENERY) & ~handled)
    return skipped | attached | ((c["place"] == Place.ATTRIBUTE) & (several | mixed))


def drops(c: Candidates) -> np.ndarray:
    return c.where(c.is_noun, _noun_goes_along) | c.where(~c.is_noun, _link_goes_along)


def _noun_goes_along(c: Candidates) -> np.ndarray:
    v, habits = c.vocabulary, c.habits.of_nouns
    replacement, concept = v.general_concept(c.replacement), v.concept[c.replacement]
    often = holds(habits[Habit.OFTEN], v.general_concept(c.original), replacement)
    # That a person is there says little of the scene.
    nearby = holds(habits[Habit.NEARBY], v.concept[c.anchor], replacement) & ~v.has(c.anchor, Trait.PERSON)

    def implies(held: np.ndarray, at: np.ndarray) -> np.ndarray:
        return holds(v.has_part, held, concept[at]) | holds(habits[Habit.EXPECTED], held, replacement[at])

    return often | nearby | c.any_in(c.slots.context, implies)


def _link_goes_along(c: Candidates) -> np.ndarray:
    """The rate on this noun; where that is too rare to count, the rate on all nouns."""
    habits, scope = c.habits, c.vocabulary.general_concept(c.anchor)
    here = habits.hold(Habit.OFTEN, scope, c.original, c.replacement)
    everywhere = habits.hold(Habit.OFTEN, EVERYWHERE, c.original, c.replacement)
    return (here | (everywhere & ~habits.hold(Habit.COUNTED, scope, c.original))) & ~c.denied
