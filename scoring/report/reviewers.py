"""Reviewers beside the models, on the rows that they read blind."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from ...schemas.answers import Answer, describe_reviewers, model_names
from ...storage.answer_files import AnswerFiles, read_answers
from ..intervals import Estimate, pooled
from ..metrics import group_rows
from ..readings import Readings
from .accuracy import by_level
from .runs import Model, shared_rows
from .table import CHANCE, Table, Value

PANELS = {"People": "people", "Model reviewers": "model-reviewers"}  # with the names of their tables


@dataclass(frozen=True)
class Panel:
    """The people who answered, or the models that did."""

    name: str
    who: str
    overall: Estimate
    models: dict[str, Estimate]  # their `overall` on the same rows
    table: Table


def open_panels(models: list[Model], files: AnswerFiles) -> tuple[list[Panel], list[str]]:
    """With warnings. Rows that `--corpus` lacks count too, or reviewers would be spared their misses."""
    scored = shared_rows([model.run.rows for model in models])
    answers = read_answers(files, scored[0]["id"].to_pylist())
    warnings = list(answers.remarks())
    if answers.other_rows and any(m.run.summary.provenance.corpus.get("filtered") for m in models):
        warnings.append(
            "The runs are of a filtered corpus. If these answers filtered it, the reviewers' misses are gone"
            " and their score is too high: report runs of its parent, with --corpus."
        )
    panels = []
    for name, given in _by_kind(answers.fair):
        readings = Readings(scored[0], given)
        tallies = [
            model.run.tally(rows.filter(readings.is_read)) for model, rows in zip(models, scored, strict=True)
        ]
        first = tallies[0]
        outcomes = [readings.sound[readings.is_read], *(tally.points for tally in tallies)]
        metrics = first.metrics()
        averages = {key: first.averages[key] for key in by_level(metrics)}
        if first.cells:
            subsets = group_rows(first.rows, "subset").items()
            averages |= {subset: pooled(members) for (subset,), members in subsets if subset}
            averages |= {"swaps": pooled(np.flatnonzero(first.is_swap))} if first.is_swap.any() else {}
        columns = {
            key: [first.clusters.estimate(own, part) for own in outcomes] for key, part in averages.items()
        }
        lines: list[list[Value]] = [[key, found[0].rows, *found] for key, found in columns.items()]
        reviewers = {answer.reviewer for answer in given}
        who = describe_reviewers(len(reviewers) - len(model_names(reviewers)), model_names(reviewers))
        table = Table(
            PANELS[name],
            f"{name} beside the models",
            f"Accuracy in percent, on the rows read blind by {who}, even if a filter has since removed"
            " them. Only the true caption alone is right, and a row's reviewers share it equally."
            f" Overall is {metrics.averaging}.",
            ["Cell", "Rows", name, *(model.name for model in models)],
            lines,
            totals=[key for key in first.averages if key not in first.cells],
            chance=CHANCE,
        )
        own, *others = columns["overall"]
        panels.append(Panel(name, who, own, dict(zip((m.name for m in models), others, strict=True)), table))
    return panels, warnings


def _by_kind(answers: list[Answer]) -> Iterator[tuple[str, list[Answer]]]:
    for name, are_models in zip(PANELS, (False, True), strict=True):
        if given := [answer for answer in answers if bool(model_names([answer.reviewer])) == are_models]:
            yield name, given
