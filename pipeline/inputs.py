"""What the launcher reads by itself: the input folder's listing, and the user's lists."""

import os
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from ..schemas.errors import InputError, OptionError
from ..storage.folders import Folder
from ..transforms.sources import WHAT_DATA_HOLDS, Listing
from ..transforms.sources.faults import reading
from ..transforms.sources.listing import is_hidden, is_picture
from .addresses import is_local

_PACKED = (".zip", ".gz")
_REQUESTS_AT_ONCE = 32
_UNPACKS_TO = 10  # times its size, roughly


def list_input(data: Folder, out: Folder) -> Listing:
    """The files in `DATA` at any depth, but for the corpus."""
    if data.address() == out.address():
        raise OptionError("--out is DATA itself. Give the corpus a folder of its own.")
    with reading(data.address()):
        sizes = dict(
            _local_files(data.address(), out.address()) if is_local(data) else _remote_files(data, out)
        )
    if not sizes:
        problem = "there is no such folder, or it is empty"
        if is_local(data) and Path(data.address()).is_file():
            problem = "this is a file, not a folder"
        raise InputError(data.address(), "", problem, WHAT_DATA_HOLDS)
    return Listing(sizes, data.open, 1 if is_local(data) else _REQUESTS_AT_ONCE)


def _local_files(
    folder: str, out: str, below: str = "", above: tuple[str, ...] = ()
) -> Iterator[tuple[str, int]]:
    real = os.path.realpath(folder)
    if real in above or not os.path.isdir(folder) or real == os.path.realpath(out):  # a link may lead back
        return
    with os.scandir(folder) as entries:
        for entry in entries:
            if is_hidden(entry.name):
                continue
            if entry.is_dir():
                yield from _local_files(entry.path, out, f"{below}{entry.name}/", (*above, real))
            else:  # a picture's size is of no use, and a broken link fails when it is opened
                measured = not is_picture(entry.name) and entry.is_file()
                yield below + entry.name, entry.stat().st_size if measured else 0


def _remote_files(data: Any, out: Folder) -> Iterator[tuple[str, int]]:
    for name, file in data.walk("").items():
        if not name.endswith("/") and name and not data.address(name).startswith(f"{out.address()}/"):
            yield name, file.size_in_bytes


def unpacked_size(name: str, size: int) -> int:
    return size * _UNPACKS_TO if name.endswith(_PACKED) else size
