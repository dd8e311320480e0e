"""Rules on sizes and states that a picture does not settle."""

import numpy as np

from ..cells import SIZE, STATE
from ..vocabulary.lexicon.words import Trait
from .candidates import Candidates
from .rule import rule

_LARGE, _SMALL = 0.05, 0.25  # shares of the picture: the least of a large thing, and the most of a small one


@rule("ungroundable")
def opinion(c: Candidates) -> np.ndarray:
    """Readers of one picture choose different words: "hazy sky", "calm water", "old truck", "dusty floor"."""
    of_the_living = c.has("subject", Trait.PERSON | Trait.ANIMAL) & c.has("link", Trait.AGE)
    on_opinion_scale = (c.has("link", Trait.OPINION | Trait.AGE) & ~of_the_living) | c.has(
        "subject", Trait.SURROUNDING
    )
    return (c["cell"] == STATE) & on_opinion_scale & ~c.has("link", Trait.OWN)


@rule("ungroundable")
def no_usual_size(c: Candidates) -> np.ndarray:
    """The noun has no usual size to compare with: "large wall", "tall tree", "small ear", "little boy"."""
    of_a_part = c.has("subject", Trait.PART | Trait.WORN) & ~c.has("link", Trait.LENGTH)
    unmeasured = c.has("subject", Trait.SCENERY | Trait.SURROUNDING | Trait.PERSON)
    return (c["cell"] == SIZE) & (unmeasured | of_a_part) & ~c.has("link", Trait.OWN)


@rule("ungroundable")
def size_against_the_box(c: Candidates) -> np.ndarray:
    """The picture gives the other impression: a "large dog" in under 5% of it, a "small dog" in over 25%."""
    share = c.scenes.things.share[c["subject_thing"]]
    return ~c.has("link", Trait.LENGTH) & (
        c.has("link", Trait.LARGE) & (share < _LARGE) | c.has("link", Trait.SMALL) & (share > _SMALL)
    )


@rule("ungroundable")
def smaller_than_its_twin(c: Candidates) -> np.ndarray:
    """Of two twins, the "large apple" has the smaller box."""
    if c.twin is None:
        return np.zeros(len(c), bool)
    v = c.vocabulary
    return (
        (c["cell"] == SIZE)
        & v.has(c.original, Trait.LARGE)
        & ~v.has(c.original, Trait.LENGTH)
        & (c["share"] < c.slots["share"][c.twin])
    )
