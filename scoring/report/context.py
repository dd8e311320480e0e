"""What a reader must know to trust a report's figures: how the runs were made, and their caveats."""

from collections.abc import Iterator
from pathlib import PurePath

from .runs import Model
from .table import Stamp, Table, Value

_MANY_TIES = 0.01


def stamp_of(models: list[Model]) -> Stamp:
    """With `--common`, the rows may come from several corpora."""
    corpora = dict.fromkeys(model.run.summary.provenance.corpus["fingerprint"] for model in models)
    return Stamp(" ".join(corpora), models[0].fingerprint)


def warnings_for(models: list[Model]) -> Iterator[str]:
    rows, twins = models[0].metrics.rows, models[0].metrics.twins or models[0].metrics.swap_twins
    if any(model.run.summary.rows != rows for model in models):
        sizes = ", ".join(f"{model.run.summary.rows:,} for {model.name}" for model in models)
        yield f"Only the {rows:,} rows that all runs share are counted, of {sizes}."
    if not twins:
        yield (
            "These rows have no twins, so a model may beat chance from the text alone."
            " Run vlfoil audit on the corpus to see by how much."
        )
    if skipped := max(model.run.summary.skipped for model in models):
        yield f"{skipped:,} rows were not scored, for want of a picture, so this is not the whole corpus."
    if any(model.run.summary.provenance.selection.get("split") in ("train", "all") for model in models):
        yield "Training rows may be among these: a run was not restricted to the test split."
    for model in models:
        if model.metrics.ties > _MANY_TIES * rows:
            yield (
                f"{model.name} gave both captions the same score in {model.metrics.ties:,} of {rows:,} rows."
                " A tie counts as wrong."
            )


def runs_table(models: list[Model]) -> Table:
    columns = [_settings(model) for model in models]
    keys = dict.fromkeys(key for column in columns for key, value in column.items() if value is not None)
    lines: list[list[Value]] = [
        [key, *(None if column.get(key) is None else _without_folders(column[key]) for column in columns)]
        for key in keys
    ]
    headers = ["Setting", *(model.name for model in models)]
    return Table("runs", "How the runs were made", "From each run's summary.json.", headers, lines)


def _settings(model: Model) -> dict[str, object]:
    summary = model.run.summary
    provenance = summary.provenance
    counts = {"rows scored": summary.rows, "ties": summary.ties, "rows skipped": summary.skipped}
    return {
        **provenance.model,
        "corpus origin": provenance.corpus.get("origin"),
        "sampling": provenance.corpus.get("options", {}).get("sampling"),
        **provenance.selection,
        **{key: f"{count:,}" for key, count in (counts | {"rows excluded": summary.excluded}).items()},
        "versions": ", ".join(map(" ".join, provenance.versions.items())) or None,
    }


def _without_folders(value: object) -> str:
    """Reports get passed around, so a local path keeps only its last part."""
    path = PurePath(str(value))
    return path.name if path.is_absolute() else str(value)
