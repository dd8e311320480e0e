"""Messages, tables and progress bars. Text is shown as it is, never read as markup."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from rich import box
from rich.console import Console, RenderableType
from rich.progress import (
    BarColumn,
    MofNCompleteColumn,
    Progress,
    ProgressColumn,
    Task,
    TextColumn,
    TimeRemainingColumn,
)
from rich.table import Table
from rich.text import Text

_WIDTH_OF_A_PIPE = 200  # so that a logged table keeps each row on one line
_shown_bars: list[Progress] = []


def _console(stderr: bool = False) -> Console:
    console = Console(stderr=stderr, markup=False, emoji=False, highlight=False)
    if not console.is_terminal:
        console.width = _WIDTH_OF_A_PIPE
    return console


def _print(content: RenderableType, stderr: bool = False, **style: Any) -> None:
    """Take any bar off the screen meanwhile, so that it leaves no trace in the text."""
    for bar in _shown_bars:
        bar.stop()
    _console(stderr).print(content, **style)
    for bar in _shown_bars:
        bar.start()


def say(message: str) -> None:
    _print(message, soft_wrap=True)


def warn(message: str) -> None:
    _print(message, stderr=True, style="yellow", soft_wrap=True)


def print_table(
    headers: Sequence[str], rows: Iterable[Sequence[object]], title: str | None = None, text_columns: int = 1
) -> None:
    """The first `text_columns` align left and the rest right. An empty row draws a rule."""
    table = Table(title=Text(title) if title else None, title_justify="left", box=box.HORIZONTALS)
    for number, header in enumerate(headers):
        table.add_column(Text(header), justify="left" if number < text_columns else "right", overflow="fold")
    for row in rows:
        if row:
            table.add_row(*(Text(f"{value:,}" if type(value) is int else str(value)) for value in row))
        else:
            table.add_section()
    _print(table)


class _RateColumn(ProgressColumn):
    def __init__(self, unit: str) -> None:
        super().__init__()
        self.unit = unit

    def render(self, task: Task) -> Text:
        speed = task.finished_speed or task.speed
        return Text(f"{speed:,.1f} {self.unit}/s" if speed else "", style="progress.data.speed")


@contextmanager
def progress_bar(description: str, unit: str | None = None) -> Iterator[Callable[..., None]]:
    """Yield `update(done, total, description=None)`. Only a terminal shows the bar.

    With a `unit`, the bar has the count and the rate beside the time left.
    """
    console = _console(stderr=True)
    counts = [MofNCompleteColumn(), _RateColumn(unit)] if unit else []
    columns = [TextColumn("{task.description}", markup=False), BarColumn(), *counts, TimeRemainingColumn()]
    with Progress(
        *columns, console=console, transient=True, disable=not console.is_terminal, speed_estimate_period=900
    ) as bar:
        task = bar.add_task(description, total=None)

        def update(done: float, total: float | None, description: str | None = None) -> None:
            if bar.tasks[0].total is None:  # work that was done before must not count in the rate
                bar.reset(task, completed=int(done), total=total)
            bar.update(task, completed=done, total=total, description=description)

        _shown_bars.append(bar)
        try:
            yield update
        finally:
            _shown_bars.remove(bar)
