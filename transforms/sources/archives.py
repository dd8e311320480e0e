"""Read the files in an archive as streams, without unpacking it."""

import gzip
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Collection, Iterator
from fnmatch import fnmatchcase
from posixpath import basename
from typing import IO, TypeVar, cast

from ...schemas.errors import InputError
from . import faults

T = TypeVar("T")
_DAMAGE = (EOFError, zlib.error, gzip.BadGzipFile, zipfile.BadZipFile, tarfile.TarError)


def is_bundle(name: str) -> bool:
    return name.endswith(".tar.gz")


def _holds_several(name: str) -> bool:
    return is_bundle(name) or "." not in basename(unpacked_name(name))


def unpacked_name(name: str) -> str:
    return name.removesuffix(".zip") if name.endswith(".zip") else name.removesuffix(".gz")


def check_start(name: str, head: bytes) -> None:
    """Refuse a file whose first bytes are not those of the text or the archive that its name promises."""
    is_archive = unpacked_name(name) != name
    if is_archive and head.startswith(b"PK" if name.endswith(".zip") else b"\x1f\x8b"):
        return
    faults.start_of_text(name, head)
    if is_archive:
        remedy = f"If it is already unpacked, name it {basename(unpacked_name(name))}; else replace it"
        raise InputError(name, "byte 0", "the file is not the archive that its name says", remedy)


def read_members(
    stream: IO[bytes],
    name: str,
    pattern: str,
    read: Callable[[IO[bytes], str], Iterator[T]],
    skip: Collection[str] = (),
) -> Iterator[T]:
    """Call `read` with the stream and name of a plain file, or of an archive's files that fit `pattern`."""
    if unpacked_name(name) == name:
        yield from read(stream, name)
        return
    check_start(name, stream.read(faults.HEAD_BYTES))
    stream.seek(0)
    found = False
    try:
        for member, opened in _members(stream, name, pattern):
            found = True
            if member not in skip:
                yield from read(opened, f"{name}/{member}" if _holds_several(name) else name)
    except _DAMAGE as error:
        problem = f"the archive is truncated or damaged ({error})"
        raise InputError(name, f"byte {stream.tell()}", problem, faults.MEND) from None
    if not found:
        raise InputError(name, "", f"the archive holds no {pattern}", faults.WRONG_FILE)


def _members(stream: IO[bytes], name: str, pattern: str) -> Iterator[tuple[str, IO[bytes]]]:
    def wanted(path: str) -> bool:
        return fnmatchcase(basename(path), pattern) and not basename(path).startswith(".")

    if name.endswith(".zip"):
        with zipfile.ZipFile(stream) as archive:
            for path in filter(wanted, archive.namelist()):
                try:
                    opened = archive.open(path)
                except (RuntimeError, ValueError) as error:  # a password, a rare compression, a bad offset
                    raise InputError(name, path, str(error), "Unpack it with another program") from None
                with opened:
                    yield basename(path), opened
        return
    with gzip.GzipFile(fileobj=stream, mode="rb") as unzipped:
        if not is_bundle(name):
            yield basename(unpacked_name(name)), cast(IO[bytes], unzipped)
            return
        with tarfile.open(fileobj=unzipped, mode="r:") as bundle:
            for member in bundle:
                if member.isfile() and wanted(member.name):
                    yield basename(member.name), cast(IO[bytes], bundle.extractfile(member))
        while unzipped.read(1 << 20):  # the checksum comes last
            pass
