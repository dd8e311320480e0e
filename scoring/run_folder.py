"""Write a run, so that a killed one resumes and several shards can share the folder.

Scores are appended in small files, each named by its hash, beside a file with a stamp of each row's inputs.
Finishing merges them and writes the summary last.
"""

import os
import re
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from hashlib import sha256
from pathlib import Path
from typing import Any

import msgspec
import pyarrow as pa
import pyarrow.parquet as pq
from filelock import FileLock, Timeout

from ..schemas.errors import OptionError
from ..schemas.manifest import StoredFile
from ..schemas.rows import ROWS
from ..storage.folders import WORK, BusyError, LocalFolder, clear_unfinished
from ..storage.parquet import read_parquet
from ..storage.replacing import staging
from .run import FORMAT_VERSION, ROWS_FILE, SCORES_FOLDER, SUMMARY_FILE, Provenance, Summary, summarise

STAMP = "stamp"
_STAMPS_FOLDER = "stamps"
_IDENTITY_FILE = "run.json"
_PART = re.compile(r"part-[0-9a-f]{16}\.parquet")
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
        if held and taken and (changes := _changes(held, _identity(provenance))):
            raise self.refusal(changes)

    def refusal(self, changes: list[str]) -> OptionError:
        return OptionError(
            f"{self.path} holds a different run ({'; '.join(changes)}), and a run never mixes the two."
            " Give another --out, or the first command again."
        )

    def held_model(self) -> dict[str, Any]:
        """The model of the scores that are here, if there are any."""
        held = self._held_identity()
        return held.model if held and self._parts() else {}

    @contextmanager
    def claim(self, provenance: Provenance, shard: str | None = None) -> Iterator[None]:
        """Hold the folder for one shard, or alone for the whole run."""
        locks = self.path / WORK
        locks.mkdir(parents=True, exist_ok=True)
        whole = FileLock(locks / "run.lock", timeout=_SHARD_WAIT if shard else 0)
        with ExitStack() as held:
            try:
                held.enter_context(whole)
                self.check(provenance)
                # A run without scores gives way to another, unless its shards are at work.
                is_new = self._held_identity() != _identity(provenance)
                for path in locks.glob("shard-*.lock") if is_new or not shard else ():
                    with FileLock(path, timeout=0):
                        pass
                if shard:
                    held.enter_context(FileLock(locks / f"shard-{shard}.lock", timeout=0))
            except Timeout:
                raise BusyError(str(self.path)) from None
            if is_new:
                self._files.write(_IDENTITY_FILE, _pretty(_identity(provenance)), durable=True)
            (self.path / SCORES_FOLDER).mkdir(exist_ok=True)
            if shard:
                whole.release()
            yield

    def scores(self) -> pa.Table | None:
        """All scores so far, with their stamps or null. A damaged file is passed over."""
        tables = []
        for path in self._parts():
            data = path.read_bytes()
            if _part_name(data) == path.name:
                scores = read_parquet(data)
                stamps = pa.nulls(len(scores), pa.string())
                with suppress(OSError, pa.ArrowException):
                    stamps = pq.ParquetFile(self.path / _STAMPS_FOLDER / path.name).read()[STAMP]
                tables.append(scores.append_column(STAMP, stamps))
        return pa.concat_tables(tables, promote_options="default") if tables else None

    def add(self, scores: pa.Table) -> None:
        for name, data in _part_files(scores).items():
            self._files.write(name, data, durable=True)
        (self.path / SUMMARY_FILE).unlink(missing_ok=True)

    def finish(self, rows: pa.Table, provenance: Provenance, **facts: Any) -> Summary:
        """Make these scored rows the run's only content, and write their summary with the files' hashes."""
        rows = rows.sort_by("id").combine_chunks()
        files = _part_files(rows.drop_columns(ROWS.names[1:])) | {
            ROWS_FILE: _parquet(rows.select(ROWS.names))
        }
        *_, merged, rows_file = (
            StoredFile(name, len(rows), len(data), sha256(data).hexdigest()) for name, data in files.items()
        )
        summary = summarise(rows, provenance, **facts, shards=[merged], rows_file=rows_file)
        files[SUMMARY_FILE] = _pretty(summary)
        parts = [*self._parts(), *filter(_is_part, self.path.glob(f"{_STAMPS_FOLDER}/*"))]
        with staging(self._files) as stage:
            for name, data in files.items():
                stage.write(name, data)
            # The merged scores arrive before their parts go, so that a kill loses none.
            (self.path / SUMMARY_FILE).unlink(missing_ok=True)
            stage.swap(leaving=[], arriving=list(files)[:-1])
            for path in parts:
                if path.name != Path(merged.path).name:
                    path.unlink()
            stage.swap(leaving=[], arriving=[SUMMARY_FILE])
        for folder in ("", SCORES_FOLDER, _STAMPS_FOLDER):
            clear_unfinished(self.path / folder)
        return summary

    def _parts(self) -> list[Path]:
        return sorted(filter(_is_part, self.path.glob(f"{SCORES_FOLDER}/*")))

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


def _part_files(scores: pa.Table) -> dict[str, bytes]:
    """The stamps come first, as scores without them are scored again."""
    data = _parquet(scores.select([name for name in scores.column_names if name != STAMP]))
    stamps = {_STAMPS_FOLDER: _parquet(scores.select([STAMP]))} if STAMP in scores.column_names else {}
    return {f"{folder}/{_part_name(data)}": own for folder, own in (stamps | {SCORES_FOLDER: data}).items()}


def _parquet(table: pa.Table) -> bytes:
    sink = pa.BufferOutputStream()
    pq.write_table(table, sink, compression="zstd")
    return sink.getvalue().to_pybytes()


def _pretty(value: msgspec.Struct) -> bytes:
    return msgspec.json.format(msgspec.json.encode(value)) + b"\n"
