"""Rules on a replacement that some source labels in the photo."""

import numpy as np

from ..relations import Relation, holds
from ..vocabulary.lexicon.scales import Contrast, Stance
from .candidates import Candidates
from .rule import rule


@rule("present")
def pictured(c: Candidates) -> np.ndarray:
    """The photo's labels hold the false noun, itself or by a related or near word: "dog" beside a puppy."""
    v = c.vocabulary

    def in_photo(nouns: Candidates, relation: Relation) -> np.ndarray:
        concept = v.words.concept[nouns.replacement]
        return nouns.any_in(c.slots.pictured, lambda held, at: holds(relation, concept[at], held))

    guessed = c.where(c.guessed, lambda nouns: in_photo(nouns, v.relations.alike))
    return guessed | c.where(c.listed, lambda nouns: in_photo(nouns, v.relations.confused))


@rule("present")
def part_of_a_thing(c: Candidates) -> np.ndarray:
    """The false noun is a part of something pictured, which no source labels apart: a laptop's "keyboard"."""
    v = c.vocabulary
    concept = v.words.concept[c.replacement]
    return c.any_in(c.slots.pictured, lambda held, at: holds(v.relations.has_part, held, concept[at]))


@rule("present")
def said_of_such_a_thing(c: Candidates) -> np.ndarray:
    """The false word, or one like it, is said of such a thing in the photo: "blue car" beside a navy one."""
    v = c.vocabulary

    def may_mean(said: np.ndarray, at: np.ndarray) -> np.ndarray:
        replacement, stance = c.replacement[at], c.stance[at]
        # A person's verbs count against the states of their hands and feet.
        of_person = v.contrast(Stance.PERSON, said, replacement) * (stance == Stance.BODY_PART)
        contrast = np.maximum(v.contrast(stance, said, replacement), of_person)
        kin = v.stand_in(v.relations.related, said, replacement) & (contrast != Contrast.EXCLUDE)
        return ((contrast >= Contrast.BLEND) | kin) & (said != c.original[at])

    return c.any_in(c.slots.said, may_mean)
