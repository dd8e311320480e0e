"""Boxes as arrays of x, y, w, h, with NaN for no box."""

import struct
from collections.abc import Iterable, Sequence

import numpy as np
from numpy.typing import NDArray

from ...schemas.errors import InputError
from .tally import Tally

Boxes = NDArray[np.float64]
pack_box = struct.Struct("4d").pack  # three times as fast as handing NumPy the numbers
_NO_BOX = pack_box(*[np.nan] * 4)
_FAR = 1.1  # a box that passes the edge by less is only careless
_ROUNDING = 0.05  # pixels
_SAMPLE = 50_000


def from_packed(boxes: Iterable[bytes]) -> Boxes:
    return np.frombuffer(bytearray().join(boxes)).reshape(-1, 4)


def from_extents(boxes: Iterable[Sequence[float] | None]) -> Boxes:
    return from_packed([pack_box(*box) if box and len(box) == 4 else _NO_BOX for box in boxes])


def from_corners(corners: Iterable[Sequence[float] | None]) -> Boxes:
    boxes = from_extents(corners)
    boxes[(boxes == -1).all(axis=1)] = np.nan
    boxes[:, 2:] -= boxes[:, :2]
    return boxes


def around(points: Sequence[float]) -> tuple[float, float, float, float] | None:
    """The box of a polygon's x, y, x, y..."""
    xs, ys = points[::2], points[1::2]
    return (min(xs), min(ys), max(xs) - min(xs), max(ys) - min(ys)) if ys else None


def check_convention(name: str, boxes: Boxes, sizes: NDArray[np.float64], corners_remedy: str) -> None:
    """Refuse a file whose boxes, taken together, are plainly not x, y, width and height in pixels."""
    known = np.isfinite(boxes).all(axis=1) & np.isfinite(sizes).all(axis=1) & boxes.any(axis=1)
    boxes, sizes = boxes[known][:_SAMPLE], sizes[known][:_SAMPLE]
    if not len(boxes):
        return
    example = f"{boxes[0].round(3).tolist()}".replace(".0,", ",").replace(".0]", "]")
    if (boxes <= _FAR).all(axis=1).mean() > 0.5:
        problem = f"its boxes, such as {example}, are normalised (fractions of the picture), not pixels"
        raise InputError(name, "", problem, "Write each box as x, y, width and height in pixels")
    first, second = boxes[:, :2], boxes[:, 2:]
    fit_as_corners = ((second > first) & (second <= 1.01 * sizes + 1)).all(axis=1)
    # As widths and heights, second corners carry a box out of the picture, or into its far corner.
    stray = (first + second > 1.01 * sizes + 1).any(axis=1) | ((first > 0) & (first + second >= sizes)).all(
        axis=1
    )
    if fit_as_corners.mean() > 0.98 and stray.mean() > 0.15 and len(np.unique(boxes, axis=0)) > 2:
        problem = (
            f"its boxes, such as {example}, look like corners (x1, y1, x2, y2), not x, y, width and height"
        )
        raise InputError(name, "", problem, corners_remedy)


def wrong_sizes(boxes: Boxes, owners: NDArray[np.intp], sizes: NDArray[np.float64]) -> list[int]:
    """The images whose boxes show that the recorded width and height are not the picture's.

    One stray box proves nothing. Two do if all would fit with width and height swapped; or if they are a
    third of the image's boxes.
    """
    far = (boxes[:, 0] + boxes[:, 2] > _FAR * sizes[:, 0][owners]) | (
        boxes[:, 1] + boxes[:, 3] > _FAR * sizes[:, 1][owners]
    )
    suspect = np.bincount(owners[far], minlength=len(sizes)) >= 2
    if not suspect.any():
        return []
    rows = np.flatnonzero(suspect[owners] & np.isfinite(boxes).all(axis=1))
    distinct = np.unique(np.column_stack([owners[rows], boxes[rows]]), axis=0)
    owner, corner, extent = distinct[:, 0].astype(np.intp), distinct[:, 1:3], distinct[:, 3:]

    def count_past(points: Boxes, limits: Boxes) -> NDArray[np.intp]:
        return np.bincount(owner[(points > limits).any(axis=1)], minlength=len(sizes))

    size = sizes[owner]
    strays = count_past(corner + extent, _FAR * size)
    swapped = count_past(corner + extent, 1.01 * size[:, ::-1]) == 0
    shrunk = 3 * strays >= np.bincount(owner, minlength=len(sizes))
    return np.flatnonzero((strays >= 2) & (swapped | shrunk)).tolist()


def clip(boxes: Boxes, width: NDArray[np.float64], height: NDArray[np.float64], tally: Tally) -> Boxes:
    """Cut each box to its image, as four rows; without a size it stays as it is.

    One that lies mostly outside is lost, as the sliver left would pass for a small thing at the margin.
    """
    x, y, w, h = boxes.T
    left, top = np.maximum(x, 0), np.maximum(y, 0)
    # Subtracting only what sticks out leaves the sides of a box that fits exactly as they were.
    wide = w - (left - x) - np.maximum(x + w - width, 0)
    high = h - (top - y) - np.maximum(y + h - height, 0)
    speck = (w <= 0) | (h <= 0) | ((w <= 1) & (h <= 1) & (x <= 1) & (y <= 1))  # or in fractions
    has_area = ~speck & np.isfinite(x + y + w + h)
    inside = has_area & (wide > 0) & (high > 0) & (2 * wide * high >= w * h)
    sized = ~np.isnan(width)
    tally.note("box_of_no_area", np.count_nonzero(speck))
    tally.note("box_without_image_size", np.count_nonzero(has_area & ~sized))
    tally.note("box_outside_image", np.count_nonzero(has_area & sized & ~inside))
    tally.note("box_clipped", np.count_nonzero(inside & ((wide < w - _ROUNDING) | (high < h - _ROUNDING))))
    return np.where(inside, [left, top, wide, high], np.where(has_area & ~sized, boxes.T, np.nan))
