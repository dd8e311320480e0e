"""The pixels in a thing's box plainly contradict its colour: "red car" on a box with next to nothing red.

Each colour claims every pixel that it could be in shade, in glare or under tinted light, so the regions
overlap widely. A label is contradicted only if even this generous share of its box is small.
"""

from collections.abc import Collection, Sequence
from functools import cached_property

import numpy as np
from PIL import Image

COLORS = (
    "white",
    "black",
    "gray",
    "brown",
    "tan",
    "red",
    "orange",
    "yellow",
    "green",
    "blue",
    "purple",
    "pink",
)
VERSION = 1  # of the shares, which are cached

_SAMPLES = 32  # along each side of a box
_LEAST_SHARE = 0.25
_MOST_GAIN = 2.0  # by which a dark picture is brightened
# The middle of a box is the thing more often than its corners are.
_ALONG = 1.25 - np.linspace(-1, 1, _SAMPLES, dtype=np.float32) ** 2
_WEIGHTS = np.outer(_ALONG, _ALONG) / _ALONG.sum() ** 2


class Palette:
    """The colours that the parts of one picture could have."""

    def __init__(self, picture: Image.Image) -> None:
        self._picture = picture

    @cached_property
    def _white(self) -> float:
        """How bright a white thing in full light would be here."""
        brightness = _sample(self._picture, (0, 0, *self._picture.size))[2]
        return max(float(np.quantile(brightness, 0.98)), 1 / _MOST_GAIN)

    def shares(self, box: Sequence[float]) -> np.ndarray:
        """For each of `COLORS`, the share of the box (x, y, w, h) that could have it. NaN off the picture."""
        x, y, w, h = box
        corners = max(x, 0), max(y, 0), min(x + w, self._picture.width), min(y + h, self._picture.height)
        if not (corners[0] < corners[2] and corners[1] < corners[3]):
            return np.full(len(COLORS), np.nan, np.float32)
        hue, saturation, value = _sample(self._picture, corners)
        claims = _claims(360 * hue, saturation, value, value / self._white)
        return np.array([_WEIGHTS[claims[color]].sum() for color in COLORS], np.float32)


def contradicts(shares: np.ndarray, colors: Collection[str]) -> bool:
    """`colors` are those that the label may mean. One that is not in `COLORS` is never contradicted."""
    if not colors or not set(colors) <= set(COLORS):
        return False
    return bool(sum(shares[COLORS.index(color)] for color in colors) < _LEAST_SHARE)


def _sample(picture: Image.Image, corners: tuple[float, float, float, float]) -> np.ndarray:
    """Hue, saturation and value from 0 to 1. Single pixels, as the mean of two colours is a third."""
    grid = picture.resize((_SAMPLES, _SAMPLES), Image.Resampling.NEAREST, corners)
    return np.asarray(grid.convert("HSV"), np.float32).transpose(2, 0, 1) / 255


def _claims(
    hue: np.ndarray, saturation: np.ndarray, value: np.ndarray, light: np.ndarray
) -> dict[str, np.ndarray]:
    """`light` is the value against the picture's white."""
    chroma = saturation * value

    def tinted(first: int, last: int, least_saturation: float) -> np.ndarray:
        # The hue of a nearly black pixel is noise.
        return (
            ((hue - first) % 360 <= (last - first) % 360)
            & (saturation >= least_saturation)
            & (chroma >= 0.04)
        )

    lamp_or_sky = tinted(15, 60, 0) | tinted(190, 240, 0)
    return {
        "white": (light >= 0.55) & (saturation <= np.where(lamp_or_sky, 0.35, 0.2)),
        "black": (value <= 0.25) | ((value <= 0.4) & (chroma <= 0.12)),
        "gray": (light >= 0.15) & (value <= 0.92) & (saturation <= np.where(lamp_or_sky, 0.3, 0.2)),
        "brown": tinted(345, 55, 0.15) & (value <= 0.85),
        "tan": tinted(10, 65, 0.08) & (saturation <= 0.7) & (light >= 0.35),
        "red": tinted(325, 18, 0.35),
        "orange": tinted(5, 45, 0.4) & (light >= 0.35),
        "yellow": tinted(32, 72, 0.25) & (light >= 0.35),
        "green": tinted(55, 185, 0.12),
        "blue": tinted(175, 255, 0.12),
        "purple": tinted(235, 335, 0.12),
        "pink": tinted(290, 18, 0.12) & (light >= 0.4),
    }
