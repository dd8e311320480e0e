"""A report's table, apart from any file format."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from ..intervals import FULL_CELL, Difference, Estimate
from .runs import Model

CHANCE = 0.5


class Share(float):
    """A number from 0 to 1, shown as a percentage."""


Value = str | int | float | Estimate | Difference | None


class Stamp(NamedTuple):
    """The fingerprints that every exported table carries."""

    corpus: str
    rows: str


@dataclass(frozen=True)
class Table:
    name: str  # of its CSV file
    title: str
    note: str
    headers: Sequence[str]
    lines: Sequence[Sequence[Value]]
    totals: Collection[str] = ()  # the lines to stress, by their first value
    chance: float | None = None  # marks the estimates that are not clearly above it
    folded: bool = False  # on the page, until the reader opens it

    def is_text(self, column: int) -> bool:
        return any(isinstance(line[column], str) for line in self.lines)


def by_model(
    models: Sequence[Model], subject: str, measure: Callable[[Model], Mapping[str, Estimate | None]]
) -> tuple[list[str], list[list[Value]]]:
    """Headers and lines, with a line for each key that any model has and a column for each model."""
    columns = [measure(model) for model in models]
    sizes = {key: found.rows for column in columns for key, found in column.items() if found}
    lines: list[list[Value]] = [
        [key, rows, *(column.get(key) for column in columns)] for key, rows in sizes.items()
    ]
    return [subject, "Rows", *(model.name for model in models)], lines


def show(value: Value) -> tuple[str, str]:
    """A value as people read it, and its interval if it has one."""
    match value:
        case Estimate():
            return f"{100 * value.accuracy:.1f}", f"{100 * value.low:.1f} to {100 * value.high:.1f}"
        case Difference():
            return f"{100 * value.difference:+.1f}", f"{100 * value.low:+.1f} to {100 * value.high:+.1f}"
        case Share():
            return f"{value:.1%}", ""
        case float():
            return f"{value:.3g}", ""
        case int():
            return f"{value:,}", ""
    return "n/a" if value is None else value, ""


def standing(value: Value, chance: float | None) -> str:
    if chance is None or not isinstance(value, Estimate):
        return ""
    if value.rows < FULL_CELL:
        return "few-rows"
    return "above-chance" if value.low > chance else "below-chance" if value.high < chance else "at-chance"
