"""Write a run, so that a killed one resumes and several shards can share the folder.

Scores are appended in small files, each named by its hash. Finishing merges them and writes the summary last.
"""

import os
import re
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from hashlib import sha256
from pathlib import Path
from typing import Any

import msgspec
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
from filelock import FileLock, Timeout

from ..schemas.errors import OptionError
from ..schemas.manifest import StoredFile
from ..schemas.rows import ROWS, fingerprint
from ..storage.folders import WORK, BusyError, LocalFolder
from .run import FORMAT_VERSION, ROWS_FILE, SCORES_FOLDER, SUMMARY_FILE, Provenance, Summary

_IDENTITY_FILE = "run.json"
_PART = re.compile(r"part-[0-9a-f]{16}\.parquet")
_UNFINISHED = re.compile(r"\.[0-9a-f]{16}")
_SHARD_WAIT = 10  # seconds; shards that start together take turns at the lock


class _Identity(msgspec.Struct):
    """What all scores in one folder have in common."""

    format_version: int
    corpus: str
    selection: dict[str, Any]
    model: dict[str, Any]


class RunFolder:
    def __init__(self, path: str | os.PathLike[str]) -> None:
        self.path = Path(path)
        self._files = LocalFolder(self.path)

    def check(self, provenance: Provenance) -> None:
        """Refuse a folder with another run or someone else's files. An empty `model` is not compared."""
        if self.path.exists() and not self.path.is_dir():
            raise OptionError(f"--out {self.path} is a file. Give a folder.")
        taken = [
            self.path / SUMMARY_FILE,
            self.path / ROWS_FILE,
            *self.path.glob(f"{SCORES_FOLDER}/*.parquet"),
        ]
        taken = [path for path in taken if path.exists()]
        held = self._held_identity()
        if foreign := [
            path for path in taken if not held or (path.parent != self.path and not _is_part(path))
        ]:
            raise OptionError(f"{foreign[0]} is not part of a vlfoil run. Move it, or give another --out.")
        if held and (changes := _changes(held, _identity(provenance))):
            raise OptionError(
                f"{self.path} holds a different run ({'; '.join(changes)}), and a run never mixes the two."
                " Give another --out, or the first command again."
            )

    @contextmanager
    def claim(self, provenance: Provenance, shard: str | None = None) -> Iterator[None]:
        """Hold the folder for one shard, or alone for the whole run."""
        locks = self.path / WORK
        locks.mkdir(parents=True, exist_ok=True)
        whole = FileLock(locks / "run.lock", timeout=_SHARD_WAIT if shard else 0)
        with ExitStack() as held:
            try:
                held.enter_context(whole)
                for path in [locks / f"shard-{shard}.lock"] if shard else list(locks.glob("shard-*.lock")):
                    lock = held.enter_context(FileLock(path, timeout=0))
                    if not shard:
                        lock.release()
            except Timeout:
                raise BusyError(str(self.path)) from None
            self.check(provenance)
            if not self._held_identity():
                self._files.write(_IDENTITY_FILE, _pretty(_identity(provenance)), durable=True)
            (self.path / SCORES_FOLDER).mkdir(exist_ok=True)
            if shard:
                whole.release()
            yield

    def scores(self) -> pa.Table | None:
        """All scores so far. A damaged file is passed over, so its rows are scored again."""
        tables = []
        for path in self._parts():
            data = path.read_bytes()
            if _part_name(data) == path.name:
                tables.append(pq.read_table(pa.BufferReader(data)))
        return pa.concat_tables(tables) if tables else None

    def add(self, scores: pa.Table) -> StoredFile:
        (self.path / SUMMARY_FILE).unlink(missing_ok=True)
        data = _parquet(scores)
        return self._store(f"{SCORES_FOLDER}/{_part_name(data)}", data, len(scores))

    def finish(
        self,
        rows: pa.Table,
        provenance: Provenance,
        skipped: int = 0,
        skipped_images: int = 0,
        excluded: int = 0,
    ) -> Summary:
        """Make these scored rows the run's only content, and write the summary."""
        rows = rows.take(pc.sort_indices(rows["id"])).combine_chunks()
        merged = self.add(rows.drop_columns([name for name in ROWS.names if name != "id"]))
        for path in self._parts():
            if path != self.path / merged.path:
                path.unlink()
        for path in (*self.path.glob(".*"), *self.path.glob(f"{SCORES_FOLDER}/.*")):
            if _UNFINISHED.fullmatch(path.name):
                path.unlink()
        imported = provenance.corpus.get("origin") == "vl-checklist"
        summary = Summary(
            **msgspec.structs.asdict(provenance.tally(rows).metrics(imported)),
            skipped=skipped,
            skipped_images=skipped_images,
            excluded=excluded,
            fingerprint=fingerprint(rows["id"].to_pylist()),
            provenance=provenance,
            shards=[merged],
            rows_file=self._store(ROWS_FILE, _parquet(rows.select(ROWS.names)), len(rows)),
        )
        self._files.write(SUMMARY_FILE, _pretty(summary), durable=True)
        return summary

    def _parts(self) -> list[Path]:
        return sorted(filter(_is_part, self.path.glob(f"{SCORES_FOLDER}/*")))

    def _store(self, name: str, data: bytes, rows: int) -> StoredFile:
        self._files.write(name, data, durable=True)
        return StoredFile(name, rows, len(data), sha256(data).hexdigest())

    def _held_identity(self) -> _Identity | None:
        path = self.path / _IDENTITY_FILE
        try:
            return msgspec.json.decode(path.read_bytes(), type=_Identity)
        except FileNotFoundError:
            return None
        except msgspec.DecodeError:
            raise OptionError(f"{path} is damaged, or not from vlfoil. Give another --out.") from None


def _identity(provenance: Provenance) -> _Identity:
    model = {key: value for key, value in provenance.model.items() if key != "device"}
    identity = _Identity(FORMAT_VERSION, provenance.corpus["fingerprint"], provenance.selection, model)
    return msgspec.json.decode(msgspec.json.encode(identity), type=_Identity)  # tuples become lists


def _changes(held: _Identity, wanted: _Identity) -> list[str]:
    def flat(identity: _Identity) -> dict[str, Any]:
        model = {f"model {key}": value for key, value in identity.model.items()} if wanted.model else {}
        return {"format": identity.format_version, "corpus": identity.corpus, **identity.selection, **model}

    before, now = flat(held), flat(wanted)
    changed = [key for key in before | now if before.get(key) != now.get(key)]
    return [f"{key} was {before.get(key)}, and is now {now.get(key)}" for key in changed]


def _is_part(path: Path) -> bool:
    return bool(_PART.fullmatch(path.name))


def _part_name(data: bytes) -> str:
    return f"part-{sha256(data).hexdigest()[:16]}.parquet"


def _parquet(table: pa.Table) -> bytes:
    sink = pa.BufferOutputStream()
    pq.write_table(table, sink, compression="zstd")
    return sink.getvalue().to_pybytes()


def _pretty(value: msgspec.Struct) -> bytes:
    return msgspec.json.format(msgspec.json.encode(value)) + b"\n"
