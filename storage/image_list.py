"""The `--exclude-images` list: photos by id, file name or path, under any source's name for them."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from itertools import pairwise
from posixpath import splitext

from ..schemas.errors import InputError
from ..schemas.images import image_key
from ..schemas.rows import FLIPPED
from .lists import Record, UserList, match_message, quoted

_KEY = re.compile(r"(coco|vg)[/:](\d+)(?:\.\w+)?", re.IGNORECASE)
_COCO_2017_NAME = re.compile(r"(?:.*/)?(\d{12})(?:\.jpg)?")
_PICTURE = re.compile(r".*\.(jpe?g|png|webp|bmp|tiff?|gif)", re.IGNORECASE)
# Columns, from those that say most surely which photo they mean.
_PATHS = (
    "image_key",
    "file_name",
    "filename",
    "image_path",
    "img_path",
    "file_path",
    "coco_url",
    "image_url",
)
_NAMES = (
    "url",
    "image",
    "images",
    "img",
    "image_name",
    "photo",
    "picture",
    "file",
    "path",
    "filepath",
    "entry",
)
_NUMBERS = ("image_id", "image_ids", "imageid", "img_id", "id", "ids", "name")
_DATASETS = {"coco": ("cocoid", "coco_id", "coco_image_id"), "vg": ("vg_id", "vg_image_id")}


@dataclass(frozen=True)
class ImageMatch:
    """What an `ImageList` found among some photos."""

    keys: frozenset[str]  # the `image_key`s to leave out
    entries: int
    matched: int
    message: str


@dataclass(frozen=True)
class ImageList:
    path: str
    entries: tuple[str, ...]
    _by_name: Mapping[str, list[str]]
    _remark: str

    @classmethod
    def parse(cls, file: UserList) -> "ImageList":
        records, remark = file.records({*_PATHS, *_NAMES, *_NUMBERS, *_DATASETS["coco"], *_DATASETS["vg"]})
        entries = tuple(dict.fromkeys(filter(None, _entries(records, file.path))))
        by_name = defaultdict(list)
        for entry in entries:
            for name in _names_of_entry(entry):
                by_name[name].append(entry)
        return cls(file.path, entries, dict(by_name), remark)

    def match(self, photos: Iterable[tuple[str, str]]) -> ImageMatch:
        """Find the listed photos among pairs of `image` and `image_key`. Fails if no entry matches."""
        keys, matched = set(), set()
        numbers: dict[str, set[str]] = {"coco": set(), "vg": set()}  # bare ones, by where they were found
        for image, key in photos:
            for name, entry in self._hits(image, key):
                keys.add(key)
                matched.add(entry)
                if len(_names_of_number(entry)) == 2 and (dataset := name.partition("/")[0]) in numbers:
                    numbers[dataset].add(entry)
        if not matched:
            problem = f"none of its {len(self.entries):,} entries matches an image"
            problem += f" ({quoted(self.entries)})" if self.entries else ""
            remedy = "List COCO ids or file names, Visual Genome ids, or paths"
            raise InputError(self.path, "", problem, remedy)
        message = match_message(self.path, self.entries, matched, f", which leaves out {len(keys):,} photos")
        if any(numbers.values()):
            message += (
                f" Bare numbers are tried as both kinds of id: {len(numbers['coco']):,} matched COCO's"
                f" and {len(numbers['vg']):,} Visual Genome's. Write coco/831 or vg/831 to mean only one."
            )
        return ImageMatch(frozenset(keys), len(self.entries), len(matched), message + self._remark)

    def names(self, image: str, key: str) -> bool:
        """Whether an entry names the photo under this path. It may name other paths of the same key."""
        return bool(self._hits(image, key))

    def _hits(self, image: str, key: str) -> list[tuple[str, str]]:
        image = image.removeprefix(FLIPPED)
        ends = (*_tails(image), *_tails(splitext(image)[0]))  # VOC's lists have no extensions
        names = {key, image_key(image), f"is:{image}", *(f"ends:{tail}" for tail in ends)}
        return [(name, entry) for name in names for entry in self._by_name.get(name, ())]


def _entries(records: list[Record], path: str) -> Iterator[str]:
    firsts = [record.cells[0] if record.cells else "" for record in records]
    counted = [int(cell) for cell in firsts if cell.isdecimal()]
    is_indexed = len(counted) == len(firsts) and all(
        after == before + 1 for before, after in pairwise(counted)
    )
    is_indexed = is_indexed and counted[:1] in ([0], [1])
    for record in records:
        if entry := _named_entry(record):
            yield entry
            continue
        cells = record.unlabelled()
        if not record.columns and is_indexed and any(map(_is_photo, cells[1:])) and len(records) > 1:
            cells = cells[1:]
        files, photos = list(filter(_PICTURE.fullmatch, cells)), list(filter(_is_photo, cells))
        if len(photos) > 1 and not files and len(records) > 1 and photos[1].isdecimal():
            problem = f"{photos[0]} and {photos[1]} could each be the photo's id"
            raise InputError(path, record.place, problem, "Add a header that calls the right column image_id")
        if len(records) == 1 and not record.columns:  # all on one line
            yield from files or photos or cells[:1]
        else:
            yield from files or photos[:1] or cells[:1]


def _named_entry(record: Record) -> str:
    if not record.columns:
        return ""
    for dataset, columns in _DATASETS.items():
        if (number := record.cell(columns)).isdecimal() and int(number):
            return f"{dataset}/{number}"
    return record.cell((*_PATHS, *_NAMES, *_NUMBERS))


def _is_photo(cell: str) -> bool:
    return cell.isdecimal() or bool(_KEY.fullmatch(cell) or _PICTURE.fullmatch(cell))


def _names_of_number(entry: str) -> list[str]:
    if not entry.isdecimal() or len(entry) > 20:
        return []
    # Only COCO pads its ids to 12 digits.
    return [f"coco/{int(entry)}"] if len(entry) == 12 else [f"coco/{int(entry)}", f"vg/{int(entry)}"]


def _names_of_entry(entry: str) -> list[str]:
    if names := _names_of_number(entry):
        return [*names, f"ends:{entry}"]
    path = entry.replace("\\", "/").removeprefix("./").removeprefix(FLIPPED)
    by_path = [f"ends:{path}", *(f"is:{tail}" for tail in _tails(path))]
    if found := _KEY.fullmatch(path):
        return [f"{found[1].lower()}/{int(found[2])}", f"is:{path}"]
    if found := _COCO_2017_NAME.fullmatch(path):  # or a video's frame
        return [f"coco/{int(found[1])}", *by_path]
    for spelling in (path, f"{path}.jpg"):
        if (key := image_key(spelling)) != spelling:
            return [key]
    return by_path


def _tails(path: str) -> list[str]:
    parts = path.split("/")
    return ["/".join(parts[start:]) for start in range(len(parts))]
