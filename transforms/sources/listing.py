"""The files below DATA, and the part of them that may be one source."""

import re
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import IO

Opener = Callable[[str], IO[bytes]]
PICTURE_ENDINGS = (
    ".jpg",
    ".jpeg",
    ".png",
    ".bmp",
    ".webp",
    ".tif",
    ".tiff",
    ".gif",
    ".avif",
    ".mpo",
    ".jfif",
)
MOST_DOCUMENTS = 200  # a folder with more JSON files has one for each picture, in some other format
_MASK = re.compile(r"(?i)(^|/)(segmentation(class|object)\w*|masks?)/")


def is_picture(name: str) -> bool:
    return name.lower().endswith(PICTURE_ENDINGS)


def is_hidden(name: str) -> bool:
    return name.startswith(".") or name in ("__MACOSX", "lost+found")


def stem_of(path: str) -> str:
    name = path.rpartition("/")[2]
    return name.rpartition(".")[0] or name


def shared_parts(one: Sequence[str], other: Sequence[str]) -> int:
    """How many parts two paths have in common at their start."""
    pairs = enumerate(zip(one, other, strict=False))
    return next((n for n, (mine, theirs) in pairs if mine != theirs), min(len(one), len(other)))


def as_path(text: str) -> str:
    """A path as another system or tool wrote it, with plain slashes."""
    path = text.strip().replace("\\", "/")
    return re.sub(r"(?<=/)\.?/+|^(\./+)+", "", path) if "./" in path or "//" in path else path


@dataclass(frozen=True)
class Listing:
    sizes: Mapping[str, int]  # by path below DATA
    open: Opener
    threads: int = 1  # that pay, for opening many small files

    @cached_property
    def pictures_by_stem(self) -> dict[str, list[str]]:
        found = defaultdict(list)
        for path in sorted(filter(is_picture, self.sizes)):
            found[stem_of(path)].append(path)
        return dict(found)


@dataclass(frozen=True)
class SourceFolder:
    """A folder of DATA, or what is left of DATA itself."""

    name: str
    root: str  # "" or "name/"
    sizes: Mapping[str, int]  # of its files at any depth, by path below DATA, in order
    data: Listing

    @cached_property
    def documents(self) -> list[str]:
        return [path for path in self.sizes if not is_picture(path)]

    def head(self, path: str) -> bytes:
        with self.data.open(path) as stream:
            return stream.read(1 << 16)

    def nearest_picture(self, stated: str, beside: str) -> str | None:
        """The picture that the annotation file `beside` means, among those of the stated name or stem."""
        found = [path for path in self.data.pictures_by_stem.get(stem_of(stated), ()) if path in self.sizes]
        name = stated.rpartition("/")[2].lower()
        found = [path for path in found if path.lower().endswith(name)] or [
            p for p in found if not _MASK.search(p)
        ]
        if len(found) < 2:
            return found[0] if found else None
        folders, words = beside.split("/")[:-1], _words(beside)

        def nearness(path: str) -> tuple[int, ...]:
            parts = path.split("/")
            stated_tail = shared_parts(parts[::-1], stated.split("/")[::-1])
            own = _words(path.rpartition("/")[0])
            is_mask = bool(_MASK.search(path))
            return not is_mask, stated_tail, shared_parts(parts, folders), len(own & words), -len(own - words)

        return max(found, key=nearness)


def _words(path: str) -> set[str]:
    """The words of a path, with a split's several spellings as one."""
    return {
        re.sub(r"^(train|val|test)[a-z]*", r"\1", word) for word in re.findall(r"[a-z]+|\d+", path.lower())
    }
