"""Open the runs of a report, on one set of rows."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc

from ...schemas.errors import OptionError
from ...schemas.rows import ROWS, fingerprint
from ..metrics import Metrics, Tally
from ..run import Run, join_scores, open_run
from ..run_names import run_names


@dataclass(frozen=True)
class Model:
    """One run, as the report shows it."""

    name: str
    run: Run
    tally: Tally
    metrics: Metrics
    fingerprint: str  # of the rows in the report

    @property
    def is_plugin(self) -> bool:
        return self.run.summary.provenance.model.get("family") == "plugin"


def open_models(folders: Sequence[Path], names: Sequence[str] | None, common: bool) -> list[Model]:
    if not folders:
        raise OptionError("Give at least one run.")
    if names and not len(set(names)) == len(names) == len(folders):
        raise OptionError(f"Give --name once for each of the {len(folders)} runs, with names that differ.")
    if len({folder.resolve() for folder in folders}) < len(folders):
        raise OptionError("One run is given twice.")
    runs = [open_run(folder) for folder in folders]
    named = zip(names or run_names(runs), runs, strict=True)
    if len({run.summary.fingerprint for run in runs}) == 1:
        return [
            Model(name, run, Tally(run.rows), run.summary, run.summary.fingerprint) for name, run in named
        ]
    if not common:
        found = "; ".join(
            f"{run.folder} has {run.summary.rows:,} rows, fingerprint {run.summary.fingerprint[:12]}"
            for run in runs
        )
        raise OptionError(
            f"The runs scored different rows ({found}). Give --common to compare the rows they share."
        )

    shared = _shared_rows(runs)
    digest, models = fingerprint(shared["id"].to_pylist()), []
    for name, run in named:
        tally = Tally(join_scores(shared, run.rows.drop_columns(ROWS.names[1:])))
        models.append(Model(name, run, tally, tally.metrics(imported=bool(run.summary.paper)), digest))
    return models


def _shared_rows(runs: list[Run]) -> pa.Table:
    rows = runs[0].rows.select(ROWS.names)
    for run in runs[1:]:
        rows = rows.filter(pc.is_in(rows["id"], run.rows["id"].combine_chunks()))
    if not len(rows):
        raise OptionError("The runs share no rows. Score the models on one corpus, with the same options.")
    return rows
