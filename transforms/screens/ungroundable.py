"""`ungroundable`: a slot that a picture cannot show, or a caption that a reader cannot parse.

Labels that cannot be read at all (pronouns, typing errors) never become slots, and count here too.
"""

import numpy as np

from ..cells import SPATIAL
from ..lexicon.words import Trait
from ..slots import Place
from .candidates import Candidates


def bars(c: Candidates) -> np.ndarray:
    v, place, link = c.vocabulary, c["place"], c["link"]
    _, of, with_, _ = v.landmarks
    subject = np.where(place == Place.SUBJECT, c.replacement, c["subject"])
    target = np.where(place == Place.OBJECT, c.replacement, c["object"])
    # "Tail of a horse" reads well; "shirt of a man", "man for a kite" and "ear of an ear" do not.
    part_of = (link == of) & (place == Place.OBJECT) & v.has(subject, Trait.PART) & ~v.has(target, Trait.PART)
    vague_link = (v.cell[link] == SPATIAL) & v.has(link, Trait.UNSEEN) & ~part_of & (link != with_)
    # Nothing tells the reader which of the two is meant.
    same_name = (v.concept[subject] == v.concept[target]) & (c.is_noun | (c["cell"] == SPATIAL))
    said_twice = (place == Place.ATTRIBUTE) & (v.spelled_like[c.replacement] == v.concept[subject])
    return v.has(c.replacement, Trait.UNSEEN) | vague_link | same_name | said_twice
