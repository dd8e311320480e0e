"""A folder at any address that Beam's `FileSystems` knows."""

import errno
import glob
import io
import shutil
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass
from functools import partial
from typing import Any, BinaryIO

from apache_beam.io.filesystem import BeamIOError, CompressionTypes, FileMetadata
from apache_beam.io.filesystems import FileSystems

from ...schemas.errors import SetupError
from .lease import lease

_AS_STORED = CompressionTypes.UNCOMPRESSED


@dataclass(frozen=True)
class RemoteFolder:
    root: str

    def __post_init__(self) -> None:
        try:
            FileSystems.get_filesystem(self.root)
        except ValueError:
            remedy = "gs:// needs `pip install 'vlfoil[gcp]'`, and s3:// needs 'vlfoil[aws]'"
            raise SetupError(f"Beam has no file system for {self.root}. {remedy}.") from None

    def address(self, name: str = "") -> str:
        return f"{self.root}/{name}" if name else self.root

    def entries(self, name: str = "") -> dict[str, int | None]:
        found: dict[str, int | None] = {}
        for below, file in self.walk(name).items():
            first, slash, _ = below.partition("/")
            if first:  # consoles mark a folder with an empty object
                found[first] = None if slash else file.size_in_bytes
        return found

    def walk(self, name: str) -> dict[str, FileMetadata]:
        """Every file below a subfolder, by its path from there."""
        prefix = f"{self.address(name)}/"
        with self._as_os_error(name):
            files = FileSystems.match([f"{glob.escape(prefix)}**"])[0].metadata_list
        return {file.path.removeprefix(prefix): file for file in files}

    def open(self, name: str) -> BinaryIO:
        with self._as_os_error(name):
            stream = FileSystems.open(self.address(name), compression_type=_AS_STORED)
        return io.BufferedReader(_Download(stream, partial(self._as_os_error, name)))

    def write(self, name: str, data: bytes, *, durable: bool = False) -> None:
        self.upload(name, io.BytesIO(data))

    def upload(self, name: str, stream: BinaryIO) -> None:
        with (
            self._as_os_error(name),
            FileSystems.create(self.address(name), compression_type=_AS_STORED) as out,
        ):
            shutil.copyfileobj(stream, out)

    def move(self, name: str, new_name: str) -> None:
        with self._as_os_error(name):
            parent = self.address(new_name).rpartition("/")[0]
            if FileSystems.get_filesystem(parent).has_dirs() and not FileSystems.exists(parent):
                FileSystems.mkdirs(parent)
            FileSystems.rename([self.address(name)], [self.address(new_name)])

    def moves_whole(self, name: str) -> bool:
        return False

    def remove(self, name: str) -> None:
        if paths := [file.path for file in self.walk(name).values()]:
            with self._as_os_error(name):
                FileSystems.delete(paths)

    def lock(self) -> AbstractContextManager[None]:
        return lease(self)

    @contextmanager
    def _as_os_error(self, name: str) -> Iterator[None]:
        try:
            yield
        except Exception as error:  # each store's client has its own types
            is_absent = isinstance(error, FileNotFoundError) or getattr(error, "code", None) == 404
            raise OSError(
                errno.ENOENT if is_absent else None, _root_cause(error), self.address(name)
            ) from error


class _Download(io.RawIOBase):
    """Google's reader makes no request until it is read, so every call can fail."""

    def __init__(self, stream: BinaryIO, as_os_error: Callable[[], AbstractContextManager[None]]) -> None:
        self._stream, self._as_os_error = stream, as_os_error

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def readall(self) -> bytes:
        with self._as_os_error():
            return self._stream.read()

    def readinto(self, buffer: Any) -> int:
        with self._as_os_error():
            data = self._stream.read(len(buffer))
        buffer[: len(data)] = data
        return len(data)

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        with self._as_os_error():
            return self._stream.seek(offset, whence)

    def tell(self) -> int:
        return self._stream.tell()

    def close(self) -> None:
        self._stream.close()
        super().close()


def _root_cause(error: Exception) -> str:
    while isinstance(error, BeamIOError) and error.exception_details:
        error = next(iter(error.exception_details.values()))
    return str(getattr(error, "message", None) or error)
