"""`--hide-object`: a picture with every instance of a row's noun painted out."""

from dataclasses import replace
from typing import Any, NamedTuple

from ..models.interface import Picture
from ..storage.picture_shapes import Shape
from ..storage.pictures import GREY

COLUMNS = ("aspect", "boxes", "image_width", "image_height")


class Cover(NamedTuple):
    boxes: tuple[tuple[float, ...], ...]
    width: int | None  # of the picture, as annotated
    height: int | None


def cover_of(row: dict[str, Any]) -> Cover | None:
    if row["aspect"] != "object" or not row["boxes"]:
        return None
    return Cover(tuple(map(tuple, row["boxes"])), row["image_width"], row["image_height"])


def painted(picture: Picture, cover: Cover) -> Picture:
    assert picture.pixels is not None
    pixels = picture.pixels.copy()
    pixels.info["hidden"] = True
    annotated = cover.width or pixels.width, cover.height or pixels.height
    for x, y, width, height in Shape.of(pixels).place(cover.boxes, *annotated):
        left, top = round(x), round(y)
        pixels.paste(GREY, (left, top, max(round(x + width), left + 1), max(round(y + height), top + 1)))
    return replace(picture, path=None, pixels=pixels)
