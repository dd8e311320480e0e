"""Give each picture the key of its photo: the same in every source, and never that of another photo."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Mapping, Sequence
from itertools import pairwise

from ...schemas.errors import InputError
from ...schemas.images import coco_number, image_key
from .context import Context
from .listing import stem_of
from .source import Photo

_MOST_PATHS_OF_A_PHOTO = 2  # in one source; an id on more is a placeholder
_COCO_FOLDER = re.compile(r"(?:^|/)(?:train|val|test|unlabeled)201[457]/[^/]*$|COCO_[a-z]+\d{4}_\d+[^/]*$")
_ROBOFLOW_COPY = re.compile(r"(.+?)(?:_(?i:jpe?g|png|bmp|webp|tiff?))?\.rf\.[0-9A-Za-z]+")


def assign_keys(photos: Mapping[str, Sequence[Photo]], context: Context) -> None:
    """Fill `context.keys` for the pictures that each source names.

    A stated COCO id comes first, then a name that is COCO's or Visual Genome's. A dataset's other pictures go
    by their stem, which is the same in every format, unless another picture has it too.
    """
    stated: dict[str, int] = {}
    origins: dict[
        str, tuple[str, str]
    ] = {}  # by path: the name of its photo, and what tells that from others
    for source, listed in photos.items():
        for path, coco_id in _believable_ids(listed):
            stated[path] = min(coco_id, stated.get(path, coco_id))
        for path, _ in listed:
            stem = stem_of(path)
            copy = _ROBOFLOW_COPY.fullmatch(stem) if ".rf." in stem else None
            origins.setdefault(path, (copy[1], f"{source}/{copy[1]}") if copy else (stem, path))
    unstated = {path: origin for path, origin in origins.items() if path not in stated}
    shared = {
        name for name, count in Counter(name for name, _ in set(unstated.values())).items() if count > 1
    }
    frames = _folders_of_frames(unstated, shared)
    by_stem = {photo.path for source in context.named_by_stem for photo in photos[source]}

    for path, (name, place) in origins.items():
        _check_path(path)
        if context.is_in_vg(path):
            continue
        if path in stated:
            key = f"coco/{stated[path]}"
        elif (number := coco_number(name)) and (is_named_by_coco(path) or _folder(path) not in frames):
            key = f"coco/{number}"
        elif not number and image_key(path) != path:
            continue
        else:
            key = name if path in by_stem and name not in shared else place
        context.keys[path] = key


def is_named_by_coco(path: str) -> bool:
    """Whether more than its twelve digits show that a picture is COCO's."""
    return bool(_COCO_FOLDER.search(path) and coco_number(stem_of(path)))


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


def _folders_of_frames(origins: Mapping[str, tuple[str, str]], shared: Collection[str]) -> set[str]:
    """The folders whose twelve-digit names are not COCO's: they recur, pass its last, or count in steps."""
    names = defaultdict(set)
    for path, (name, _) in origins.items():
        if len(name) == 12 and name.isdecimal():
            names[_folder(path)].add(name)

    def are_frames(found: set[str]) -> bool:
        steps = Counter(later - earlier for earlier, later in pairwise(sorted(map(int, found))))
        regular = len(found) > 2 and max(steps.values()) > 0.6 * steps.total()
        return regular or any(name in shared or not coco_number(name) for name in found)

    return {folder for folder, found in names.items() if are_frames(found)}
