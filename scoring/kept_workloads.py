"""Rows and decoded pictures, kept in memory between calls of `evaluate` for as long as their files stay."""

import os
import threading
from dataclasses import replace
from pathlib import Path

from PIL import Image

from ..models.interface import Picture
from ..schemas.manifest import MANIFEST
from ..schemas.rows import FLIPPED
from ..storage.pictures import ImageFolders, StrPath, as_folders
from .workload import Say, Selection, Workload

_WORKLOADS = 4

_Stat = tuple[int, int] | None
_kept: dict[object, "KeptWorkload"] = {}  # the latest last
_lock = threading.Lock()


class KeptWorkload:
    def __init__(self, work: Workload, files: list[str]) -> None:
        self.work = work
        self.room = 0  # bytes that all kept pictures may take
        self._stats = {file: _stat(file) for file in files}
        self._pictures: dict[str, tuple[Picture, bytes, tuple[int, int], dict]] = {}
        self._bytes = 0

    def is_current(self) -> bool:
        """A file that has gone leaves nothing stale."""
        return all(_stat(file) in (before, None) for file, before in self._stats.items())

    def load(self, image: str, image_key: str) -> Picture:
        if held := self._pictures.get(image):
            picture, data, size, info = held
            pixels = Image.frombytes("RGB", size, data)  # a copy, which the model may change
            pixels.info.update(info)
            return replace(picture, pixels=pixels)
        picture = self.work.inputs.show(image, image_key)
        if picture.pixels is not None:
            self._keep(picture, picture.pixels)
        return picture

    def _keep(self, picture: Picture, pixels: Image.Image) -> None:
        """Each call goes through the pictures in order, so evicting its own would leave nothing to reuse."""
        size = 3 * pixels.width * pixels.height
        with _lock:
            while sum(kept._bytes for kept in _kept.values()) + size > self.room:
                largest = max(_kept.values(), key=lambda kept: kept._bytes)
                if largest._bytes <= self._bytes + size:
                    return
                largest._bytes -= len(largest._pictures.popitem()[1][1])
            held = replace(picture, pixels=None), pixels.tobytes(), pixels.size, dict(pixels.info)
            self._pictures[picture.image] = held
            self._bytes += size


def kept_workload(
    corpus: StrPath, images: ImageFolders, selection: Selection, room: int, say: Say
) -> KeptWorkload:
    folders = as_folders(images)
    key = os.getcwd(), os.fspath(corpus), tuple(folders), selection
    with _lock:
        kept = _kept.pop(key, None)
        if kept is None or not kept.is_current() or room < kept.room:
            work = Workload(corpus, folders, None, selection, say)
            kept = KeptWorkload(work, _files(corpus, selection, work))
        kept.room, _kept[key] = room, kept
        for stale in list(_kept)[:-_WORKLOADS]:
            del _kept[stale]
    return kept


def _files(corpus: StrPath, selection: Selection, work: Workload) -> list[str]:
    """Every path at which another file would change the rows or the pictures."""
    images = {*work.rows["image"].unique().to_pylist(), *work.skips.faults}
    images |= {image.removeprefix(FLIPPED) for image in images}
    listed = os.fspath(selection.exclude_images or "")
    pictures = (path for image in images for path in work.inputs.pictures.candidates(image))
    return [str(Path(corpus, MANIFEST)), listed, listed.rpartition("#")[0], *pictures]


def _stat(file: str) -> _Stat:
    try:
        found = os.stat(file)
    except OSError:
        return None
    return found.st_size, found.st_ctime_ns
