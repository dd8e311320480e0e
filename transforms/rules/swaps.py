"""Rules on swaps, beside those that their attributes and relations have passed."""

import numpy as np

from ..cells import ACTION
from ..scenes.extraction import said_of
from ..vocabulary.lexicon.scales import Contrast
from ..vocabulary.lexicon.words import Trait
from .candidates import Candidates
from .rule import rule


@rule("related")
def alike_things(c: Candidates) -> np.ndarray:
    """The two things may go by one name: "pink couch and black sofa", "man behind a boy"."""
    other = c["object"] if c.twin is None else c.slots["subject"][c.twin]
    return c.vocabulary.stand_in(c.vocabulary.relations.same, c["subject"], other)


@rule("compatible")
def not_opposites(c: Candidates) -> np.ndarray:
    """No scale sets the two attributes apart: "gray car and silver pole"."""
    return c.contrast != Contrast.EXCLUDE


@rule("excluded")
def excluded_nouns(c: Candidates) -> np.ndarray:
    """`--exclude` lists the two nouns as a pair, such as "cup/book"."""
    return c.vocabulary.are_banned_together(c["subject"], c["object"])


@rule("compatible")
def goes_both_ways(c: Candidates) -> np.ndarray:
    """The relation holds the other way round too: "woman hugging a bear"."""
    return ~c.has("link", Trait.ONE_WAY)


@rule("present")
def reverse_is_said(c: Candidates) -> np.ndarray:
    """The photo's labels say something like the reverse: "dog chasing a cat" beside "cat chasing a dog"."""
    reverse = said_of(c.slots, c.slots["object_thing"], c.slots["subject_thing"])
    return c.any_in(
        reverse, lambda said, at: ~c.vocabulary.exclude_each_other(c.stance[at], said, c.original[at])
    )


@rule("ungroundable")
def cannot_change_places(c: Candidates) -> np.ndarray:
    """A noun is too general, or is a part, a garment or several things: "man holding a hand"."""
    return c.either_noun_has(Trait.UNSEEN | Trait.PART | Trait.WORN | Trait.SEVERAL)


@rule("likely")
def maybe_backwards(c: Candidates) -> np.ndarray:
    """Annotators write "dog on bandana" and "horse holding man" when they mean the reverse."""
    large = c.has("subject", Trait.MOUNT | Trait.ANIMAL | Trait.PERSON | Trait.SCENERY)
    unsupported = (large | c.has("object", Trait.SCENERY)) & ~c.has("object", Trait.MOUNT)
    layered = c.has("subject", Trait.FOOD) & c.has("object", Trait.FOOD)  # cheese on bread, bread on cheese
    on_person = c.has("object", Trait.PERSON) & ~c.has("subject", Trait.PERSON) & (c["cell"] == ACTION)
    return c.has("link", Trait.UPON) & (unsupported | layered) | on_person & ~c.has("link", Trait.OF_ANIMALS)
