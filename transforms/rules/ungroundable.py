"""Rules on captions that a picture cannot deny, or that a reader cannot parse."""

import numpy as np

from ..cells import COLOR, DOING, MATERIAL, SPATIAL
from ..slot_kinds import PART_STATE
from ..vocabulary.lexicon.words import Trait
from ..vocabulary.table import NO_WORD
from .candidates import Candidates
from .rule import rule


@rule("ungroundable")
def too_general(c: Candidates) -> np.ndarray:
    """The word is true of too much, or a still picture can't show it: "animal", "looking at", "has". A rare
    compound counts too, unless it is a listed class."""
    v = c.vocabulary
    return c.where(
        v.has(c.replacement, Trait.UNSEEN),
        lambda unseen: ~unseen.listed | (v.words.vector_row[unseen.replacement] < 0),
    )


@rule("ungroundable")
def names_no_place(c: Candidates) -> np.ndarray:
    """The preposition between the nouns says nothing that a picture shows: "shirt of a man"."""
    return (c.vocabulary.words.cell[c.caption["link"]] == SPATIAL) & c.has("link", Trait.UNSEEN)


@rule("ungroundable")
def one_name_twice(c: Candidates) -> np.ndarray:
    """Nothing tells the reader which is meant: "man behind a person"."""
    general = c.vocabulary.general
    same = (general(c.caption["subject"]) == general(c.caption["object"])) & (c["object"] != NO_WORD)
    return same & (c.is_noun | (c["cell"] == SPATIAL) | (c.caption["subject"] == c.caption["object"]))


@rule("ungroundable")
def part_as_a_landmark(c: Candidates) -> np.ndarray:
    """The caption places a part, or by one, as if it stood alone: "hair behind a statue"."""
    placing = c.is_noun & (c.vocabulary.words.cell[c.caption["link"]] == SPATIAL)
    return placing & c.vocabulary.has(c.anchor, Trait.PART) & ~c.has("link", Trait.UPON | Trait.DRESSING)


@rule("ungroundable")
def said_twice(c: Candidates) -> np.ndarray:
    """The attribute is in the name already: "glass glass", "white white rice"."""
    words, link = c.vocabulary.words, c.caption["link"]
    looks = (words.cell[link] == COLOR) | (words.cell[link] == MATERIAL)
    return (words.spelled_like.take(link) == words.concept.take(c.caption["subject"])) | looks & c.has(
        "subject", Trait.QUALIFIED
    )


@rule("ungroundable")
def lifeless_doer(c: Candidates) -> np.ndarray:
    """An action is said of what can't act: "sitting vase"."""
    return (
        (c["cell"] == DOING)
        & ~c.has("subject", Trait.PERSON | Trait.ANIMAL | Trait.MOUNT)
        & ~c.has("link", Trait.OWN)
    )


@rule("ungroundable")
def worn_or_aimed_at(c: Candidates) -> np.ndarray:
    """The caption reads as if a thing were worn, or a place aimed at: "man in a phone", "pouting at
    a car seat"."""
    wraps = c.has("object", Trait.WEARABLE | Trait.WORN | Trait.MOUNT | Trait.SCENERY)
    worn = c.has("subject", Trait.PERSON) & c.has("link", Trait.DRESSING) & ~wraps
    at_a_place = c.has("object", Trait.SCENERY) & (
        c.vocabulary.words.place_preposition[c.caption["object"]] == 0
    )
    return worn | c.has("link", Trait.AIMED) & ~c.is_noun & ~c.has("object", Trait.PERSON) & ~at_a_place


@rule("ungroundable")
def adverb_as_a_noun(c: Candidates) -> np.ndarray:
    """A place that needs no preposition stands where a thing should: "man in outdoors"."""
    return c.has("subject", Trait.ADVERBIAL) | (
        c.has("link", Trait.ADVERBIAL) != c.has("object", Trait.ADVERBIAL)
    )


@rule("ungroundable")
def body_as_a_tool(c: Candidates) -> np.ndarray:
    """A body part stands where a tool or a person should: "weeding with a hand", "hand cutting a person"."""
    tool = c.has("link", Trait.INSTRUMENTAL) & c.has("object", Trait.PART) & ~c.is_noun
    return tool | c.are(PART_STATE) & c.has("object", Trait.PERSON)


@rule("ungroundable")
def written_backwards(c: Candidates) -> np.ndarray:
    """Labels put "person on a hat" for the reverse, and "man on a sign" for a picture of one."""
    unfit = np.where(c["cell"] == SPATIAL, ~c.has("object", Trait.MOUNT), c.has("object", Trait.WEARABLE))
    return c.has("subject", Trait.PERSON) & c.has("link", Trait.UPON) & unfit
