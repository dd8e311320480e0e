"""Open the runs of a report, on one set of rows."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc

from ...schemas.errors import OptionError
from ...schemas.rows import ROWS, fingerprint
from ...storage.corpus import Corpus
from ..intervals import twin_positions
from ..metrics import Metrics, Tally
from ..run import Run, join_scores, open_run
from ..run_names import run_names
from .words import Words


@dataclass(frozen=True)
class Model:
    """One run, as the report shows it."""

    name: str
    run: Run
    tally: Tally
    metrics: Metrics
    fingerprint: str  # of the rows in the report
    words: Words

    @property
    def is_plugin(self) -> bool:
        return self.run.summary.provenance.model.get("family") == "plugin"

    @property
    def scores_captions(self) -> bool:
        """False if it only chose between the two."""
        return self.tally.ask != "choice"

    @property
    def is_served(self) -> bool:
        return self.run.summary.provenance.model.get("family") == "served"

    @property
    def can_be_explained(self) -> bool:
        return self.scores_captions and not self.is_served


def open_models(
    folders: Sequence[Path], names: Sequence[str] | None, common: bool, corpus: Corpus | None
) -> list[Model]:
    if not folders:
        raise OptionError("Give at least one run.")
    if names and not len(set(names)) == len(names) == len(folders):
        raise OptionError(f"Give --name once for each of the {len(folders)} runs, with names that differ.")
    if len({folder.resolve() for folder in folders}) < len(folders):
        raise OptionError("One run is given twice.")
    runs = [open_run(folder) for folder in folders]
    tables = [_within(run, corpus) if corpus else run.rows for run in runs]
    digests = [
        fingerprint(rows["id"].to_pylist()) if corpus else run.summary.fingerprint
        for run, rows in zip(runs, tables, strict=True)
    ]
    digest = digests[0]
    if len(set(digests)) > 1:
        if not common:
            found = "; ".join(
                f"{run.folder} has {len(rows):,} rows, fingerprint {own[:12]}"
                for run, rows, own in zip(runs, tables, digests, strict=True)
            )
            raise OptionError(
                f"The runs scored different rows ({found}). Give --common to compare the rows they share."
            )
        tables = shared_rows(tables)
        if not len(tables[0]):
            raise OptionError(
                "The runs share no rows. Score the models on one corpus, with the same options."
            )
        digest = fingerprint(tables[0]["id"].to_pylist())

    models, words = [], Words(tables[0])
    for name, run, rows in zip(names or run_names(runs), runs, tables, strict=True):
        tally = run.tally(rows)
        # A summary without weights was averaged by an earlier rule.
        is_current = rows is run.rows and run.summary.weights
        metrics = run.summary if is_current else tally.metrics(imported=bool(run.summary.paper))
        models.append(Model(name, run, tally, metrics, digest, words))
    return models


def shared_rows(tables: Sequence[pa.Table]) -> list[pa.Table]:
    """Each table's scores, on the rows that all have."""
    rows = tables[0].select(ROWS.names)
    for other in tables[1:]:
        rows = rows.filter(pc.is_in(rows["id"], other["id"].combine_chunks()))
    return [join_scores(rows, table.drop_columns(ROWS.names[1:])) for table in tables]


def _within(run: Run, corpus: Corpus) -> pa.Table:
    kept = pc.is_in(run.rows["id"], corpus.rows["id"].combine_chunks()).to_numpy()
    kept = kept & kept[twin_positions(run.rows)]
    if not kept.any():
        raise OptionError(
            f"{run.folder} scored none of --corpus's rows. Give one that was filtered from the run's corpus."
        )
    return run.rows.filter(kept)
