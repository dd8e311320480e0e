"""Give each picture the key of its photo: the same in every source, and never that of another photo."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Mapping, Sequence
from itertools import pairwise
from typing import NamedTuple

from ...schemas.errors import InputError
from ...schemas.images import coco_number, image_key
from .context import Context
from .listing import stem_of
from .source import Photo

_MOST_PATHS_OF_A_PHOTO = 2  # in one source; an id on more is a placeholder
_COCO_SPLIT = re.compile(r"(?:^|/)(?:train|val|test|unlabeled)201[457]$")
_CALLED_COCO = re.compile(r"(?i)(?:^|/)(?:(?:ms)?coco|lvis)[\d_-]*(?:/|$)")
_ROBOFLOW_COPY = re.compile(r"(.+?)(?:_(?i:jpe?g|png|bmp|webp|tiff?))?\.rf\.[0-9A-Za-z]+")


class _Origin(NamedTuple):
    source: str
    name: str  # of the photo, of which a picture may be a copy
    place: str  # tells it from other photos of that name


def assign_keys(photos: Mapping[str, Sequence[Photo]], context: Context) -> None:
    """Fill `context.keys` for the pictures that each source names.

    A stated COCO id comes first, then a name that is COCO's or Visual Genome's. A dataset's other pictures go
    by their stem, which is the same in every format, unless another picture has it too.
    """
    stated: dict[str, int] = {}
    origins: dict[str, _Origin] = {}
    for source, listed in photos.items():
        for path, coco_id in _believable_ids(listed):
            stated[path] = min(coco_id, stated.get(path, coco_id))
        for path, _ in listed:
            origins.setdefault(path, _origin(source, path))
    unstated = {path: origin for path, origin in origins.items() if path not in stated}
    shared = _repeated([origin.name for origin in set(unstated.values())])
    frames = _folders_of_frames(unstated, shared, has_company=len(photos) > 1)
    by_stem = {photo.path for source in context.named_by_stem for photo in photos[source]}

    for path, (_, name, place) in origins.items():
        _check_path(path)
        if context.is_in_vg(path):
            continue
        if path in stated:
            key = f"coco/{stated[path]}"
        elif (number := coco_number(name)) and _folder(path) not in frames:
            key = f"coco/{number}"
        elif not number and image_key(path) != path:
            continue
        else:
            key = name if path in by_stem and name not in shared else place
        context.keys[path] = key


def are_cocos_photos(paths: Collection[str]) -> bool:
    """Whether pictures have both COCO's folders and its names."""
    names = set(map(stem_of, paths))
    in_its_folders = all(map(_COCO_SPLIT.search, set(map(_folder, paths))))
    return in_its_folders and all(map(coco_number, names)) and not _count_in_steps(names)


def _origin(source: str, path: str) -> _Origin:
    stem = stem_of(path)
    if ".rf." in stem and (copy := _ROBOFLOW_COPY.fullmatch(stem)):
        return _Origin(source, copy[1], f"{source}/{copy[1]}")
    return _Origin(source, stem, path)


def _check_path(path: str) -> None:
    if not path.isascii() and any("\ud800" <= letter <= "\udfff" for letter in path):
        raise InputError(ascii(path), "", "the picture's name is not UTF-8", "Rename it")
    if path.startswith("flipped/"):
        problem = "no picture's path may start with `flipped/`, as that marks the rows on flipped pictures"
        raise InputError(path, "", problem, "Rename the folder")


def _believable_ids(photos: Sequence[Photo]) -> list[tuple[str, int]]:
    stated = {(path, coco_id) for path, coco_id in photos if coco_id and coco_id > 0}
    paths = Counter(coco_id for _, coco_id in stated)
    return [(path, coco_id) for path, coco_id in stated if paths[coco_id] <= _MOST_PATHS_OF_A_PHOTO]


def _folder(path: str) -> str:
    return path.rpartition("/")[0]


def _repeated(names: Sequence[str]) -> set[str]:
    return {name for name, count in Counter(names).items() if count > 1}


def _count_in_steps(names: Collection[str]) -> bool:
    numbers = sorted(filter(None, map(coco_number, names)))
    steps = Counter(later - earlier for earlier, later in pairwise(numbers))
    return len(numbers) > 2 and max(steps.values()) > 0.6 * steps.total()


def _folders_of_frames(origins: Mapping[str, _Origin], shared: set[str], has_company: bool) -> set[str]:
    """The folders whose twelve-digit names are not COCO's. Trainers make people copy its layout and names."""
    folders = defaultdict(set)
    for path, origin in origins.items():
        if len(origin.name) == 12 and origin.name.isdecimal():
            folders[_folder(path)].add(origin)
    numbered = set().union(*folders.values())
    twice_in_a_source = _repeated([f"{origin.source}/{origin.name}" for origin in numbered])

    def are_frames(folder: str, found: set[_Origin]) -> bool:
        names = {origin.name for origin in found}
        if any(f"{one.source}/{one.name}" in twice_in_a_source for one in found) or not all(
            map(coco_number, names)
        ):
            return True
        if has_company and _CALLED_COCO.search(folder):  # it was put beside other sources to meet them
            return False
        return _count_in_steps(names) or bool(names & shared and not _COCO_SPLIT.search(folder))

    return {folder for folder, found in folders.items() if are_frames(folder, found)}
