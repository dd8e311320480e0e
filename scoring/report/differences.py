"""Which differences between models are real."""

from collections.abc import Iterator, Sequence
from itertools import combinations

import numpy as np

from .context import asked_note
from .runs import Model
from .table import Table, Value

LEVEL = 0.05


def comparison_tables(models: list[Model]) -> Iterator[Table]:
    """A paired test for each two models. Overall scores are one family of tests, and all others a second."""
    tests = [
        (first.name, second.name, measure, difference)
        for first, second in combinations(models, 2)
        for measure, difference in first.tally.compare(second.tally).items()
    ]
    lines: list[list[Value]] = []
    summaries: dict[tuple[str, str], list[Value]] = {}
    leads: dict[tuple[str, str, bool], list[str]] = {}
    for overall in (True, False):
        family = [test for test in tests if (test[2] == "overall") == overall]
        adjusted = holm([difference.p_value for *_, difference in family])
        for (first, second, measure, difference), p_value in zip(family, adjusted, strict=True):
            real = p_value < LEVEL
            answer = "yes" if real else "can't tell"
            lines.append([first, second, measure, difference, difference.p_value, p_value, answer])
            if overall:
                summaries[first, second] = [first, second, difference, p_value, answer]
            elif real:
                leads.setdefault((first, second, difference.difference > 0), []).append(measure)
    yield Table(
        "comparison",
        "Which differences are real",
        "The first model minus the second, in points, by a paired test on the same rows, clustered by photo"
        f" and twin. A difference is real when its p-value is under {LEVEL} after Holm's correction"
        f" for the number of tests. {asked_note(models) or ''}".rstrip(),
        ["First", "Second", "Overall", "Corrected p", "Real", "First is better at", "Second is better at"],
        [
            [*line, *(", ".join(leads.get((*pair, ahead), ["none"])) for ahead in (True, False))]
            for pair, line in summaries.items()
        ],
    )
    yield Table(
        "paired-tests",
        "Every paired test",
        "The first model minus the second, in points. The intervals are not corrected.",
        ["First", "Second", "Measure", "Difference", "p", "Corrected p", "Real"],
        lines,
        folded=True,
    )


def holm(p_values: Sequence[float]) -> list[float]:
    order = np.argsort(p_values)
    adjusted = np.empty(len(order))
    adjusted[order] = np.maximum.accumulate(np.take(p_values, order) * np.arange(len(order), 0, -1))
    return adjusted.clip(max=1).tolist()
