"""`ungroundable`: a slot that a picture cannot show, or a caption that a reader cannot parse.

Labels that cannot be read at all (pronouns, typing errors) never become slots, and count here too.
"""

import numpy as np

from ..cells import SPATIAL
from ..lexicon.words import Trait
from ..slots import Place
from .candidates import Candidates


def bars(c: Candidates) -> np.ndarray:
    v, (subject, link, target) = c.vocabulary, c.caption
    _, of, with_, _ = v.landmarks
    # "Tail of a horse" reads well; "shirt of a man", "man for a kite" and "ear of a head" do not.
    part_of = (
        (link == of) & (c["place"] == Place.OBJECT) & v.has(subject, Trait.PART) & ~v.has(target, Trait.PART)
    )
    vague_link = (v.cell[link] == SPATIAL) & v.has(link, Trait.UNSEEN) & ~part_of & (link != with_)
    # Nothing tells the reader which of the two is meant.
    same_name = (v.general_concept(subject) == v.general_concept(target)) & (
        c.is_noun | (c["cell"] == SPATIAL)
    )
    said_twice = v.spelled_like[link] == v.concept[subject]  # "glass glass"
    misplaced = v.has(subject, Trait.ADVERBIAL) | (
        v.has(link, Trait.ADVERBIAL) != v.has(target, Trait.ADVERBIAL)
    )
    # "Weeding with a hand", "hand cutting a person".
    strained = (v.has(link, Trait.INSTRUMENTAL) & v.has(target, Trait.PART) & ~c.is_noun) | (
        (c["place"] == Place.PART_STATE) & v.has(target, Trait.PERSON)
    )
    strained |= (
        v.has(link, Trait.PARTICULAR) & ~c.is_noun & (target != c.anchor) & ~v.has(target, Trait.PERSON)
    )
    # Labels put a "person on a sign" or "on a wall" when they mean a picture of one.
    strained |= (
        (c["cell"] == SPATIAL)
        & v.has(subject, Trait.PERSON)
        & v.has(link, Trait.UPON)
        & ~v.has(target, Trait.MOUNT)
    )
    return strained | v.has(c.replacement, Trait.UNSEEN) | vague_link | same_name | said_twice | misplaced
