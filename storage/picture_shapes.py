"""How a picture, as it is loaded, relates to the size and boxes in its annotations."""

import math
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from PIL import Image

TOLERANCE = 0.03  # of the aspect ratio
# The steps that make each EXIF orientation upright: swap the axes, then mirror x, then mirror y.
_STEPS = {
    1: (False, False, False),
    2: (False, True, False),
    3: (False, True, True),
    4: (False, False, True),
    5: (True, False, False),
    6: (True, True, False),
    7: (True, True, True),
    8: (True, False, True),
}

Box = tuple[float, float, float, float]  # x, y, width, height


def are_many(misfits: int, photos: int, skipping: bool = False) -> bool:
    """Whether this many photos of the wrong shape mean the wrong folder, rather than a few bad records.

    Then those that happen to fit are wrong too. A user who is `skipping` expects some faults.
    """
    return misfits > photos / 2 or (not skipping and misfits > max(3, photos / 10))


class Shape(NamedTuple):
    """A picture's size as it is loaded, and what loading does to its stored pixels."""

    width: int
    height: int
    orientation: int = 1  # EXIF's
    flipped: bool = False

    @classmethod
    def of(cls, picture: Image.Image) -> "Shape":
        """Of a picture from `Pictures.load`, or a resized copy of one."""
        return cls(*picture.size, picture.info.get("turned_by", 1), picture.info.get("flipped", False))

    def fits(self, width: float | None, height: float | None) -> bool:
        """Whether this can be the picture annotated as `width` by `height`, perhaps resized or turned."""
        if not (width and height):
            return True
        if self.is_turned_from(width, height):
            width, height = height, width
        # A small copy's sides are rounded to whole pixels.
        rounding = 0.5 / min(self.width, self.height)
        return self._mismatch(width, height) <= math.log1p(max(TOLERANCE, rounding))

    def misfit(self, width: float, height: float) -> str:
        return f"the picture is {self.width} by {self.height}, and was annotated as {width:g} by {height:g}"

    def is_turned_from(self, width: float | None, height: float | None) -> bool:
        """Whether the annotations describe the stored pixels, which lie on their side.

        Where the size can't tell (a square, a half turn), they are taken to describe the upright picture.
        """
        if not (width and height and _STEPS[self.orientation][0]):
            return False
        return self._mismatch(height, width) < self._mismatch(width, height)

    def place(self, boxes: Iterable[Sequence[float]], width: float, height: float) -> list[Box]:
        """A row's boxes, annotated on `width` by `height`, in the pixels of the loaded picture."""
        swap, mirror_x, mirror_y = _STEPS[self.orientation if self.is_turned_from(width, height) else 1]
        if swap and self.flipped:  # the row's boxes were flipped before the turn, and the picture after it
            mirror_x, mirror_y = not mirror_x, not mirror_y
        placed = []
        for left, top, across, down in boxes:
            x, y, w, h = left / width, top / height, across / width, down / height
            if swap:
                x, y, w, h = y, x, h, w
            x, y = 1 - x - w if mirror_x else x, 1 - y - h if mirror_y else y
            placed.append((x * self.width, y * self.height, w * self.width, h * self.height))
        return placed

    def _mismatch(self, width: float, height: float) -> float:
        return abs(math.log(abs(self.width * height / (self.height * width))))
