"""Rules on whether a reader can single out the thing whose attribute or place is asked."""

from functools import partial

import numpy as np

from ..arrays import marked
from ..cells import SPATIAL
from ..scenes.cooccurrence import EVERYWHERE, Cooccurrence
from ..slot_kinds import ATTRIBUTE
from ..vocabulary.lexicon.scales import Contrast
from ..vocabulary.lexicon.words import Trait
from .candidates import Candidates
from .rule import rule

_DOMINANT = 0.2  # of the picture; beside such a thing, one that nobody labelled does not compete
_OWNER_SEEN = 0.02  # what a smaller person wears can hardly be made out
_PATCH, _PATCH_AMONG_MANY = 0.05, 0.15


@rule("likely")
def second_instance(c: Candidates) -> np.ndarray:
    """A second thing, under any related name or plural, could make the false caption true: "red car" beside
    a car of no known colour, or "cat on a table" beside a kitten."""
    placed = (c["cell"] == SPATIAL) & c.of_either_thing(c.scenes.instances.count > 1)
    return placed | c.where(c.are(ATTRIBUTE), _undescribed_namesake)


def _undescribed_namesake(c: Candidates) -> np.ndarray:
    """A namesake that has a word of the same scale is left to `said_of_such_a_thing`."""
    instances, thing = c.scenes.instances, c["subject_thing"]
    position, namesake = instances.namesakes(thing)
    pair, word = instances.attributes.take(namesake).flatten()
    at = position[pair]
    on_its_scale = c.vocabulary.contrast(c.stance[at], c.original[at], word) != Contrast.NONE
    described = marked(len(namesake), pair[on_its_scale]) & ~instances.many[namesake]
    return marked(len(c), position[~described]) | instances.many[instances.of_thing[thing]]


@rule("likely")
def second_owner(c: Candidates) -> np.ndarray:
    """More things could have such a part or garment than are labelled with one: "white shirt" in a crowd."""

    def outnumbered(c: Candidates) -> np.ndarray:
        instances, thing = c.scenes.instances, c["subject_thing"]
        owning = (Trait.PERSON, Trait.ANIMAL | Trait.VEHICLE)
        people, wholes = (
            instances.in_photo(traits, _OWNER_SEEN)[c.scenes.things.photo[thing]] for traits in owning
        )
        owners = np.where(c.has("subject", Trait.PART), np.maximum(people, wholes), people)
        return owners > instances.count[thing]

    return c.where(c.are(ATTRIBUTE) & c.has("subject", Trait.PART | Trait.WORN | Trait.WEARABLE), outnumbered)


@rule("likely")
def patch_of_background(c: Candidates) -> np.ndarray:
    """Annotators pass over background, so a piece under 5% of the picture, or 15% of a busy one, is seldom
    the only one: "green post"."""
    things = c.scenes.things
    small = (things.share < np.where(things.in_busy_view, _PATCH_AMONG_MANY, _PATCH))[c["subject_thing"]]
    return (
        c.are(ATTRIBUTE)
        & small
        & c.has("subject", Trait.SCENERY | Trait.UNSEEN)
        & ~c.scenes.all_listed[c["subject_thing"]]
        & ~c.has("link", Trait.OWN)
    )


@rule("likely")
def comes_in_numbers(c: Candidates) -> np.ndarray:
    """In the data, photos with this noun often have several, and no source says that this one has not:
    "open window", "man to the left of a tree"."""

    def may_have_fellows(asked: Candidates) -> np.ndarray:
        usual = partial(c.cooccurrences.hold, Cooccurrence.IN_NUMBERS, EVERYWHERE)
        ends = (
            usual(c.vocabulary.synonym(asked[end])) & ~asked[f"{end}_listed"] for end in ("subject", "object")
        )
        return np.logical_or(*ends)

    # Shirts come in numbers because people do, and `second_owner` has counted those.
    described = c.are(ATTRIBUTE) & ~c.has("subject", Trait.WORN)
    return c.where((described | (c["cell"] == SPATIAL)) & ~(c["share"] >= _DOMINANT), may_have_fellows)
