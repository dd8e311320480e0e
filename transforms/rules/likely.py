"""`likely`: the replacement is not labelled, but may well be true all the same."""

import numpy as np

from ..arrays import holds
from ..cells import COLOR, MATERIAL, SPATIAL
from ..scenes.cooccurrence import EVERYWHERE, Cooccurrence
from ..scenes.slots import Place
from ..vocabulary.lexicon.words import Trait
from .candidates import Candidates


def bars(c: Candidates) -> np.ndarray:
    """What annotators skip, and things of which two rival words are often both true."""
    cell = c["cell"]
    several = (c["crowded"] | c.noun_has("subject", Trait.SEVERAL)) & (cell != MATERIAL)
    mixed = ((cell == COLOR) & c.noun_has("subject", Trait.MULTICOLORED)) | (
        (cell == MATERIAL) & c.noun_has("subject", Trait.COMPOSITE)
    )
    # A wheel on a car is also under it, and grass behind a cow is also in front of it.
    loose = Trait.PART | Trait.WORN | Trait.SURROUNDING
    attached = (cell == SPATIAL) & (c.noun_has("subject", loose) | c.noun_has("object", loose))
    attached |= (cell == SPATIAL) & c.noun_has("subject", Trait.WEARABLE) & c.noun_has("object", Trait.PERSON)
    # What someone holds or works on is not background.
    handled = (c["place"] == Place.OBJECT) & c.noun_has("link", Trait.HANDLING)
    v = c.vocabulary
    skipped = v.has(c.replacement, Trait.WORN | Trait.PART) | (v.has(c.replacement, Trait.SCENERY) & ~handled)
    return skipped | attached | ((c["place"] == Place.ATTRIBUTE) & (several | mixed))


def bars_by_cooccurrence(c: Candidates) -> np.ndarray:
    """A noun that is often found with the noun that stays. A person says little of the scene."""
    v = c.vocabulary
    nearby = holds(
        c.cooccurrences.of_nouns[Cooccurrence.NEARBY], v.concept[c.anchor], v.general_concept(c.replacement)
    )
    return nearby & c.is_noun & ~v.has(c.anchor, Trait.PERSON)


def drops(c: Candidates) -> np.ndarray:
    """A word that often holds beside the original."""
    return c.where(c.is_noun, _noun_goes_along) | c.where(~c.is_noun, _link_goes_along)


def drops_by_photo(c: Candidates) -> np.ndarray:
    """A part of something pictured, or what mostly comes with it."""
    return c.where(c.is_noun, _implied)


def _implied(c: Candidates) -> np.ndarray:
    v, expected = c.vocabulary, c.cooccurrences.of_nouns[Cooccurrence.EXPECTED]
    general, concept = v.general_concept(c.replacement), v.concept[c.replacement]
    return c.any_in(
        c.slots.context,
        lambda held, at: holds(v.has_part, held, concept[at]) | holds(expected, held, general[at]),
    )


def _noun_goes_along(c: Candidates) -> np.ndarray:
    v = c.vocabulary
    return holds(
        c.cooccurrences.of_nouns[Cooccurrence.TOGETHER],
        v.general_concept(c.original),
        v.general_concept(c.replacement),
    )


def _link_goes_along(c: Candidates) -> np.ndarray:
    """The rate on this noun; where that is too rare to count, the rate on all nouns."""
    cooccurrences, scope = c.cooccurrences, c.vocabulary.general_concept(c.anchor)
    here = cooccurrences.hold(Cooccurrence.OFTEN, scope, c.original, c.replacement)
    everywhere = cooccurrences.hold(Cooccurrence.OFTEN, EVERYWHERE, c.original, c.replacement)
    return (here | (everywhere & ~cooccurrences.hold(Cooccurrence.COUNTED, scope, c.original))) & ~c.denied
