"""What two boxes say of where their things are. Boxes are rows of left, top, right and bottom."""

from functools import cached_property

import numpy as np

from ..vocabulary.lexicon.words import Layout

_SLACK = 0.1  # of the smaller box's side, by which two boxes may overlap and still lie apart
_FAR = 0.2  # of the picture's width; with centres so far apart, two boxes may overlap more
_REACH = 0.05  # of the picture's side, by which two boxes may lie apart and still touch


def overlap(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """Intersection over union."""
    boxes = TwoBoxes(first, second)
    return boxes.shared / (boxes.areas[0] + boxes.areas[1] - boxes.shared)


class TwoBoxes:
    """A subject's box and an object's. They are held by column, as NumPy is slow along short rows."""

    def __init__(self, subject: np.ndarray, target: np.ndarray) -> None:
        self.subject, self.target = subject, target = np.asfortranarray(subject), np.asfortranarray(target)
        self.sides = (subject[:, 2:] - subject[:, :2], target[:, 2:] - target[:, :2])
        self.areas = tuple(sides[:, 0] * sides[:, 1] for sides in self.sides)
        # How far they overlap along each axis; below 0, the gap between them.
        self.across, self.down = (
            np.minimum(subject[:, 2:], target[:, 2:]) - np.maximum(subject[:, :2], target[:, :2])
        ).T
        self.shared = self.across.clip(0) * self.down.clip(0)

    @cached_property
    def _offset(self) -> np.ndarray:
        """From the object's centre to the subject's, along each axis."""
        return ((self.subject[:, :2] + self.subject[:, 2:] - self.target[:, :2] - self.target[:, 2:]) / 2).T

    @cached_property
    def _smaller(self) -> np.ndarray:
        return np.minimum(*self.sides).T

    def plainly(self) -> np.ndarray:
        """The `Layout` that the boxes show by themselves: side by side, or one over the other; else `ANY`."""
        (right, lower), (width, height) = self._offset, self._smaller
        apart = (self.across <= _SLACK * width) | (self.across <= 4 * _SLACK * width) & (
            np.abs(right) >= _FAR
        )
        beside = apart & (-self.down <= np.abs(right) / 2)
        stacked = (self.down <= 0) & (self.across >= 0.8 * width) & (-self.down <= 2 * height)
        return np.select(
            (beside & (right < 0), beside & (right > 0), stacked & (lower < 0), stacked & (lower > 0)),
            (Layout.LEFT, Layout.RIGHT, Layout.ABOVE, Layout.BELOW),
            Layout.ANY,
        )

    def allow(self, layout: np.ndarray) -> np.ndarray:
        """Whether a label of this `Layout` can be true of the boxes."""
        lower, height = self._offset[1], self._smaller[1]
        in_line, touching = self.across > 0, (self.across > -_REACH) & (self.down > -_REACH)
        # On the ground, the nearer of two things reaches further down the picture.
        nearer = (self.subject[:, 3] - self.target[:, 3]) / np.maximum(*self.sides)[:, 1]
        within = self.shared / self.areas[0]
        plain = self.plainly()
        tests = {
            Layout.LEFT: plain == Layout.LEFT,
            Layout.RIGHT: plain == Layout.RIGHT,
            Layout.ABOVE: in_line & (lower <= -height / 2),
            Layout.BELOW: in_line & (lower >= height / 2),
            Layout.ON: in_line & touching & (self.subject[:, 1] < self.target[:, 3]) & (nearer <= 0.5),
            Layout.UNDER: in_line & (lower >= 0),
            Layout.FRONT: touching & (nearer >= -_SLACK),
            Layout.BEHIND: touching & (nearer <= _SLACK),
            Layout.INSIDE: within >= 0.25,
            Layout.OUTSIDE: within < 0.9,
            Layout.NEAR: (self.across > -5 * _REACH) & (self.down > -5 * _REACH),
        }
        return np.select([layout == name for name in tests], list(tests.values()), True)
