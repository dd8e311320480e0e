"""Rules on whether a reader can see the things that a caption names."""

import numpy as np

from ...schemas.facts import Fact, Mark
from ..arrays import marked
from ..cells import ACTION, COLOR, DOING, MATERIAL, NO_CELL, SPATIAL, STATE
from ..scenes.photos import NOTHING, Things
from ..slot_kinds import ATTRIBUTE, OBJECT, SUBJECT, THING
from ..vocabulary.lexicon.words import Trait
from .candidates import Candidates
from .rule import rule

# Shares of the picture that a thing must cover.
SEEN = 0.003
_ACTING = 0.01
_PLACED, _PLACED_UNLISTED = 0.015, 0.03
_JUDGED = 0.02  # for its colour, material, state or length
_AMONG_MANY, _AMONG_MANY_UNLISTED = 0.01, 0.015
_TOLD_APART = 0.05  # for a container or a piece of tableware to be named
_WHEN_CUT = 3  # times as much
_CLUTTER = 3  # larger things
_SLIVER = 0.15  # of the picture's side: the least that shows of a thing which the frame cuts
# The least that a reader can name, in the pixels of the size cells.
_LEAST_AREA, _LEAST_SIDE = 400, 12
_AT_THE_FRAME = 0.005


@rule("no_box")
def no_box(c: Candidates) -> np.ndarray:
    """A thing has no usable box: an object row's noun, or one whose box lies outside the picture."""
    things, photos = c.scenes.things, c.scenes.photos
    # In SWiG a role without a box can't be seen, but a place never has one. A user may leave any out.
    others_boxed = marked(len(photos.views), things.view[things.boxed]) & ~photos.by_source(
        lambda source: source.trusted_names
    )
    hidden = (
        ~things.boxed & others_boxed[things.view] & ~marked(len(things), photos.links.of(Fact.SETTING).object)
    )
    return c.of_either_thing(things.marked(Mark.BOX_LOST) | hidden) | c.is_noun & (c["cell"] == NO_CELL)


@rule("ungroundable")
def hard_to_make_out(c: Candidates) -> np.ndarray:
    """The source marks the thing as difficult, or the noun's largest box is that of a crowd."""
    unclear = c.scenes.things.marked(Mark.DIFFICULT | Mark.CROWD)
    return (
        c.where(c.is_noun, lambda nouns: unclear[nouns["asked_thing"]])
        | c.of_either_thing(unclear) & ~c.is_noun
    )


@rule("ungroundable")
def too_small_to_name(c: Candidates) -> np.ndarray:
    """An object row's thing is under 400 pixels or 12 across: a cup that is a speck on a far table."""
    things = c.scenes.things
    width, height = things.box[:, 2:].T * c.scenes.photos.scale[things.view]
    speck = (width * height < _LEAST_AREA) | (np.minimum(width, height) < _LEAST_SIDE)
    return c.where(c.is_noun, lambda nouns: speck[nouns["asked_thing"]])


@rule("ungroundable")
def inconspicuous(c: Candidates) -> np.ndarray:
    """Nothing in the caption says where to look, and in a photo of over five things this one covers under
    1%, or 1.5% if its name is free text: "a picture containing a remote" of a busy living room."""
    things = c.scenes.things
    lost = things.in_busy_view & (
        things.share < np.where(c.scenes.all_listed, _AMONG_MANY, _AMONG_MANY_UNLISTED)
    )
    return c.are(THING) & lost[c["subject_thing"]]


@rule("ungroundable")
def incidental(c: Candidates) -> np.ndarray:
    """Too little shows for a reader to be sure of the name: a cup or a bag in under 5% of the picture, among
    three larger things; or, beside any larger thing, the edge of a toilet at the frame."""

    def outshone(c: Candidates) -> np.ndarray:
        things, thing = c.scenes.things, c["subject_thing"]
        nondescript, share = c.has("subject", Trait.NONDESCRIPT), things.share[thing]
        least, larger = np.where(nondescript, _TOLD_APART, _AMONG_MANY), things.count_larger(thing)
        cut = _at_the_frame(things.edges[thing]).any(1) & (share < _WHEN_CUT * least)
        return cut & (larger > 0) | nondescript & (share < least) & (larger >= _CLUTTER)

    return c.where(c.are(THING, ATTRIBUTE), outshone)


@rule("ungroundable")
def backdrop(c: Candidates) -> np.ndarray:
    """The thing is a surface that shows only around what lies on it, so it has no clear name or side: COCO's
    "dining table" is any counter."""
    v, word = c.vocabulary, c.scenes.things.word
    surface = v.has(word, Trait.SCENERY) & v.has(word, Trait.MOUNT)
    return (c.are(THING) | c.slots.is_left_right[c.index]) & c.of_either_thing(surface)


@rule("ungroundable")
def too_small_to_see(c: Candidates) -> np.ndarray:
    """A thing covers under 0.3% of the picture, or 1% where what it does is asked: a far-off "man holding a
    phone"."""
    share = c.scenes.things.share
    acts = (c["cell"] == DOING) | (c["cell"] == ACTION)
    small_subject = share[c["subject_thing"]] < np.where(acts, _ACTING, SEEN)
    small_object = (share[c["object_thing"]] < SEEN) & (c["object_thing"] != NOTHING)
    # An object row's own noun may be small: that is its cell.
    return small_subject & ~c.are(THING, SUBJECT) | small_object & ~c.are(OBJECT)


@rule("ungroundable")
def too_small_to_judge(c: Candidates) -> np.ndarray:
    """A colour, material, state or length is asked of a thing that covers under 2% of the picture: a far
    "wooden post"."""
    asked = (
        (c["cell"] == COLOR) | (c["cell"] == MATERIAL) | (c["cell"] == STATE) | c.has("link", Trait.LENGTH)
    )
    return asked & ~c.has("link", Trait.OWN) & c.of_either_thing(c.scenes.things.share < _JUDGED)


@rule("ungroundable")
def too_small_to_place(c: Candidates) -> np.ndarray:
    """A thing whose place is asked covers under 1.5% of the picture, or 3% where there may be
    others like it: "handbag to the left of a book" across a square."""
    least = np.where(c.scenes.all_listed, _PLACED, _PLACED_UNLISTED)
    return (c["cell"] == SPATIAL) & c.of_either_thing(c.scenes.things.share < least)


@rule("ungroundable")
def mostly_out_of_frame(c: Candidates) -> np.ndarray:
    """The frame leaves only a sliver of a thing whose place is asked: the "refrigerator" that
    is an edge of its door."""
    return (c["cell"] == SPATIAL) & c.of_either_thing(_slivers(c.scenes.things))


def _at_the_frame(edges: np.ndarray) -> np.ndarray:
    """By thing and axis."""
    low, high = np.hsplit(edges, 2)
    return (low < _AT_THE_FRAME) | (high > 1 - _AT_THE_FRAME)


def _slivers(things: Things) -> np.ndarray:
    return (_at_the_frame(things.edges) & (things.box[:, 2:] < _SLIVER * things.frame)).any(1)
