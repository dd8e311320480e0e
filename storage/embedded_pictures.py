"""Pictures inside an exported corpus: Parquet files with the rows' `image` and its `picture`."""

import os
import threading
from functools import lru_cache
from hashlib import file_digest
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from ..schemas.errors import InputError
from ..schemas.manifest import MANIFEST
from .corpus import read_manifest


class EmbeddedPictures:
    """Checks each file against the manifest, then reads one row group at a time."""

    def __init__(self, corpus: str | os.PathLike[str] | None) -> None:
        self.places: dict[str, tuple[Path, int, int]] = {}
        self._lock = threading.Lock()
        self._cached_group = lru_cache(maxsize=2)(_read_group)
        if corpus is None or not Path(corpus, MANIFEST).is_file():
            return
        for stored in read_manifest(corpus).images:
            path = Path(corpus, stored.path)
            _check(path, stored.sha256)
            with pq.ParquetFile(path) as file:
                for group in range(file.num_row_groups):
                    images = file.read_row_group(group, ["image"])["image"].to_pylist()
                    self.places |= {image: (path, group, row) for row, image in enumerate(images)}

    def read(self, image: str) -> bytes:
        path, group, row = self.places[image]
        with self._lock:
            return self._cached_group(path, group)[row]["bytes"].as_py()


def _check(path: Path, sha256: str) -> None:
    remedy = "Fetch or export the corpus again"
    if not path.is_file():
        raise InputError(str(path), "", "this file of pictures is missing", remedy)
    with path.open("rb") as stream:
        if file_digest(stream, "sha256").hexdigest() != sha256:
            raise InputError(str(path), "", "this file of pictures is damaged", remedy)


def _read_group(path: Path, group: int) -> pa.ChunkedArray:
    with pq.ParquetFile(path) as file:
        return file.read_row_group(group, ["picture"])["picture"]
