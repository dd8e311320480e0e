"""The hidden folder in which files wait until they are whole."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

import filelock

from ..schemas.errors import OptionError

STAGING = ".vlfoil-download"


@contextmanager
def staging_in(folder: Path) -> Iterator[Path]:
    """Hold the staging folder of `folder` against other downloads. It stays only while work is unfinished."""
    staging = folder / STAGING
    try:
        staging.mkdir(parents=True, exist_ok=True)
    except (FileExistsError, NotADirectoryError):
        raise OptionError(f"{folder} is not a folder. Name a new or an existing folder.") from None
    lock = filelock.FileLock(staging / "lock", blocking=False)
    try:
        lock.acquire()
    except filelock.Timeout:
        raise OptionError(f"Another download is writing to {folder}. Wait until it has finished.") from None
    try:
        yield staging
    finally:
        if {path.name for path in staging.iterdir()} <= {"lock"}:
            shutil.rmtree(staging, ignore_errors=True)
        lock.release()


def copy_whole(stream: IO[bytes], staged: Path, durable: bool = True) -> None:
    with staged.open("wb") as file:
        shutil.copyfileobj(stream, file, 1 << 20)
        if durable:
            file.flush()
            os.fsync(file.fileno())


def put_in_place(staged: Path, target: Path) -> None:
    """Give a whole file its final name, unless something has that name already."""
    if os.path.lexists(target):
        staged.unlink()
    else:
        target.parent.mkdir(parents=True, exist_ok=True)
        # A source's folder may be a link to another disk, where a move is a slow copy.
        arrived = target.with_name(f".{target.name}.vlfoil")
        shutil.move(staged, arrived)
        arrived.replace(target)
