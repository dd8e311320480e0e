"""Rules on attributes, prepositions and verbs that can hold together."""

import numpy as np

from ..arrays import marked
from ..cells import ACTION, SPATIAL
from ..scenes.cooccurrence import Cooccurrence
from ..slot_kinds import PART_STATE, PREDICATE
from ..vocabulary.lexicon.scales import Contrast, Stance
from .candidates import Candidates
from .rule import rule


@rule("compatible")
def preposition_on_no_axis(c: Candidates) -> np.ndarray:
    """The preposition excludes no other: "near"."""
    return (c["cell"] == SPATIAL) & c.vocabulary.on_no_scale(c.replacement)


@rule("compatible")
def verb_on_no_scale(c: Candidates) -> np.ndarray:
    """Nothing is known to exclude the verb, and no source lists every verb on its object: "inspecting"."""
    v = c.vocabulary
    return c.where(
        (c["cell"] == ACTION) & v.on_no_scale(c.replacement),
        lambda verbs: (
            ~c.cooccurrences.hold(Cooccurrence.FULLY_LABELLED, v.general(verbs.anchor), verbs.replacement)
        ),
    )


@rule("compatible")
def can_hold_together(c: Candidates) -> np.ndarray:
    """Neither a scale nor the data sets the two words apart: large/tall, gray/silver, holding/eating."""
    return c.where(~c.is_noun & (c.contrast != Contrast.EXCLUDE), lambda links: ~_apart_otherwise(links))


def _apart_otherwise(c: Candidates) -> np.ndarray:
    verbs = c.are(PREDICATE) & (c["cell"] == ACTION)
    by_data = c.where(verbs & (c.stance == Stance.PERSON), _apart_in_data)
    return by_data | c.where(~verbs & (c.contrast == Contrast.NONE), _apart_by_label)


def _apart_in_data(c: Candidates) -> np.ndarray:
    """Two verbs that are common on this object and hardly ever meet, where annotators list every verb."""
    scope, apart = c.vocabulary.general(c.anchor), np.arange(len(c))
    for cooccurrence, wanted in ((Cooccurrence.FULLY_LABELLED, True), (Cooccurrence.SOMETIMES, False)):
        for first, second in ((c.original, c.replacement), (c.replacement, c.original)):
            words = (first[apart],) if wanted else (first[apart], second[apart])
            apart = apart[c.cooccurrences.hold(cooccurrence, scope[apart], *words) == wanted]
    return marked(len(c), apart)


def _apart_by_label(c: Candidates) -> np.ndarray:
    """VAW denies the replacement, and its type is the only scale known for one of the two."""
    v = c.vocabulary
    off_scale = v.on_no_scale(c.original) | v.on_no_scale(c.replacement)
    return c.denied & off_scale & ((v.words.vaw_types[c.original] & v.words.vaw_types[c.replacement]) != 0)


@rule("repeat")
def echo_of_the_person(c: Candidates) -> np.ndarray:
    """A body-part pair says only what a whole-person row would: a hand washing or feeding a horse."""
    return c.where(
        c.are(PART_STATE),
        lambda states: (
            states["echo"]
            & c.vocabulary.exclude_each_other(Stance.PERSON, states.original, states.replacement)
        ),
    )
