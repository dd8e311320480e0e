"""`present`: any source labels the replacement in that photo, itself or by a related or near word."""

import numpy as np

from ..arrays import holds
from ..vocabulary.lexicon.scales import Contrast, Stance
from .candidates import Candidates


def drops(c: Candidates) -> np.ndarray:
    return c.where(c.is_noun, _pictured) | c.where(~c.is_noun, _said)


def _pictured(c: Candidates) -> np.ndarray:
    concept = c.vocabulary.concept[c.replacement]
    return c.any_in(c.slots.context, lambda held, at: holds(c.vocabulary.alike, held, concept[at]))


def _said(c: Candidates) -> np.ndarray:
    v = c.vocabulary

    def may_mean(said: np.ndarray, at: np.ndarray) -> np.ndarray:
        replacement, stance = c.replacement[at], c.stance[at]
        meanings = (v.meaning[said], v.meaning[replacement])
        # A person's verbs count against the states of their hands and feet.
        contrast = np.maximum(
            v.contrast[(stance, *meanings)],
            v.contrast[(Stance.PERSON, *meanings)] * (stance == Stance.BODY_PART),
        )
        kin = holds(v.related, v.concept[said], v.concept[replacement])
        return ((contrast >= Contrast.BLEND) | (kin & (contrast != Contrast.EXCLUDE))) & (
            said != c.original[at]
        )

    return c.any_in(c.slots.context, may_mean)
