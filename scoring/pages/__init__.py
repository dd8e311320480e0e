"""HTML pages that stand alone: styles, charts and pictures are all inside the file."""

import base64
import io
from dataclasses import dataclass
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined
from PIL import Image

from ...storage.outputs import MARK
from ...storage.pictures import PictureError, Pictures

_THUMBNAIL = (480, 480)


@dataclass(frozen=True)
class Card:
    """A corpus row as a page shows it."""

    row: dict[str, Any]
    picture: str | None  # a data address
    heatmap: str | None = None

    @property
    def box(self) -> tuple[float, float, float, float] | None:
        """Left, top, width and height in percent, which fit a copy of the picture at any size."""
        box, width, height = self.row["box"], self.row["image_width"], self.row["image_height"]
        if not (box and width and height):
            return None
        return 100 * box[0] / width, 100 * box[1] / height, 100 * box[2] / width, 100 * box[3] / height


def thumbnail(pictures: Pictures, image: str) -> str | None:
    """A small copy of the picture, or None if it is missing or unreadable."""
    try:
        picture = pictures.load(image)
    except PictureError:
        return None
    picture.thumbnail(_THUMBNAIL)
    return data_address(picture)


def data_address(picture: Image.Image) -> str:
    stored = io.BytesIO()
    picture.convert("RGB").save(stored, "JPEG", quality=75)
    return f"data:image/jpeg;base64,{base64.b64encode(stored.getvalue()).decode()}"


def render(template: str, **values: object) -> str:
    environment = Environment(
        loader=PackageLoader(__package__, ""),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters["thousands"] = "{:,}".format
    return environment.get_template(template).render(mark=MARK, **values)
