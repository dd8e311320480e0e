"""An export's record of its own files, so that the next export replaces those and no others."""

from hashlib import sha256
from pathlib import Path

import msgspec

from ...schemas.errors import OptionError
from ...storage.folders import LocalFolder
from ...storage.outputs import foreign_file
from .sheets import read_json

RECORD = ".vlfoil-export"


class Record(msgspec.Struct):
    files: dict[str, str] = {}  # SHA-256 by path
    sources: list[str] = []  # their licences follow the rows into an import
    mirrored: bool = False


def read_record(folder: Path) -> Record:
    path = folder / RECORD
    return read_json(path, Record, "that `vlfoil export` writes, or deleted") if path.exists() else Record()


def replace_files(folder: Path, files: dict[str, bytes], sources: list[str], mirrored: bool) -> None:
    """Put these files in place of the folder's last export."""
    if folder.is_file():
        raise OptionError(f"--out {folder} is a file. Give a folder.")
    store = LocalFolder(folder)
    with store.lock():
        old = read_record(folder).files
        # A record may have come with a download, so it can't name files outside its folder.
        inside = {name for name in old if (folder / name).resolve().is_relative_to(folder.resolve())}
        present = [name for name in sorted(inside | files.keys()) if (folder / name).exists()]
        for name in present:
            path = folder / name
            if path.is_dir() or sha256(path.read_bytes()).hexdigest() != old.get(name):
                raise foreign_file(path)
        for name in present:
            (folder / name).unlink()
        hashes = {name: sha256(data).hexdigest() for name, data in files.items()}
        store.write(RECORD, msgspec.json.encode(Record(hashes, sources, mirrored)))
        for name, data in files.items():
            store.write(name, data)
