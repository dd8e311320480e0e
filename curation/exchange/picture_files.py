"""Copies of the rows' pictures that any program decodes to the pixels that vlfoil scores."""

import io
from collections.abc import Callable, Iterator
from hashlib import sha256
from typing import NamedTuple

import pyarrow as pa
from PIL import Image

from ...scoring.score_inputs import describe
from ...storage.export_folder import PICTURES, File
from ...storage.pictures import PictureError, Pictures, exif_orientation, to_png
from ...storage.threads import in_threads

_EXTENSIONS = {"JPEG": "jpg", "PNG": "png"}

Progress = Callable[[int, int], None]


class Copy(NamedTuple):
    digest: str  # a name for it that no harness's cache has for another picture
    extension: str
    data: bytes


def undecodable(pictures: Pictures, rows: pa.Table, on_progress: Progress) -> dict[str, str]:
    """The fault of each picture that does not decode to its end."""

    def fault_of(image: str) -> str:
        try:
            pictures.check(image)
        except PictureError as error:
            return describe(error)
        return ""

    images, faults = sorted(rows["image"].unique().to_pylist()), {}
    for number, (image, fault) in enumerate(zip(images, in_threads(fault_of, images, 16), strict=True), 1):
        if fault:
            faults[image] = fault
        on_progress(number, len(images))
    return faults


def plain_copy(pictures: Pictures, image: str) -> Copy:
    """The stored file, or a PNG where a reader would have to flip, turn or flatten it as vlfoil does."""
    data = pictures.read(image)
    with Image.open(io.BytesIO(data)) as stored:
        extension = _EXTENSIONS.get(stored.format or "")
        is_plain = stored.mode in ("RGB", "L") and not stored.has_transparency_data
        is_upright = exif_orientation(stored) == 1
    if not (extension and is_plain and is_upright):
        extension, data = "png", to_png(pictures.load(image))
    return Copy(sha256(data).hexdigest()[:20], extension, data)


def picture_files(
    pictures: Pictures, images: list[str], names: dict[str, str], on_progress: Progress
) -> Iterator[File]:
    """Each distinct picture's file in the export. `names` gets each image's path there."""
    written = set()
    copies = in_threads(lambda image: plain_copy(pictures, image), images)
    for image, copy in zip(images, copies, strict=True):
        names[image] = name = f"{PICTURES}/{copy.digest}.{copy.extension}"
        if name not in written:
            written.add(name)
            yield name, copy.data
        on_progress(len(names), len(images))
