"""A picture as a request carries it."""

import base64
import io
from hashlib import sha256
from typing import NamedTuple

from PIL import Image

from ...storage.pictures import fit
from ..interface import Picture

_LONGEST_SIDE = 2048  # hosted models shrink larger pictures, or refuse them
_MOST_BYTES = 3_500_000  # under 5 MB in base64, the lowest limit in common use
_MOST_LOSSLESS_PIXELS = 1_000_000


class Upload(NamedTuple):
    image: str
    url: str
    digest: str  # of the pixels, so that it outlasts a change of encoder


def upload(picture: Picture, resize: str) -> Upload:
    assert picture.pixels is not None
    pixels = fit(picture.pixels, resize)
    digest = sha256(f"{pixels.size}".encode() + pixels.tobytes()).hexdigest()
    kind, data = (_as_stored(picture) if resize == "model" else None) or _encoded(pixels)
    return Upload(picture.image, f"data:image/{kind};base64,{base64.b64encode(data).decode()}", digest)


def _as_stored(picture: Picture) -> tuple[str, bytes] | None:
    """A JPEG that every server decodes to these pixels, and that has no camera data or place in it."""
    if picture.path is None or len(data := picture.path.read_bytes()) > _MOST_BYTES:
        return None
    with Image.open(io.BytesIO(data)) as stored:
        plain = (stored.format, stored.mode) == ("JPEG", "RGB") and not {"exif", "xmp"} & stored.info.keys()
        return ("jpeg", data) if plain and max(stored.size) <= _LONGEST_SIDE else None


def _encoded(pixels: Image.Image) -> tuple[str, bytes]:
    pixels = pixels.copy()
    pixels.info.clear()
    pixels.thumbnail((_LONGEST_SIDE, _LONGEST_SIDE))
    kind = "png" if pixels.width * pixels.height <= _MOST_LOSSLESS_PIXELS else "jpeg"
    pixels.save(file := io.BytesIO(), kind, compress_level=1, quality=95)
    return kind, file.getvalue()
