"""Open and write a corpus folder."""

import hashlib
import os
from dataclasses import dataclass
from pathlib import Path

import msgspec
import pyarrow as pa
import pyarrow.parquet as pq

from .manifest import Manifest, StoredFile
from .rows import ROWS, fingerprint


@dataclass(frozen=True)
class Corpus:
    manifest: Manifest
    rows: pa.Table


def open_corpus(folder: str | os.PathLike[str]) -> Corpus:
    """Read a corpus."""
    manifest = msgspec.json.decode(Path(folder, "manifest.json").read_bytes(), type=Manifest)
    return Corpus(manifest, pa.concat_tables(pq.read_table(Path(folder, s.path)) for s in manifest.shards))


def write_corpus(folder: str | os.PathLike[str], rows: pa.Table, manifest: Manifest) -> Manifest:
    """Store rows as a corpus, and return the manifest with its shards, counts and fingerprint."""
    shard = Path(folder, "data/test-00000.parquet")
    shard.parent.mkdir(parents=True, exist_ok=True)
    pq.write_table(rows.cast(ROWS), shard)
    data = shard.read_bytes()
    stored = StoredFile(f"data/{shard.name}", len(rows), len(data), hashlib.sha256(data).hexdigest())
    manifest = msgspec.structs.replace(
        manifest, shards=[stored], rows=len(rows), fingerprint=fingerprint(rows["id"].to_pylist())
    )
    Path(folder, "manifest.json").write_bytes(msgspec.json.encode(manifest))
    return manifest
