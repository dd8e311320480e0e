"""Corpus rows as a page shows them, with small copies of their pictures."""

import base64
import io
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from PIL import Image

from ...storage.picture_shapes import Box, Shape
from ...storage.pictures import PictureError, Pictures
from ...storage.threads import in_threads

_BUDGET = 60_000  # bytes of a picture, which are 80 KB in the page
_QUALITIES = (75, 55, 35, 15)


class Copy(NamedTuple):
    address: str  # that holds the picture's data
    shape: Shape


@dataclass(frozen=True)
class Card:
    row: dict[str, Any]
    picture: Copy | None
    heatmap: str | None = None

    @property
    def boxes(self) -> list[Box]:
        """Left, top, width and height in percent of the picture. The row's own box comes first."""
        own, width, height = self.row["box"], self.row["image_width"], self.row["image_height"]
        if not (self.picture and own and width and height):
            return []
        shape = self.picture.shape
        boxes = [own, *(box for box in self.row["boxes"] or () if box != own)]
        across, down = 100 / shape.width, 100 / shape.height
        placed = shape.place(boxes, width, height)
        return [(x * across, y * down, w * across, h * down) for x, y, w, h in placed]


def make_cards(
    rows: Sequence[dict[str, Any]],
    pictures: Pictures,
    side: int,
    on_progress: Callable[[int, int], None] = lambda done, total: None,
) -> list[Card]:
    """Pictures shrink to at most `side` pixels. A row gets none if its own is missing, unreadable or not the
    annotated one."""

    def copy(image: str) -> Copy | None:
        try:
            picture = pictures.load(image)
        except PictureError:
            return None
        shape = Shape.of(picture)
        picture.thumbnail((side, side))
        return Copy(data_address(picture), shape)

    images, copies = dict.fromkeys(row["image"] for row in rows), {}
    for image, made in zip(images, in_threads(copy, images), strict=True):
        copies[image] = made
        on_progress(len(copies), len(images))

    def card(row: dict[str, Any]) -> Card:
        made = copies[row["image"]]
        return Card(row, made if made and made.shape.fits(row["image_width"], row["image_height"]) else None)

    return list(map(card, rows))


def data_address(picture: Image.Image) -> str:
    for quality in _QUALITIES:
        stored = io.BytesIO()
        picture.save(stored, "WEBP", quality=quality, method=2)
        if stored.tell() <= _BUDGET:
            break
    return f"data:image/webp;base64,{base64.b64encode(stored.getvalue()).decode()}"
