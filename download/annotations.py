"""Bring one annotation file into the data folder."""

import os
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from posixpath import basename
from typing import IO

from ..schemas.errors import InputError
from ..storage.folders import move_file, write_file
from ..transforms.sources import faults
from ..transforms.sources.archives import check_start, is_bundle, read_members, unpacked_name
from ..transforms.sources.source import Published
from .checks import as_failure, check_fetched
from .transfer import Fetcher, FetchFailure, forget_partial


def get_annotations(file: Published, address: str, data: Path, staging: Path, fetcher: Fetcher) -> bool:
    """Fetch and unpack a file, and say whether that was needed."""
    folder, staged = data / file.source / file.into, staging / f"{file.source}-{file.name}"
    placed = data / file.source / file.name
    if file.into and placed.exists() and not _is_there(file, folder):  # it holds more than is wanted
        _unpack(file, placed, folder, staging)
        return True
    if not staged.exists():  # else an earlier run stopped while unpacking
        if _is_there(file, folder):
            forget_partial(staged)
            return False
        fetcher.fetch(address, staged, partial(check_fetched, file))
    if unpacked_name(file.name) == file.name:
        _put_in_place(staged, folder / file.name)
    else:
        try:
            _unpack(file, staged, folder, staging)
        except FetchFailure:
            staged.unlink()
            raise
        staged.unlink()
    return True


def _is_there(file: Published, folder: Path) -> bool:
    """Whether a build would find the file, unpacked or not. A file that is plainly not it is an error."""
    content = file.content
    unpacked = [path for ending in ("", ".gz", ".zip") for path in folder.glob(content + ending)]
    found = unpacked or list(folder.glob(file.name))
    for path in found:
        with path.open("rb") as stream:
            try:
                check_start(str(path), stream.read(faults.HEAD_BYTES))
            except InputError as error:
                raise faults.of_published_file(error) from None
    return bool(found)


def _unpack(file: Published, archive: Path, folder: Path, staging: Path) -> None:
    """Take only the expected files, by their bare names, so that no path in the archive is ever followed."""
    staged: dict[str, Path] = {}

    def stage(stream: IO[bytes], member: str) -> Iterator[None]:
        final_name = basename(member) if is_bundle(file.name) else file.content
        staged[final_name] = staging / f"{len(staged)}.unpacked"
        write_file(staged[final_name], stream, durable=True)
        yield

    try:
        with archive.open("rb") as stream:
            list(read_members(stream, file.name, file.content, stage))
        for final_name, path in staged.items():
            _put_in_place(path, folder / final_name)
    except InputError as error:
        raise as_failure(error) from None
    finally:
        for path in staged.values():
            path.unlink(missing_ok=True)


def _put_in_place(staged: Path, target: Path) -> None:
    """A file that the user has there stays."""
    if os.path.lexists(target):
        staged.unlink()
    else:
        move_file(staged, target)
