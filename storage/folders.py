"""The little that vlfoil asks of a place that holds files, and the local disk's answer."""

import errno
import os
import re
import shutil
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from dataclasses import dataclass
from functools import partial
from itertools import takewhile
from pathlib import Path
from typing import IO, BinaryIO, Protocol

from ..schemas.errors import OptionError, VlfoilError

WORK = ".vlfoil"  # below an output folder: the lock, staged files and scratch
_UNFINISHED = re.compile(r"\.[0-9a-f]{16}")

Content = bytes | IO[bytes] | Iterator[bytes]


class BusyError(VlfoilError):
    """Another process is writing to the folder; a later try may work."""

    def __str__(self) -> str:
        return f"another vlfoil command is writing to {self.args[0]}. Wait for it, or choose another --out."


class Folder(Protocol):
    """Names are relative, with `/` between their parts. Failures are `OSError`s."""

    def address(self, name: str = "") -> str:
        """The full path or URL of a name."""

    def entries(self, name: str = "") -> dict[str, int | None]:
        """What lies directly in a subfolder, if it exists: a file's size, or None for a folder."""

    def open(self, name: str) -> BinaryIO:
        """Open a file as it is stored, to read and seek."""

    def write(self, name: str, data: bytes, *, durable: bool = False) -> None:
        """Store a file, which is never seen in part. A `durable` one outlasts a power cut."""

    def move(self, name: str, new_name: str) -> None:
        """Rename a file, or a subfolder for which `moves_whole` holds."""

    def moves_whole(self, name: str) -> bool:
        """Can this subfolder be renamed in one step?"""

    def remove(self, name: str) -> None:
        """Delete a subfolder with all that it holds, if it exists."""

    def lock(self) -> AbstractContextManager[None]:
        """Keep other writers out, or raise `BusyError`. A dead writer holds no lock."""


def read_file(folder: Folder, name: str) -> bytes:
    with folder.open(name) as stream:
        return stream.read()


@dataclass(frozen=True)
class LocalFolder:
    root: Path

    def address(self, name: str = "") -> str:
        return str(self.root / name)

    def entries(self, name: str = "") -> dict[str, int | None]:
        try:
            with os.scandir(self.root / name) as found:
                return {entry.name: _size(entry) for entry in found}
        except (FileNotFoundError, NotADirectoryError):
            return {}

    def open(self, name: str) -> BinaryIO:
        return (self.root / name).open("rb")

    def write(self, name: str, data: Content, *, durable: bool = False) -> None:
        write_file(self.root / name, data, durable=durable)

    def move(self, name: str, new_name: str) -> None:
        move_file(self.root / name, self.root / new_name)

    def moves_whole(self, name: str) -> bool:
        return not (self.root / name).is_symlink()

    def remove(self, name: str) -> None:
        with suppress(FileNotFoundError):
            shutil.rmtree(self.root / name)

    def lock(self) -> AbstractContextManager[None]:
        return holding(self.root / WORK)


def write_file(path: Path, content: Content, *, durable: bool = False) -> None:
    """Store bytes, a stream or chunks. The file is never seen in part, and a failure leaves nothing."""
    path.parent.mkdir(parents=True, exist_ok=True)
    unfinished = path.with_name(f".{os.urandom(8).hex()}")
    if hasattr(content, "read"):
        content = iter(partial(content.read, 1 << 20), b"")
    try:
        with unfinished.open("wb") as stream:
            stream.writelines(content if isinstance(content, Iterator) else [content])
            if durable:
                stream.flush()
                os.fsync(stream.fileno())
        unfinished.replace(path)
    except BaseException as error:
        with suppress(OSError):
            unfinished.unlink()
        if isinstance(error, OSError) and error.errno and error.filename in (None, str(unfinished)):
            raise OSError(error.errno, error.strerror, str(path)) from None
        raise


def move_file(path: Path, target: Path) -> None:
    target.parent.mkdir(parents=True, exist_ok=True)
    try:
        path.rename(target)
    except OSError as error:
        if error.errno != errno.EXDEV:  # a subfolder may be a link to another disk
            raise
        with path.open("rb") as stream:
            write_file(target, stream, durable=True)
        path.unlink()


def clear_unfinished(folder: Path) -> None:
    """Delete what a killed `write_file` left. The caller keeps other writers out."""
    for path in folder.glob(".*"):
        if _UNFINISHED.fullmatch(path.name):
            path.unlink()


@contextmanager
def holding(work: Path) -> Iterator[None]:
    """Lock a hidden folder, or raise `BusyError`. It goes if it is left empty, with parents made for it."""
    from filelock import FileLock, Timeout

    new_parents = list(takewhile(lambda parent: not parent.exists(), work.parents))
    if not (nearest := work.parents[len(new_parents)]).is_dir():
        raise OptionError(f"{nearest} is a file, not a folder. Name a new or an existing folder.")
    lock, is_busy = FileLock(work / "lock", blocking=False), False
    try:
        work.mkdir(parents=True, exist_ok=True)
        with suppress(Timeout):
            lock.acquire()
        # The last holder may have removed the file just as this process took it.
        if is_busy := not (lock.is_locked and (work / "lock").exists()):
            raise BusyError(str(work.parent))
        yield
    finally:
        with suppress(OSError):  # stops at the first folder that holds something
            if lock.is_locked and not is_busy:
                (work / "lock").unlink()
            for folder in (work, *new_parents):
                folder.rmdir()
        lock.release()


def _size(entry: os.DirEntry[str]) -> int | None:
    if entry.is_dir():
        return None
    return entry.stat().st_size if entry.is_file() else 0  # a broken link fails when it is opened
