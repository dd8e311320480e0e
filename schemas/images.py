"""A photo's identity across sources, and lists of photos to leave out."""

import os
import re
from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path

from .errors import InputError

_COCO_STEM = re.compile(r"COCO_[a-z]+\d{4}_(\d+)|(\d{12})")
_LAST_COCO_ID = 581_929
_VG_NAME = re.compile(r"(?:^|/)(?:VG_100K(?:_2)?|hcvrd)/(\d+)\.\w+$")
_KEY = re.compile(r"(coco|vg)[/:](\d+)(?:\.\w+)?", re.IGNORECASE)


def coco_number(stem: str) -> int | None:
    """The id in a file's stem, if COCO could have named the file."""
    found = _COCO_STEM.fullmatch(stem)
    if found and (found[1] or 0 < int(found[2]) <= _LAST_COCO_ID):
        return int(found[1] or found[2])
    return None


def vg_number(image: str) -> int | None:
    found = _VG_NAME.search(image)
    return int(found[1]) if found else None


def vg_key(number: int, coco_ids: Mapping[int, int]) -> str:
    return f"coco/{coco_ids[number]}" if number in coco_ids else f"vg/{number}"


def image_key(image: str, coco_ids: Mapping[int, int] | None = None) -> str:
    """Name the photo at this path, by the path alone; `coco_ids` maps Visual Genome's ids to COCO's."""
    stem, _, ending = image.rpartition("/")[2].rpartition(".")
    if (ending == "jpg" or stem.startswith("COCO_")) and (number := coco_number(stem)):
        return f"coco/{number}"
    if (number := vg_number(image)) is not None:
        return vg_key(number, coco_ids or {})
    return image


@dataclass(frozen=True)
class ImageMatch:
    """What an `ImageList` found among some photos."""

    keys: frozenset[str]  # the `image_key`s to leave out
    entries: int
    matched: int
    message: str


@dataclass(frozen=True)
class ImageList:
    """The entries of an `--exclude-images` file."""

    path: str
    entries: frozenset[str]
    _by_name: Mapping[str, list[str]]

    @classmethod
    def read(cls, path: str | os.PathLike[str]) -> "ImageList":
        try:
            return cls.parse(Path(path).read_text(encoding="utf-8-sig"), str(path))
        except (OSError, UnicodeDecodeError) as error:
            problem = f"the list of images can't be read ({error})"
            raise InputError(str(path), "", problem, "Give a UTF-8 text file with one image a line") from None

    @classmethod
    def parse(cls, text: str, path: str) -> "ImageList":
        lines = (line.strip().strip('"') for line in text.splitlines())
        entries = frozenset(line for line in lines if line and not line.startswith("#"))
        by_name = defaultdict(list)
        for entry in entries:
            for name in _names_of_entry(entry):
                by_name[name].append(entry)
        return cls(path, entries, dict(by_name))

    def match(self, photos: Iterable[tuple[str, str]]) -> ImageMatch:
        """Find the listed photos among pairs of `image` and `image_key`. Fails if no entry matches."""
        keys, matched = set(), set()
        numbers: dict[str, set[str]] = defaultdict(set)  # bare numbers, by the dataset they were found in
        for image, key in photos:
            for name, entry in self._hits(image, key):
                keys.add(key)
                matched.add(entry)
                if len(_names_of_number(entry)) == 2:
                    numbers[name.partition("/")[0]].add(entry)
        if not matched:
            problem = f"none of its {len(self.entries):,} entries matches an image"
            remedy = "List one a line: COCO ids or file names, Visual Genome ids, or paths"
            raise InputError(self.path, "", problem, remedy)
        message = f"{len(matched):,} of {len(self.entries):,} entries of {self.path} matched"
        message += f", which leaves out {len(keys):,} photos."
        if numbers:
            message += (
                f" Bare numbers are tried as both kinds of id: {len(numbers['coco']):,} matched COCO's"
                f" and {len(numbers['vg']):,} Visual Genome's. Write coco/831 or vg/831 to mean only one."
            )
        return ImageMatch(frozenset(keys), len(self.entries), len(matched), message)

    def names(self, image: str, key: str) -> bool:
        """Whether an entry names the photo under this path. It may name other paths of the same key."""
        return bool(self._hits(image, key))

    def _hits(self, image: str, key: str) -> list[tuple[str, str]]:
        names = {key, image_key(image), f"is:{image}", *(f"ends:{tail}" for tail in _tails(image))}
        return [(name, entry) for name in names for entry in self._by_name.get(name, ())]


def _names_of_number(entry: str) -> list[str]:
    if not entry.isdecimal():
        return []
    # Only COCO pads its ids with zeros.
    return [f"coco/{int(entry)}"] if len(entry) == 12 else [f"coco/{int(entry)}", f"vg/{int(entry)}"]


def _names_of_entry(entry: str) -> list[str]:
    if names := _names_of_number(entry):
        return names
    path = entry.replace("\\", "/").removeprefix("./")
    if found := _KEY.fullmatch(path):
        return [f"{found[1].lower()}/{int(found[2])}"]
    for spelling in (path, f"{path}.jpg"):
        if (key := image_key(spelling)) != spelling:
            return [key]
    return [f"ends:{path}", *(f"is:{tail}" for tail in _tails(path))]


def _tails(path: str) -> list[str]:
    parts = path.split("/")
    return ["/".join(parts[start:]) for start in range(len(parts))]
