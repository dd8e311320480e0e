"""`vlfoil report`: one page on what one or more models can and cannot see, with its tables as files."""

import os
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from itertools import count
from pathlib import Path
from typing import Any
from urllib.parse import quote

import pyarrow.compute as pc

from ...schemas.errors import OptionError
from ...storage.outputs import check_outputs, write_outputs
from ...storage.pictures import ImageFolders
from ..pages import render
from ..pages.cards import Card
from . import accuracy, charts, context, differences, formats, mistakes
from .runs import Model, open_models
from .table import Table, show, standing

StrPath = str | os.PathLike[str]


@dataclass(frozen=True)
class Report:
    page: Path
    files: list[Path]  # the tables as CSV, Markdown and LaTeX
    tables: dict[str, Table]
    warnings: list[str]


def report(
    *runs: StrPath | Iterable[StrPath],
    out: StrPath,
    common: bool = False,
    images: ImageFolders = None,
    name: str | Sequence[str] | None = None,
    worst: int = 12,
    heatmaps: int = 0,
    model: object = None,
    on_progress: Callable[[int, int], None] = lambda done, total: None,
) -> Report:
    """Write the page `out`. Beside `report.html` go `report.csv`, `.md`, `.tex` and `report-tables/`.

    `name` has a name for each run. The first `heatmaps` of each model's `worst` rows get a heatmap;
    for runs of plug-ins, that takes each plug-in again as `model`.
    """
    page = Path(out)
    if page.suffix.lower() not in (".html", ".htm"):
        raise OptionError(f"--out is the page's file, such as report.html, not {page}.")
    if worst < 0 or heatmaps < 0:
        raise OptionError("--worst and --heatmaps are numbers of rows, 0 or more.")
    check_outputs("report", [page, *map(page.with_suffix, (".csv", ".md", ".tex"))])
    models = open_models([Path(run) for given in runs for run in _listed(given)], _listed(name), common)

    cards = _worst_cards(models, images, worst, heatmaps, _listed(model), on_progress)
    main = accuracy.main_table(models)
    possible = [
        main,
        accuracy.paper_table(models),
        *differences.comparison_tables(models),
        differences.drop_table(models),
        *accuracy.breakdowns(models),
        mistakes.confusion_table(models),
        mistakes.worst_table(cards),
        context.runs_table(models),
    ]
    tables = [table for table in possible if table.lines]
    stamp, warnings = context.stamp_of(models), list(context.warnings_for(models))
    if not all(card.picture for own in cards.values() for card in own):
        warnings.append("Some of the worst rows' pictures were not found. Give their folder as --images.")
    sheets = {table.name: formats.as_csv(table, stamp) for table in tables}
    html = render(
        "report.html",
        models=models,
        tables=tables,
        worst=cards,
        charts=charts.draw_charts(list(map(accuracy.spokes, models))),
        downloads={name: f"data:text/csv;charset=utf-8,{quote(sheet)}" for name, sheet in sheets.items()},
        rows=models[0].metrics.rows,
        photos=pc.count_distinct(models[0].tally.rows["image_key"]).as_py(),
        stamp=stamp,
        warnings=warnings,
        colour=charts.colour,
        finding=accuracy.finding,
        show=show,
        standing=standing,
    )

    sheet_paths = {
        table.name: page.with_name(f"{page.stem}-tables") / f"{table.name}.csv" for table in possible
    }
    files = {
        page.with_suffix(".csv"): sheets[main.name],
        page.with_suffix(".md"): formats.as_markdown(tables, stamp, warnings),
        page.with_suffix(".tex"): formats.as_latex(main, stamp),
        **{sheet_paths[name]: sheet for name, sheet in sheets.items()},
    }
    warnings += write_outputs("report", {page: html, **files}, earlier=sheet_paths.values())
    return Report(page, list(files), {table.name: table for table in tables}, warnings)


def _worst_cards(
    models: list[Model],
    images: ImageFolders,
    worst: int,
    heatmaps: int,
    plugins: list[object],
    on_progress: Callable[[int, int], None],
) -> dict[str, list[Card]]:
    plugin_runs = [model.name for model in models if model.is_plugin and heatmaps]
    if len(plugins) != len(plugin_runs):
        raise OptionError(
            "--heatmaps needs one --model for each run of a plug-in, in order, as a run never chooses what"
            f" code is loaded. That is {len(plugin_runs)} here, not {len(plugins)}."
        )
    plugin_of = dict(zip(plugin_runs, plugins, strict=True))
    cards, drawn = {}, count(1)

    def on_drawn() -> None:
        on_progress(next(drawn), heatmaps * len(models))

    for model in models:
        pictures = mistakes.pictures_of(model.run, images)
        own = mistakes.worst_cards(model, pictures, max(worst, heatmaps))
        if heatmaps:
            own = mistakes.with_heatmaps(own, model, pictures, heatmaps, plugin_of.get(model.name), on_drawn)
        cards[model.name] = own
    return cards


def _listed(value: Any) -> list[Any]:
    if isinstance(value, Iterable) and not isinstance(value, str):
        return list(value)
    return [] if value is None else [value]
