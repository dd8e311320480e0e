"""What a reader must know to trust a report's figures: how the runs were made, and their caveats."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from pathlib import PurePath

import pyarrow.compute as pc

from ...storage.corpus import Corpus
from ..notes import checker_note, missing_note, skipped_note, tie_note
from .runs import Model
from .table import Stamp, Table, Value

_ASKED = {None: "scored each caption", "yes-no": "was asked yes-no", "choice": "was offered a choice"}


def stamp_of(models: list[Model], corpus: Corpus | None) -> Stamp:
    """With `--common`, the rows may come from several corpora."""
    corpora = dict.fromkeys(model.run.summary.provenance.corpus["fingerprint"] for model in models)
    return Stamp(corpus.manifest.fingerprint if corpus else " ".join(corpora), models[0].fingerprint)


def caveats(models: list[Model], corpus: Corpus | None) -> list[str]:
    """What must go wherever the main table goes."""
    notes = [
        *_rows_notes(models, corpus),
        missing_note(models[0].metrics),
        *_of_each(models, lambda model: skipped_note(model.run.summary)),
        asked_note(models),
        *_of_each(models, lambda model: checker_note(model.run.summary.provenance)),
        _favour_note(models, corpus),
    ]
    return list(filter(None, notes))


def advice(models: list[Model]) -> Iterator[str]:
    first = models[0]
    if not (first.metrics.twins or first.metrics.swap_twins):
        yield (
            "These rows have no twins, so a model may beat chance from the text alone."
            " Run vlfoil audit on the corpus to see by how much."
        )
    objects = first.tally.rows.select(["scene_match"]).filter(pc.equal(first.tally.rows["aspect"], "object"))
    if below := int(first.tally.below_bound.sum()):
        yield (
            f"{below:,} of {len(objects):,} object rows were kept below the scene bound. Their twins' scenes"
            " are unlike, so the scene alone may answer them."
        )
    unknown = objects["scene_match"].null_count
    if unknown and first.run.summary.provenance.corpus.get("scenes_unknown"):
        yield (
            f"{unknown:,} of {len(objects):,} object rows have twins whose scenes could not be compared, so"
            " the scene alone may answer them. A build with --images would match them."
        )
    yield from _of_each(models, lambda model: tie_note(model.metrics))
    unsteady = "The model gave other scores for the same input, so its figures will vary from run to run."
    yield from _of_each(models, lambda model: None if model.run.summary.repeatable else unsteady)


def asked_note(models: list[Model]) -> str | None:
    asks = {model.tally.ask for model in models}
    if len(asks) < 2 or "choice" not in asks:
        return None
    ways = "; ".join(f"{model.name} {_ASKED[model.tally.ask]}" for model in models)
    return f"The runs were asked in different ways ({ways}), so a difference may come from the asking."


def _rows_notes(models: list[Model], corpus: Corpus | None) -> Iterator[str]:
    rows = models[0].metrics.rows
    if any(model.run.summary.rows != rows for model in models):
        sizes = ", ".join(f"{model.run.summary.rows:,} for {model.name}" for model in models)
        which = "are in the given corpus" if corpus else "all runs share"
        yield f"Only the {rows:,} rows that {which} are counted, of {sizes}."
    if corpus and (tested := corpus.manifest.splits.get("test", 0)) > rows:
        yield f"The given corpus has {tested:,} test rows, and not all of them were scored."
    if pc.any(pc.equal(models[0].tally.rows["split"], "train")).as_py():
        yield "Training rows are among these: a run was not restricted to the test split."


def _favour_note(models: list[Model], corpus: Corpus | None) -> str | None:
    records = [model.run.summary.provenance.corpus.get("filtered") or {} for model in models]
    records += [corpus.manifest.filtered] if corpus else []
    if not (favoured := sorted({name for record in records for name in record.get("favours", ())})):
        return None
    return (
        f"This corpus favours {', '.join(favoured)}: it was filtered by a review of the rows that they got"
        " wrong, while faulty rows that they got right stayed."
    )


def _of_each(models: list[Model], note: Callable[[Model], str | None]) -> Iterator[str]:
    """Each distinct note once. Among several models, it starts with the names of those that it is about."""
    about = defaultdict(list)
    for model in models:
        if text := note(model):
            about[text].append(model.name)
    for text, names in about.items():
        yield f"{', '.join(names)}: {text}" if len(models) > 1 else text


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
    counts = {"rows scored": summary.rows, "ties": model.metrics.ties, "rows skipped": summary.skipped}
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
