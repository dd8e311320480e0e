"""Bring one annotation file into the data folder."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path
from posixpath import basename
from typing import IO

from ..schemas.errors import InputError
from ..transforms.sources import faults
from ..transforms.sources.archives import check_start, is_bundle, read_members, unpacked_name
from ..transforms.sources.source import Published
from .checks import as_failure, check_fetched
from .staging import copy_whole, put_in_place
from .transfer import Fetcher, forget_partial


def get_annotations(file: Published, address: str, data: Path, staging: Path, fetcher: Fetcher) -> bool:
    """Fetch and unpack a file, and say whether that was needed."""
    folder, staged = data / file.source / file.into, staging / f"{file.source}-{file.name}"
    if not staged.exists():  # else an earlier run stopped while unpacking
        if _is_there(file, folder):
            forget_partial(staged)
            return False
        fetcher.fetch(address, staged, partial(check_fetched, file))
    if unpacked_name(file.name) == file.name:
        put_in_place(staged, folder / file.name)
    else:
        _unpack(file, staged, folder)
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


def _unpack(file: Published, archive: Path, folder: Path) -> None:
    """Take only the expected files, by their bare names, so that no path in the archive is ever followed."""
    staged: dict[str, Path] = {}

    def stage(stream: IO[bytes], member: str) -> Iterator[None]:
        final_name = basename(member) if is_bundle(file.name) else file.content
        staged[final_name] = archive.with_name(f"{len(staged)}.unpacked")
        copy_whole(stream, staged[final_name])
        yield

    try:
        with archive.open("rb") as stream:
            list(read_members(stream, file.name, file.content, stage))
        for final_name, path in staged.items():
            put_in_place(path, folder / final_name)
    except InputError as error:
        archive.unlink()
        raise as_failure(error) from None
    finally:
        for path in staged.values():
            path.unlink(missing_ok=True)
    archive.unlink()
