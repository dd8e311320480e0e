"""Rules on a replacement that is not labelled, but may well be true all the same.

Those on nouns are guesses, and so don't apply where a source lists every instance of the noun.
"""

import numpy as np

from ..cells import COLOR, MATERIAL
from ..relations import holds
from ..scenes.cooccurrence import EVERYWHERE, Cooccurrence
from ..slot_kinds import OBJECT, THING
from ..vocabulary.lexicon.words import Trait
from ..vocabulary.table import NO_WORD
from .candidates import Candidates
from .rule import rule

_SELDOM, _MANY_PHOTOS = 3, 100


@rule("likely")
def passed_over(c: Candidates) -> np.ndarray:
    """Annotators pass over parts, everyday clothes, background, clutter and bystanders, so "shoe", "tree",
    "box" or "person" may be there unlabelled."""
    v = c.vocabulary
    # What someone holds or works on is not background.
    handled = c.are(OBJECT) & c.has("link", Trait.HANDLING)
    skipped = v.has(c.replacement, Trait.WORN | Trait.PART) | v.has(c.replacement, Trait.SCENERY) & ~handled
    skipped |= c.are(THING) & v.has(c.replacement, Trait.PERSON | Trait.NONDESCRIPT)
    return c.where(skipped, lambda nouns: nouns.guessed)


@rule("likely")
def outside_the_lists(c: Candidates) -> np.ndarray:
    """The source labels only the classes that it lists for the photo, so any other noun may be there: a
    "lamp" that LVIS did not check."""
    return c["closed"] & c.guessed


@rule("likely")
def mixed(c: Candidates) -> np.ndarray:
    """Such a thing is mostly of several colours or materials: "blue sky", "metal bus"."""
    colours = (c["cell"] == COLOR) & c.has("subject", Trait.MULTICOLORED)
    return colours | (c["cell"] == MATERIAL) & c.has("subject", Trait.COMPOSITE)


@rule("likely")
def seldom_named(c: Candidates) -> np.ndarray:
    """Of 100 or more photos, fewer than three have this free-text noun, so annotators mostly pass over it or
    call it something else: "a picture containing a power line"."""
    contents = c.slots.contents
    seldom = (contents.photos_holding[c.vocabulary.general(c.replacement)] < _SELDOM) & (
        len(contents) >= _MANY_PHOTOS
    )
    free_text = ~c.vocabulary.has(c.replacement, Trait.TRUSTED)
    return c.where(c.are(THING) & seldom & free_text, lambda nouns: nouns.guessed)


@rule("likely")
def often_nearby(c: Candidates) -> np.ndarray:
    """The false noun is in over 5% of the photos of the noun that stays: "fork near a plate"."""
    v = c.vocabulary
    nearby = holds(
        c.cooccurrences.of_nouns[Cooccurrence.NEARBY], v.general(c.anchor), v.general(c.replacement)
    )
    # A person says little of the scene.
    return c.where(
        nearby & (c.anchor != NO_WORD) & ~v.has(c.anchor, Trait.PERSON), lambda nouns: nouns.guessed
    )


@rule("likely")
def noun_goes_along(c: Candidates) -> np.ndarray:
    """The false noun is in over 5% of the photos of the true one: fork/napkin."""
    v = c.vocabulary
    return c.guessed & holds(
        c.cooccurrences.of_nouns[Cooccurrence.TOGETHER], v.general(c.original), v.general(c.replacement)
    )


@rule("likely")
def implied(c: Candidates) -> np.ndarray:
    """The false noun is in 30% of the photos of something pictured: "mouse" beside a monitor."""
    v, expected = c.vocabulary, c.cooccurrences.of_nouns[Cooccurrence.EXPECTED]

    def by_the_photo(nouns: Candidates) -> np.ndarray:
        general = v.general(nouns.replacement)
        return nouns.any_in(
            c.slots.pictured, lambda held, at: holds(expected, v.concepts.general[held], general[at])
        )

    return c.where(c.guessed, by_the_photo)


@rule("likely")
def link_goes_along(c: Candidates) -> np.ndarray:
    """The false word holds beside the true one in over 5% of a source's cases: riding/sitting on a horse."""

    def often(links: Candidates) -> np.ndarray:
        """The rate on this noun; where that is too rare to count, the rate on all nouns."""
        hold, scope = c.cooccurrences.hold, c.vocabulary.general(links.anchor)
        here = hold(Cooccurrence.OFTEN, scope, links.original, links.replacement)
        everywhere = hold(Cooccurrence.OFTEN, EVERYWHERE, links.original, links.replacement)
        return (here | everywhere & ~hold(Cooccurrence.COUNTED, scope, links.original)) & ~links.denied

    return c.where(~c.is_noun, often)
