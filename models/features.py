"""Find a picture's regions in feature files. Only an index of the files is held in memory."""

import hashlib
import os
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import lru_cache
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

from ..schemas.errors import InputError
from .feature_ids import picture_keys, record_keys
from .interface import Picture
from .regions import OSCAR, Regions, holds_regions, holds_tags, parse_regions, parse_tags, read_npz

_BUFFER = 1 << 20
_DAMAGE = (ValueError, KeyError, IndexError, TypeError, OSError, EOFError, zipfile.BadZipFile)


class _Place(NamedTuple):
    file: Path
    offset: int = 0
    line: int = 0  # 0 for a file that holds one picture


class _File(NamedTuple):
    path: Path
    size: int
    modified: int


def open_features(path: str | os.PathLike[str]) -> "Features":
    """Index a file, or a folder at any depth. A process reads unchanged files through only once."""
    path = Path(path).absolute()
    if not path.exists():
        raise InputError(str(path), "", "no such file or folder", "Check --features")
    if path.is_dir():
        found = [file for file in sorted(path.rglob("*")) if _may_hold_features(file)]
    else:
        tags = {path.with_name("predictions.tsv"), path.with_name(path.name.replace("feature", "label"))}
        found = [path, *sorted(tags - {path})]
    files = (_File(file, file.stat().st_size, file.stat().st_mtime_ns) for file in found if file.is_file())
    return _index(path, tuple(files))


@lru_cache(maxsize=1)
def _index(path: Path, files: tuple[_File, ...]) -> "Features":
    return Features(path, files)


def _may_hold_features(file: Path) -> bool:
    """Bottom-up attention's files are split as NAME.tsv.0, NAME.tsv.1 and so on."""
    ending = file.with_suffix("").suffix if file.suffix[1:].isdecimal() else file.suffix
    return ending in (".tsv", ".npz") and not file.name.startswith(".")


class Features:
    """Threads may share it."""

    def __init__(self, path: Path, files: tuple[_File, ...]) -> None:
        self.path = path
        self._regions: dict[str, _Place] = {}
        self._tags: dict[str, _Place] = {}
        archives = [file.path for file in files if file.path.suffix == ".npz"]
        for folder, group in groupby(archives, lambda archive: archive.parent):
            _add(self._regions, {archive.name: _Place(archive) for archive in group}, folder)
        for file in files:
            if file.path.suffix != ".npz":
                self._scan(file.path)
        if not self._regions:
            remedy = "Give .npz files, or unpacked .tsv files of bottom-up attention, LXMERT or OSCAR"
            raise InputError(str(path), "", "no region features were found there", remedy)
        # Not the contents: they run to tens of gigabytes.
        listing = repr([(file.path.name, file.size, file.modified) for file in files])
        self.stamp = hashlib.sha256(listing.encode()).hexdigest()[:16]

    def _scan(self, path: Path) -> None:
        places: dict[str, _Place] = {}
        index, offset = None, 0
        with path.open("rb", _BUFFER) as file:
            for number, line in enumerate(file, 1):
                if not line.isspace():
                    if index is None:
                        columns = _columns(line)
                        if not (holds_regions(columns) or holds_tags(columns)):
                            return  # captions, sizes and the like are published in the same folders
                        index = self._regions if holds_regions(columns) else self._tags
                    name = line[: line.find(b"\t")].decode("utf-8-sig", "replace")
                    places.setdefault(name, _Place(path, offset, number))
                offset += len(line)
        if index is not None:
            _add(index, places, path)

    def names(self, image: str, image_key: str) -> list[str]:
        return picture_keys(image, image_key)

    def has(self, image: str, image_key: str) -> bool:
        return any(name in self._regions for name in self.names(image, image_key))

    @property
    def has_tags(self) -> bool:
        return bool(self._tags)

    def read(self, picture: Picture) -> Regions:
        names = self.names(picture.image, picture.image_key)
        if (name := next(filter(self._regions.__contains__, names), None)) is None:
            problem = f"no regions for {picture.image} (tried the ids {', '.join(names)})"
            raise InputError(str(self.path), "", problem, "Check --features")
        with _reading(place := self._regions[name]):
            regions = parse_regions(_line(place)) if place.line else read_npz(place.file)
        if regions.layout == OSCAR and name in self._tags:
            with _reading(place := self._tags[name]):
                return replace(regions, tags=parse_tags(_line(place)))
        return regions


def _add(index: dict[str, _Place], places: dict[str, _Place], source: Path) -> None:
    for key, place in zip(record_keys(places, source), places.values(), strict=True):
        index.setdefault(key, place)


def _columns(line: bytes) -> list[bytes]:
    return line.rstrip(b"\r\n").split(b"\t")


def _line(place: _Place) -> list[bytes]:
    with place.file.open("rb", _BUFFER) as file:
        file.seek(place.offset)
        return _columns(file.readline())


@contextmanager
def _reading(place: _Place) -> Iterator[None]:
    try:
        yield
    except _DAMAGE as error:
        where = f"line {place.line}" if place.line else ""
        problem = f"the record is unreadable ({type(error).__name__}: {error})"
        raise InputError(str(place.file), where, problem, "Fetch or extract the features again") from error
