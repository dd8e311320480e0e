"""A finished run: its summary and its scored rows. It needs no corpus beside it."""

import hashlib
import os
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import msgspec
import pyarrow as pa
import pyarrow.compute as pc

from ..schemas.errors import InputError
from ..schemas.manifest import StoredFile
from ..schemas.rows import fingerprint, with_all_columns
from ..storage.parquet import read_parquet
from .metrics import Metrics, Tally

FORMAT_VERSION = 1
SUMMARY_FILE = "summary.json"
ROWS_FILE = "rows.parquet"
SCORES_FOLDER = "scores"

_REPAIR = "Give the same `vlfoil score` command again to repair the run"


class Provenance(msgspec.Struct, kw_only=True):
    model: dict[str, Any]  # name, family, weights hash, precision, resize, crop, ...
    corpus: dict[str, Any]  # fingerprint, origin, options
    selection: dict[str, Any]  # split, limit, seed, excluded images, paraphrases
    versions: dict[str, str] = {}
    # Where the inputs were, so that a report can find the pictures again.
    corpus_path: str = ""
    images: list[str] = []

    @property
    def ask(self) -> str | None:
        """How a chat or served model was asked."""
        return self.model.get("ask", "yes-no" if self.model.get("family") == "chat" else None)

    def tally(self, rows: pa.Table) -> Tally:
        return Tally(rows, self.ask, self.corpus.get("options", {}).get("min_scene_match"))


class Summary(Metrics, msgspec.Struct, kw_only=True):
    format_version: int = FORMAT_VERSION
    fingerprint: str
    skipped: int  # rows that could not be scored, and their twins
    skipped_by: dict[str, int] = {}  # the same, by reason
    skipped_images: int = 0
    skipped_pictures: list[str] = []  # the first of those, each with its fault
    unanswered: dict[str, int] = {}  # rows that a server refused or answered unreadably, without twins
    usage: dict[str, int] = {}  # a server's requests and tokens
    repeatable: bool = True  # False if a plug-in gave other scores for the same input
    excluded: int = 0  # rows left out by `--exclude-images`, twins included
    provenance: Provenance
    shards: list[StoredFile] = []
    rows_file: StoredFile | None = None  # `vlfoil.evaluate` writes no files

    def flat(self, prefix: str = "") -> dict[str, float]:
        """The accuracies and counts by name, for a logger."""
        estimates = {"overall": self.overall, **self.aspects, **self.cells}
        for section in ("subsets", "swaps", "twins", "swap_twins", "paraphrases"):
            estimates |= {f"{section}/{name}": found for name, found in getattr(self, section).items()}
        for name, found in self.hidden.items():
            estimates |= {f"hidden/{name}": found.hidden, f"whole/{name}": found.whole}
        figures = {name: found.accuracy for name, found in estimates.items()}
        figures |= {"overall_low": self.overall.low, "overall_high": self.overall.high}
        figures |= {"rows": self.rows, "ties": self.ties, "skipped": self.skipped}
        return {prefix + name: figure for name, figure in figures.items()}


class _Versioned(msgspec.Struct):
    format_version: int


@dataclass(frozen=True)
class Run:
    folder: Path
    summary: Summary
    rows: pa.Table  # the corpus's columns and the scores, sorted by id

    def tally(self, rows: pa.Table | None = None) -> Tally:
        """The verdicts on all of its rows, or on some of them."""
        return self.summary.provenance.tally(self.rows if rows is None else rows)


def summarise(rows: pa.Table, provenance: Provenance, **facts: Any) -> Summary:
    """`facts` are the summary's fields that the scored rows don't tell, such as `skipped`."""
    metrics = provenance.tally(rows).metrics(imported=provenance.corpus.get("origin") == "vl-checklist")
    return Summary(
        **msgspec.structs.asdict(metrics),
        **facts,
        fingerprint=fingerprint(rows["id"].to_pylist()),
        provenance=provenance,
    )


def open_run(folder: str | os.PathLike[str]) -> Run:
    """Read a finished run, and check its files against the summary."""
    folder = Path(folder)
    summary = _read_summary(folder)
    if not (summary.shards and summary.rows_file):
        raise InputError(str(folder / SUMMARY_FILE), "", "the summary lists no files", _REPAIR)
    scores = pa.concat_tables(_read_checked(folder, shard) for shard in summary.shards)
    rows = with_all_columns(_read_checked(folder, summary.rows_file))
    return Run(folder, summary, join_scores(rows, scores))


def join_scores(rows: pa.Table, scores: pa.Table) -> pa.Table:
    """Append each row's scores."""
    if not rows["id"].equals(scores["id"]):
        scores = scores.take(pc.index_in(rows["id"], scores["id"].combine_chunks()))
    for name in scores.column_names[1:]:
        rows = rows.append_column(name, scores[name])
    return rows


def _read_summary(folder: Path) -> Summary:
    path = folder / SUMMARY_FILE
    if not path.is_file():
        if (folder / SCORES_FOLDER).is_dir():
            remedy = "Give the same `vlfoil score` command again, without --shard"
            raise InputError(str(folder), "", f"the run is not finished (no {SUMMARY_FILE})", remedy)
        problem = f"this is not a run (no {SUMMARY_FILE})" if folder.exists() else "no such folder"
        raise InputError(str(folder), "", problem, "Give the --out folder of `vlfoil score`")
    text = path.read_bytes()
    try:
        version = msgspec.json.decode(text, type=_Versioned).format_version
        if version != FORMAT_VERSION:
            problem = f"the run has format version {version}, and this vlfoil reads {FORMAT_VERSION}"
            raise InputError(str(path), "", problem, "Upgrade vlfoil, or score again into a new folder")
        return msgspec.json.decode(text, type=Summary)
    except msgspec.DecodeError as error:
        raise InputError(str(path), "", f"the summary is damaged ({error})", _REPAIR) from None


def _read_checked(folder: Path, stored: StoredFile) -> pa.Table:
    path = folder / stored.path
    if not path.is_file():
        raise InputError(str(path), "", "the file is missing", _REPAIR)
    data = path.read_bytes()
    if hashlib.sha256(data).hexdigest() != stored.sha256:
        raise InputError(str(path), "", "the file is damaged: its hash is not the summary's", _REPAIR)
    return read_parquet(data)
