"""How much of a chat model bears bfloat16: a check against float32, on two drawn pictures."""

from contextlib import suppress
from enum import IntEnum
from itertools import pairwise, product
from typing import Any

import numpy as np
from PIL import Image, ImageDraw

from .interface import Pair, Picture
from .prompts import PROMPTS, texts

# What a design raises for a way of calling it that it does not support.
DESIGN_ERRORS = (TypeError, ValueError, RuntimeError, AttributeError, IndexError, KeyError)

_MOST_CHANGED = 0.008  # of the verdicts: 1%, less room for the noise of so small a check
_COLOURS = ("red", "blue", "yellow", "white")
_CAPTIONS = [f"{colour} {thing}" for thing, colour in product(("ball", "box", "sky", "kite"), _COLOURS)]


class Lowered(IntEnum):
    """What is multiplied in bfloat16. The residual stream and the answers' logits never are."""

    NOTHING = 0
    TOWER = 1
    PICTURE = 2  # the whole start of the chat: a row's captions share its error, so much of that cancels
    ALL = 3


# By weights and prompt, what was measured on real rows. That spares the check.
_MEASURED = {
    (
        "63ff607e2fe960cfe013d3d0a77de328f6387cc340481e0d4030171140d41394",
        PROMPTS["yes-no"],
    ): Lowered.TOWER,  # SmolVLM-256M
}


def bearable(chat: Any) -> Lowered:
    """The most that `chat`, now in float32, can lower. The rows play no part, so all shards choose alike."""
    if measured := _MEASURED.get((chat.provenance["weights"], chat.provenance["prompt"])):
        return measured
    exact = _leads(chat, Lowered.NOTHING)
    for lowered in (Lowered.ALL, Lowered.PICTURE, Lowered.TOWER):
        with suppress(*DESIGN_ERRORS):
            if changed_share(exact, _leads(chat, lowered)) <= _MOST_CHANGED:
                return lowered
    return Lowered.NOTHING


def changed_share(exact: np.ndarray, rounded: np.ndarray) -> float:
    """Of verdicts, to be expected: a lead's mean error, times the density of leads at zero.

    Real leads crowd there, about as Laplace's distribution does.
    """
    spread = np.sqrt(2 * np.mean(exact**2))
    return float(np.abs(rounded - exact).mean() / spread) if spread else np.inf


def _leads(chat: Any, lowered: Lowered) -> np.ndarray:
    """Numbers whose signs would be verdicts."""
    is_choice = chat.provenance["ask"] == "choice"
    questions = [Pair(*pair) for pair in pairwise(_CAPTIONS)] if is_choice else _CAPTIONS
    worded = [texts(chat.provenance["prompt"], question)[0] for question in questions]
    prepared = [chat.prepare(_drawn(*_COLOURS[first : first + 2])) for first in (0, 2)]
    chat.lower(lowered)
    found = chat.margins(prepared, [worded] * len(prepared))
    margins = np.array([[own[text] for text in worded] for own in found])
    return margins if is_choice else np.diff(margins)


def _drawn(ball: str, box: str) -> Picture:
    """With fine detail behind the two things, as a photo has."""
    detail = Image.effect_mandelbrot((448, 336), (-0.8, 0.05, -0.7, 0.125), 200)
    pixels = Image.merge("RGB", (detail, Image.linear_gradient("L").resize(detail.size), detail.rotate(180)))
    pen = ImageDraw.Draw(pixels)
    pen.ellipse((40, 60, 190, 210), ball)
    pen.rectangle((260, 150, 400, 290), box)
    return Picture(ball, ball, None, pixels)
