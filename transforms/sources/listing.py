"""The files below DATA, and the part of them that may be one source."""

import re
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
