"""The little that vlfoil asks of a place that holds files, and the local disk's answer."""

import os
import shutil
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from dataclasses import dataclass
from itertools import takewhile
from pathlib import Path
from typing import BinaryIO, Protocol

from ..schemas.errors import VlfoilError

WORK = ".vlfoil"  # below an output folder: the lock, staged files and scratch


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

    def write(self, name: str, data: bytes, *, durable: bool = False) -> None:
        path = self.root / name
        path.parent.mkdir(parents=True, exist_ok=True)
        unfinished = path.with_name(f".{os.urandom(8).hex()}")
        try:
            with unfinished.open("wb") as stream:
                stream.write(data)
                if durable:
                    stream.flush()
                    os.fsync(stream.fileno())
        except OSError as error:  # a failed write does not name its file
            raise OSError(error.errno, error.strerror, str(path)) from None
        unfinished.replace(path)

    def move(self, name: str, new_name: str) -> None:
        (self.root / new_name).parent.mkdir(parents=True, exist_ok=True)
        (self.root / name).rename(self.root / new_name)

    def moves_whole(self, name: str) -> bool:
        return not (self.root / name).is_symlink()

    def remove(self, name: str) -> None:
        with suppress(FileNotFoundError):
            shutil.rmtree(self.root / name)

    @contextmanager
    def lock(self) -> Iterator[None]:
        from filelock import FileLock, Timeout

        work = self.root / WORK
        new_parents = list(takewhile(lambda parent: not parent.exists(), work.parents))
        work.mkdir(parents=True, exist_ok=True)
        lock = FileLock(work / "lock", blocking=False)
        try:
            lock.acquire()
        except Timeout:
            raise BusyError(self.address()) from None
        if not (work / "lock").exists():  # its last holder removed it, just as this process took it
            lock.release()
            raise BusyError(self.address())
        try:
            yield
        finally:
            with suppress(OSError):  # stops at the first folder that holds something
                (work / "lock").unlink()
                for folder in (work, *new_parents):
                    folder.rmdir()
            lock.release()


def _size(entry: os.DirEntry[str]) -> int | None:
    if entry.is_dir():
        return None
    return entry.stat().st_size if entry.is_file() else 0  # a broken link fails when it is opened
