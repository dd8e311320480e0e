"""Datasets with one small file for each picture, as YOLO's and VOC's."""

import posixpath
import warnings
from collections.abc import Callable, Sequence
from hashlib import sha256
from typing import NamedTuple

import numpy as np
from PIL import ExifTags, Image

from .boxes import from_extents
from .context import Member
from .listing import Opener, SourceFolder
from .source import InputFile, Opened
from .table import FactTable, image_table, owners_of
from .tally import Tally

Size = tuple[float | None, float | None]
_ON_ITS_SIDE = (5, 6, 7, 8)  # EXIF orientations


class Instance(NamedTuple):
    name: str
    box: Sequence[float] | None  # x, y, width and height
    marks: int = 0


class Labelled(NamedTuple):
    picture: str
    size: Size
    instances: list[Instance]
    complete: bool = True


class Unusable(Exception):
    """The place and the reason for which a picture's labels are rejected."""


def as_one_file(
    folder: SourceFolder, kind: str, role: str, ending: str, members: Sequence[Member]
) -> InputFile:
    """One entry of the manifest for all the members."""
    paths = [member.path for member in members if member.path]
    name = posixpath.join(posixpath.commonpath(set(map(posixpath.dirname, paths))), f"*{ending}")
    return InputFile(
        name, sum(map(folder.sizes.__getitem__, paths)), folder.name, kind, role, members=len(members)
    )


def picture_size(open_file: Opener, path: str) -> tuple[int, int]:
    """Upright, as labelling tools show it. Only the header is read."""
    try:
        with (
            open_file(path) as stream,
            warnings.catch_warnings(action="ignore"),
            Image.open(stream) as picture,
        ):
            # A TIFF is opened upright, and a PNG's own `getexif` would decode it.
            turned = picture.format != "TIFF" and _orientation(picture) in _ON_ITS_SIDE
            return (picture.height, picture.width) if turned else picture.size
    except (OSError, ValueError, Image.DecompressionBombError):
        raise Unusable("", f"the size of its picture {path} can't be read") from None


def _orientation(picture: Image.Image) -> object:
    try:
        return Image.Image.getexif(picture).get(ExifTags.Base.Orientation)
    except Exception:  # damaged EXIF fails in many ways, and loading then leaves the picture as it is
        return None


def add_members(
    file: Opened,
    members: Sequence[Member],
    parse: Callable[[Member, bytes], Labelled],
    classes: Sequence[str],
    facts: FactTable,
) -> Tally:
    """Add a range's pictures. One bad label rejects its picture, whose list would no longer be complete."""
    tally, pictures = Tally(len(members)), []
    for member in members:
        text = b""
        if member.path:
            with file.open_file(member.path) as stream:
                text = stream.read()
        size: Size = (None, None)
        try:
            pictures.append(parse(member, text))
            size = pictures[-1].size
        except Unusable as error:
            place, reason = error.args
            tally.reject(member.path or member.picture, place, reason, text)
        tally.digest ^= int.from_bytes(sha256(f"{member}{size}".encode() + text).digest())

    paths = [picture.picture for picture in pictures]
    facts.start(image_table(paths, list(map(file.context.key_of, paths)), [one.size for one in pictures]))
    things = [thing for picture in pictures for thing in picture.instances]
    facts.add_things(
        owners_of(picture.instances for picture in pictures),
        [thing.name for thing in things],
        from_extents(thing.box for thing in things),
        [thing.marks for thing in things],
    )
    facts.add_complete(np.flatnonzero([picture.complete for picture in pictures]), classes)
    return tally
