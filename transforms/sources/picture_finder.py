"""Find the picture that an annotation means. Tools state its path from any folder, or its name alone."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from functools import lru_cache, partial
from posixpath import basename, dirname

from .listing import SourceFolder, is_picture, shared_parts, stem_of

_MASKS = re.compile(r"(?i)(^|/)(segmentation(class|object)\w*|masks?)(/|$)")
_SPLIT = re.compile(r"(train|val|test)(?:ing|id|idation)?(?![a-z])")
_FEW = 8  # folders with a picture of one name


class PictureFinder:
    def __init__(self, folder: SourceFolder) -> None:
        self._by_stem: dict[str, dict[str, list[str]]] = defaultdict(dict)  # and then by folder
        for path in filter(is_picture, folder.sizes):
            self._by_stem[stem_of(path)].setdefault(dirname(path), []).append(path)
        self._homes = sorted({home for homes in self._by_stem.values() for home in homes})
        self._ranked = lru_cache(maxsize=64)(self._rank)

    def nearest(self, stated: str, beside: str) -> str | None:
        """Of the pictures with the stated stem, the nearest to the annotation file or folder `beside`."""
        if not (homes := self._by_stem.get(stem_of(stated))):
            return None
        if len(homes) == 1:
            (home,) = homes
        elif len(homes) <= _FEW:
            home = max(sorted(homes), key=partial(_nearness, dirname(stated), beside))
        else:  # frames of many videos
            home = next(home for home in self._ranked(dirname(stated), beside) if home in homes)
        name = basename(stated).lower()
        exact = [path for path in homes[home] if basename(path).lower() == name]
        return exact[0] if exact else None if _MASKS.search(home) else homes[home][0]

    def _rank(self, stated: str, beside: str) -> list[str]:
        return sorted(self._homes, key=partial(_nearness, stated, beside), reverse=True)


@lru_cache(maxsize=1 << 12)
def _nearness(stated: str, beside: str, home: str) -> tuple[int, ...]:
    parts, own, words = home.split("/"), _words(home), _words(beside)
    stated_tail = shared_parts(parts[::-1], stated.split("/")[::-1]) if stated else 0
    shared = shared_parts(parts, beside.split("/"))
    return not _MASKS.search(home), stated_tail, shared, len(own & words), -len(own - words)


@lru_cache(maxsize=1 << 12)
def _words(path: str) -> frozenset[str]:
    """The words of a path, with a split's several spellings as one."""
    return frozenset(
        re.findall(r"[a-z]+|\d+", _SPLIT.sub(r" \1 ", path.lower().replace("trainval", "train val")))
    )


def _splits(path: str) -> frozenset[str]:
    return _words(path) & {"train", "val", "test"}


def without_other_splits(found: Mapping[str, Sequence[str | None]]) -> dict[str, list[str | None]]:
    """Of the pictures found for each annotation file, drop the namesakes of its missing ones.

    They show by lying in another split's folder, whose own annotations name them too.
    """
    owned = {
        path
        for file, paths in found.items()
        for path in paths
        if path and _splits(file) & _splits(dirname(path))
    }
    kept = {}
    for file, paths in found.items():
        foreign = {
            path
            for path in paths
            if path in owned and _splits(file) and not _splits(file) & _splits(dirname(path))
        }
        mistaken = 2 * len(foreign) > len(set(paths) - {None})
        kept[file] = [None if mistaken and path in foreign else path for path in paths]
    return kept
