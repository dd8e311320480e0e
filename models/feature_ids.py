"""Match the ids in feature files to a corpus's pictures.

Visual Genome and COCO both number their photos, and the numbers overlap. So a bare number is read as one
or the other, never as both.
"""

import re
from collections.abc import Collection
from pathlib import Path

from ..schemas.images import image_key

_LAST_COCO_ID = 581_929
_MORE_THAN_VG_HAS_THERE = 10_000  # photos with a number in COCO's range
_COCO_WORDS = re.compile(r"coco|karpathy|(train|val|test)201[457]")
_VG_WORDS = re.compile(r"(?<![a-z])(vg|gqa)(?![a-z])|genome")
_ENDINGS = re.compile(r"(\.(jpe?g|png|npz))+$", re.IGNORECASE)
_PREFIXED = re.compile(r"(coco|vg)[_/](?:[a-z]+\d{4}_)?(\d+)", re.IGNORECASE)


def record_keys(ids: Collection[str], file: Path) -> list[str]:
    """For each id of a file, or of a folder of .npz files, the key to find it under."""
    bare = [_ENDINGS.sub("", name) for name in ids]
    numbers = [int(name) for name in bare if name.isdecimal()]
    numbering = _numbering(numbers, file) if numbers else None
    return [_key(name, numbering) for name in bare]


def picture_keys(image: str, key: str) -> list[str]:
    """The keys to try for a picture, the most exact first."""
    parts = _ENDINGS.sub("", image).split("/")
    paths = ["/".join(parts[start:]) for start in range(len(parts))]
    return list(dict.fromkeys(_ENDINGS.sub("", name) for name in (paths[0], image_key(image), key, *paths)))


def _key(name: str, numbering: str | None) -> str:
    if prefixed := _PREFIXED.fullmatch(name):
        return f"{prefixed[1].lower()}/{int(prefixed[2])}"
    return f"{numbering}/{int(name)}" if numbering and name.isdecimal() else name


def _numbering(numbers: list[int], file: Path) -> str | None:
    """None leaves a number to match the picture whose file it names."""
    if max(numbers) > _LAST_COCO_ID:
        return None
    for name in reversed(file.absolute().parts[-3:]):
        if _COCO_WORDS.search(name.lower()):  # first, as COCO's files name the detector's data set too
            return "coco"
        if _VG_WORDS.search(name.lower()):
            return None
    return "coco" if len(numbers) > _MORE_THAN_VG_HAS_THERE else None
