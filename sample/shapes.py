"""Drawings as lists of coloured polygons, the last on top."""

from itertools import pairwise
from math import atan2, cos, degrees, radians, sin
from typing import NamedTuple

from PIL import Image, ImageDraw

WIDTH, HEIGHT = 320, 240
Point = tuple[float, float]
_OVERSAMPLING = 4


class Polygon(NamedTuple):
    colour: str
    points: list[Point]


Drawing = list[Polygon]


def _pairs(numbers: tuple[float, ...]) -> list[Point]:
    return list(zip(numbers[::2], numbers[1::2], strict=True))


def _arc(x: float, y: float, rx: float, ry: float, start: float, turn: int) -> list[Point]:
    angles = (radians(start + step) for step in range(0, turn + 1, 10))
    return [(x + rx * cos(angle), y + ry * sin(angle)) for angle in angles]


def polygon(colour: str, *numbers: float) -> Drawing:
    return [Polygon(colour, _pairs(numbers))]


def block(colour: str, left: float, top: float, right: float, bottom: float) -> Drawing:
    return polygon(colour, left, top, right, top, right, bottom, left, bottom)


def oval(colour: str, x: float, y: float, rx: float, ry: float | None = None) -> Drawing:
    return [Polygon(colour, _arc(x, y, rx, ry or rx, 0, 360))]


def dome(colour: str, x: float, y: float, rx: float, ry: float) -> Drawing:
    return [Polygon(colour, _arc(x, y, rx, ry, 180, 180))]


def stroke(colour: str, width: float, *numbers: float) -> Drawing:
    """A line through points, with round ends."""
    pieces, r = [], width / 2
    for (x0, y0), (x1, y1) in pairwise(_pairs(numbers)):
        angle = degrees(atan2(y1 - y0, x1 - x0))
        pieces.append(
            Polygon(colour, _arc(x0, y0, r, r, angle + 90, 180) + _arc(x1, y1, r, r, angle - 90, 180))
        )
    return pieces


def ring(colour: str, width: float, x: float, y: float, radius: float) -> Drawing:
    return stroke(
        colour, width, *(number for point in _arc(x, y, radius, radius, 0, 360) for number in point)
    )


def put(drawing: Drawing, x: float, y: float, scale: float = 1, flip: bool = False) -> Drawing:
    """Scale a drawing, and move its origin to x, y."""
    sx = -scale if flip else scale
    return [
        Polygon(colour, [(x + sx * px, y + scale * py) for px, py in points]) for colour, points in drawing
    ]


def bounds(drawing: Drawing) -> tuple[int, int, int, int]:
    """Left, top, right and bottom."""
    xs, ys = zip(*(point for shape in drawing for point in shape.points), strict=True)
    left, top, right, bottom = (round(round(side, 3)) for side in (min(xs), min(ys), max(xs), max(ys)))
    return left, top, right, bottom


def render(drawing: Drawing) -> Image.Image:
    picture = Image.new("RGB", (WIDTH * _OVERSAMPLING, HEIGHT * _OVERSAMPLING), "#f7f7f2")
    pen = ImageDraw.Draw(picture)
    for colour, points in put(drawing, 0, 0, _OVERSAMPLING):
        pen.polygon(points, fill=colour)
    return picture.reduce(_OVERSAMPLING)
