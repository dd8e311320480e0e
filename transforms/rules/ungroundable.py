"""`ungroundable`: a slot that a picture cannot show, or a caption that a reader cannot parse.

Labels that cannot be read at all (pronouns, typing errors) never become slots, and count here too.
"""

import numpy as np

from ..cells import COLOR, DOING, MATERIAL, SPATIAL
from ..scenes.slots import Place
from ..vocabulary.lexicon.words import Trait
from .candidates import Candidates


def bars(c: Candidates) -> np.ndarray:
    return c.vocabulary.has(c.replacement, Trait.UNSEEN) | _vague(c) | _strained(c) | _backwards(c)


def _vague(c: Candidates) -> np.ndarray:
    v, (subject, link, target) = c.vocabulary, c.caption
    _, of, with_, _ = v.landmarks
    # "Tail of a horse" reads well; "shirt of a man", "man for a kite" and "ear of a head" do not.
    part_of = (
        (link == of) & (c["place"] == Place.OBJECT) & v.has(subject, Trait.PART) & ~v.has(target, Trait.PART)
    )
    no_place = (v.cell[link] == SPATIAL) & v.has(link, Trait.UNSEEN) & ~part_of & (link != with_)
    # In "man behind a man", nothing tells the reader which is meant.
    same_name = v.general_concept(subject) == v.general_concept(target)
    return no_place | (same_name & (c.is_noun | (c["cell"] == SPATIAL)))


def _strained(c: Candidates) -> np.ndarray:
    v, (subject, link, target) = c.vocabulary, c.caption
    of_person = v.has(target, Trait.PERSON)
    wraps = v.has(target, Trait.WEARABLE | Trait.WORN | Trait.MOUNT | Trait.SCENERY)
    faults = (
        v.has(subject, Trait.PERSON) & v.has(link, Trait.DRESSING) & ~wraps,  # "man in a phone"
        # "Pouting at a car seat" reads as if the place were the target.
        v.has(link, Trait.AIMED)
        & ~c.is_noun
        & ~of_person
        & (~v.has(target, Trait.SCENERY) | (v.place[target] > 0)),
        v.spelled_like[link] == v.concept[subject],  # "glass glass"
        v.has(link, Trait.BULK) & v.has(subject, Trait.SURROUNDING),  # "small snow", "full sky"
        np.isin(v.cell[link], (COLOR, MATERIAL)) & v.has(subject, Trait.QUALIFIED),  # "white white rice"
        (v.cell[link] == DOING)
        & ~v.has(subject, Trait.PERSON | Trait.ANIMAL | Trait.MOUNT),  # "sitting vase"
        v.has(subject, Trait.ADVERBIAL),  # "outdoors near a tree"
        v.has(link, Trait.ADVERBIAL) != v.has(target, Trait.ADVERBIAL),  # "man in outdoors"
        v.has(link, Trait.INSTRUMENTAL) & v.has(target, Trait.PART) & ~c.is_noun,  # "weeding with a hand"
        v.has(link, Trait.PARTICULAR) & (target != c.anchor) & ~of_person & ~c.is_noun,  # "walking a vehicle"
        (c["place"] == Place.PART_STATE) & of_person,  # "hand cutting a person"
    )
    return np.logical_or.reduce(faults)


def _backwards(c: Candidates) -> np.ndarray:
    """Labels put a "person on a hat" for the reverse, and "on a sign" for a picture of one."""
    v, (subject, link, target) = c.vocabulary, c.caption
    unfit = np.where(c["cell"] == SPATIAL, ~v.has(target, Trait.MOUNT), v.has(target, Trait.WEARABLE))
    return v.has(subject, Trait.PERSON) & v.has(link, Trait.UPON) & unfit
