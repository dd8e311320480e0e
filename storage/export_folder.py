"""Replace an export. Its record leaves last and arrives first, so it always tells which files are missing."""

import hashlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from pathlib import Path

import msgspec

from ..schemas.errors import InputError
from ..schemas.manifest import Terms
from .folders import LocalFolder
from .replacing import in_the_way, staging

RECORD = ".vlfoil-export"
README = "README.md"
PICTURES = "pictures"  # the subfolder for copies of pictures

File = tuple[str, bytes | Iterator[bytes]]  # its path below the folder, and its content


class Record(msgspec.Struct):
    files: dict[str, str] = {}  # SHA-256 by path
    sources: list[str] = []  # their licences follow the rows into an import
    mirrored: bool = False
    terms: dict[str, Terms] = {}


def read_whole_export(folder: Path) -> Record:
    """The record of an export that has all its rows. Another benchmark's folder has an empty one."""
    record = _read_record(folder)
    if missing := [name for name in record.files if name != README and not (folder / name).exists()]:
        problem = (
            f"{len(missing):,} of this export's files are missing, so it was interrupted or copied in part"
        )
        remedy = f"Export it again. If you removed them on purpose, delete {folder / RECORD}"
        raise InputError(str(folder / missing[0]), "", problem, remedy)
    return record


def check_export_folder(folder: Path) -> None:
    """Stop, before any work is done, if the folder's last export has been edited."""
    _untouched_files(folder, [README])


def replace_export(folder: Path, files: Iterable[File], record: Record) -> None:
    """Put these files in place of the folder's last export, which a failure leaves whole."""
    store = LocalFolder(folder)
    with store.lock(), staging(store) as stage:
        hashes = {}
        for name, content in files:
            is_picture = name.startswith(f"{PICTURES}/")  # too many to wait for the disk on each
            running = hashlib.sha256()
            chunks = [content] if isinstance(content, bytes) else content
            stage.write(name, _tapped(chunks, running.update), durable=not is_picture)
            hashes[name] = running.hexdigest()
        stage.write(RECORD, msgspec.json.encode(msgspec.structs.replace(record, files=hashes)))
        old = _untouched_files(folder, hashes)
        stage.swap([*old, RECORD] if (folder / RECORD).exists() else old, [RECORD, *hashes])
        for emptied in sorted({parent for name in old for parent in Path(name).parents[:-1]}, reverse=True):
            with suppress(OSError):
                (folder / emptied).rmdir()


def _tapped(chunks: Iterable[bytes], listener: Callable[[bytes], None]) -> Iterator[bytes]:
    for chunk in chunks:
        listener(chunk)
        yield chunk


def _untouched_files(folder: Path, new: Iterable[str]) -> list[str]:
    """What is left of the last export. Raises if any of it, or a file with a new name, is the user's."""
    hashes = _read_record(folder).files
    # A record may have come with a download, so it can't name files outside its folder.
    root = folder.resolve()
    inside = {name for name in hashes if root in (folder / name).resolve().parents}
    present = [name for name in sorted({*inside, *new}) if (folder / name).exists()]
    for name in present:
        if not (folder / name).is_file() or _sha256(folder / name) != hashes.get(name):
            raise in_the_way(str(folder / name))
    return present


def _sha256(path: Path) -> str:
    with path.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()


def _read_record(folder: Path) -> Record:
    path = folder / RECORD
    try:
        return msgspec.json.decode(path.read_bytes(), type=Record) if path.exists() else Record()
    except (msgspec.DecodeError, UnicodeDecodeError) as error:
        raise InputError(str(path), "", f"this record is damaged ({error})", "Delete it") from None
