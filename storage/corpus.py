"""Open and write a corpus folder on the local disk."""

import os
from collections.abc import Iterable
from dataclasses import dataclass
from hashlib import sha256
from pathlib import Path

import msgspec
import pyarrow as pa

from ..schemas.errors import InputError, VlfoilError
from ..schemas.manifest import MANIFEST, Manifest, StoredFile, decode_manifest
from ..schemas.rows import fingerprint, with_all_columns
from .commit import open_draft, visible_names
from .folders import WORK, LocalFolder
from .parquet import read_parquet
from .shards import add_shards, add_table, with_shards

_SHARD_ROWS = 250_000
_IMAGES_IN_A_GROUP = 100  # Parquet is read a group at a time
_REBUILD = "Copy or build the corpus again"


@dataclass(frozen=True)
class Corpus:
    manifest: Manifest
    rows: pa.Table


def open_corpus(folder: str | os.PathLike[str]) -> Corpus:
    """Read a corpus, after checking its format version and each shard against the manifest."""
    manifest = read_manifest(folder)
    rows = pa.concat_tables(read_parquet(read_stored(folder, shard)) for shard in manifest.shards)
    listed = {shard.path for shard in manifest.shards}
    for name in visible_names(LocalFolder(Path(folder)), "data"):
        if name.endswith(".parquet") and f"data/{name}" not in listed:
            problem = "the manifest does not list this shard, so the folder is a mixture"
            raise InputError(str(Path(folder, "data", name)), "", problem, "Move it out of the corpus")
    return Corpus(manifest, with_all_columns(rows))


def read_manifest(folder: str | os.PathLike[str]) -> Manifest:
    path = Path(folder, MANIFEST)
    if path.is_file():
        manifest = decode_manifest(path.read_bytes(), str(path))
        if not manifest.shards:
            raise InputError(str(path), "", "the manifest lists no shards", _REBUILD)
        return manifest
    if Path(folder, WORK).exists():
        problem = f"{MANIFEST} is missing, as a build into this folder is under way or was killed"
        raise InputError(str(folder), "", problem, "Wait for that build, or run it again")
    problem = f"there is no {MANIFEST} here" if Path(folder).exists() else "there is no such folder"
    raise InputError(str(folder), "", problem, "Give the --out folder of `vlfoil build` or `vlfoil import`")


def read_stored(folder: str | os.PathLike[str], file: StoredFile) -> bytes:
    """The bytes of a file that the manifest lists, if they are the ones that were written."""
    path = Path(folder, file.path)
    if not path.is_file():
        raise InputError(str(path), "", "this shard is missing, though the manifest lists it", _REBUILD)
    data = path.read_bytes()
    if sha256(data).hexdigest() != file.sha256:
        problem = (
            f"this shard is damaged: its {len(data):,} bytes are not the {file.bytes:,} that were written"
        )
        raise InputError(str(path), "", problem, _REBUILD)
    return data


def write_corpus(
    folder: str | os.PathLike[str], rows: pa.Table, manifest: Manifest, *, images: Iterable[pa.Table] = ()
) -> Manifest:
    """Store rows in their order, and return the manifest with its shards, counts and fingerprint.

    Each table of `images` becomes a file under `images/`, which the card offers as a second configuration.
    """
    if not len(rows):
        raise VlfoilError(f"there are no rows to write, so {folder} was left as it was.")
    with open_draft(LocalFolder(Path(folder))) as draft:
        shards = [
            shard
            for number, start in enumerate(range(0, len(rows), _SHARD_ROWS))
            for shard in add_shards(draft, rows.slice(start, _SHARD_ROWS), number)
        ]
        pictures = [
            add_table(draft, f"images/images-{number:05}", table, _IMAGES_IN_A_GROUP)
            for number, table in enumerate(images)
        ]
        manifest = msgspec.structs.replace(manifest, rejected=[], why=[], images=pictures)
        manifest = with_shards(manifest, shards, fingerprint(rows["id"].to_pylist()))
        draft.commit(manifest)
    return manifest
