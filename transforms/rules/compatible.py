"""`compatible`: attributes, prepositions and verbs that can hold together."""

import numpy as np

from ..arrays import marked
from ..cells import ACTION, SPATIAL
from ..scenes.cooccurrence import Cooccurrence
from ..scenes.slots import Place
from ..vocabulary.lexicon.scales import Contrast, Stance
from .candidates import Candidates


def bars(c: Candidates) -> np.ndarray:
    """A preposition on no axis ("near") excludes nothing."""
    v = c.vocabulary
    return (c["cell"] == SPATIAL) & (v.meaning[c.replacement] == v.meaning[-1])


def bars_by_cooccurrence(c: Candidates) -> np.ndarray:
    """A verb on no scale excludes nothing, unless the data can show it."""
    v = c.vocabulary
    unlisted = (c["cell"] == ACTION) & (v.meaning[c.replacement] == v.meaning[-1])
    return c.where(
        unlisted,
        lambda u: (
            ~u.cooccurrences.hold(Cooccurrence.FULLY_LABELLED, v.general_concept(u.anchor), u.replacement)
        ),
    )


def drops(c: Candidates) -> np.ndarray:
    return c.where(~c.is_noun, _may_hold_together)


def _may_hold_together(c: Candidates) -> np.ndarray:
    unlisted = c.contrast == Contrast.NONE
    verbs = (c["place"] == Place.PREDICATE) & (c["cell"] == ACTION)
    apart = c.where(verbs & (c.stance == Stance.PERSON) & (c.contrast != Contrast.EXCLUDE), _apart_in_data)
    apart |= c.where(unlisted & ~verbs, _apart_by_label)
    return (c.contrast != Contrast.EXCLUDE) & ~apart


def _apart_in_data(c: Candidates) -> np.ndarray:
    """Two verbs that are common on this object and hardly ever meet, where annotators list every verb."""
    cooccurrences, scope = c.cooccurrences, c.vocabulary.general_concept(c.anchor)
    apart = np.arange(len(c))
    for cooccurrence, wanted in ((Cooccurrence.FULLY_LABELLED, True), (Cooccurrence.SOMETIMES, False)):
        for first, second in ((c.original, c.replacement), (c.replacement, c.original)):
            words = (first[apart],) if wanted else (first[apart], second[apart])
            apart = apart[cooccurrences.hold(cooccurrence, scope[apart], *words) == wanted]
    return marked(len(c), apart)


def _apart_by_label(c: Candidates) -> np.ndarray:
    """VAW denies the replacement, and its type is the only scale known for one of the two."""
    v = c.vocabulary
    off_scale = (v.meaning[c.original] == v.meaning[-1]) | (v.meaning[c.replacement] == v.meaning[-1])
    return c.denied & off_scale & ((v.label_types[c.original] & v.label_types[c.replacement]) != 0)
