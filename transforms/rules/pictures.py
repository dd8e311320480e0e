"""Rules that `--images` brings: what the pictures themselves show."""

import numpy as np

from ..cells import SPATIAL
from ..slot_kinds import ATTRIBUTE
from ..vocabulary.table import NO_WORD
from .candidates import Candidates
from .rule import rule


@rule("no_picture")
def no_picture(c: Candidates) -> np.ndarray:
    """The picture is missing or unreadable, or has another shape than its annotations say."""
    return ~c.scenes.photos.views["usable"].to_numpy()[c.scenes.things.view[c["subject_thing"]]]


@rule("contradicted")
def turned_picture(c: Candidates) -> np.ndarray:
    """The boxes were drawn on a picture that lay on its side, so "left" and "above" are not a viewer's."""
    return (c["cell"] == SPATIAL) & c.of_either_thing(
        c.scenes.photos.views["turned"].to_numpy()[c.scenes.things.view]
    )


@rule("contradicted")
def against_the_pixels(c: Candidates) -> np.ndarray:
    """The pixels in the box plainly contradict the colour: a "white bag" that is black."""
    return c.are(ATTRIBUTE) & c.scenes.photos.doubted("pixels", c["subject_thing"], c.original)


@rule("contradicted")
def not_recognised(c: Candidates) -> np.ndarray:
    """On the crop of an object row's thing, the model of `--check-labels` does not prefer its name to other
    everyday nouns: a "cow" that is a sheep."""
    doubted = c.scenes.photos.doubted
    return c.where(
        c.is_noun, lambda nouns: doubted("checker", nouns["asked_thing"], np.full(len(nouns), NO_WORD))
    )


@rule("contradicted")
def against_the_checker(c: Candidates) -> np.ndarray:
    """The model of `--check-labels` clearly prefers another attribute on the thing's crop: a "metal fence"
    that looks wooden."""
    return c.are(ATTRIBUTE) & c.scenes.photos.doubted("checker", c["subject_thing"], c.original)
