"""`vlfoil report`: one page on what one or more models can and cannot see, with its tables as files."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from itertools import count
from pathlib import Path
from typing import Any
from urllib.parse import quote

import pyarrow.compute as pc

from ...schemas.errors import OptionError
from ...storage.answer_files import AnswerFiles
from ...storage.corpus import open_corpus
from ...storage.outputs import check_outputs, write_outputs
from ...storage.pictures import ImageFolders, StrPath
from ..intervals import FULL_CELL
from ..pages import render
from ..pages.cards import Card
from ..selection import corpus_folder
from . import accuracy, charts, context, differences, formats, mistakes, objects
from .findings import opening
from .reviewers import PANELS, open_panels
from .runs import Model, open_models
from .table import Table, show, standing


@dataclass(frozen=True)
class Report:
    page: Path
    files: list[Path]  # the tables as CSV, Markdown and LaTeX
    tables: dict[str, Table]
    warnings: list[str]
    findings: dict[str, list[str]]  # the opening's sentences, by model


def report(
    *runs: StrPath | Iterable[StrPath],
    out: StrPath,
    corpus: StrPath | None = None,
    answers: AnswerFiles = None,
    common: bool = False,
    images: ImageFolders = None,
    name: str | Sequence[str] | None = None,
    worst: int = 12,
    heatmaps: int = 0,
    model: object = None,
    on_progress: Callable[[int, int], None] = lambda done, total: None,
) -> Report:
    """Write the page `out`. Beside `report.html` go `report.csv`, `.md`, `.tex` and `report-tables/`.

    With a filtered `corpus`, only its rows count. With `answers`, the reviewers stand beside the models.
    `name` has a name for each run. The first `heatmaps` of each model's `worst` rows get a heatmap;
    for runs of plug-ins, that takes each plug-in again as `model`.
    """
    page = Path(out)
    if page.suffix.lower() not in (".html", ".htm"):
        raise OptionError(f"--out is the page's file, such as report.html, not {page}.")
    if worst < 0 or heatmaps < 0:
        raise OptionError("--worst and --heatmaps are numbers of rows, 0 or more.")
    check_outputs("report", [page, *map(page.with_suffix, (".csv", ".md", ".tex"))])
    chosen = None if corpus is None else open_corpus(corpus_folder(corpus))
    folders = [Path(run) for given in runs for run in _listed(given)]
    models = open_models(folders, _listed(name), common, chosen)
    panels, on_answers = open_panels(models, answers) if answers else ([], [])

    cards = _worst_cards(models, images, worst, heatmaps, _listed(model), on_progress)
    main = accuracy.main_table(models)
    possible = [
        main,
        accuracy.paper_table(models),
        *(panel.table for panel in panels),
        *differences.comparison_tables(models),
        objects.grid_table(models),
        objects.drop_table(models),
        objects.painted_table(models),
        *accuracy.breakdowns(models),
        mistakes.confusion_table(models),
        mistakes.worst_table(cards),
        context.runs_table(models),
    ]
    tables = [table for table in possible if table.lines]
    stamp, caveats = context.stamp_of(models, chosen), context.caveats(models, chosen)
    warnings = [*caveats, *context.advice(models), *on_answers]
    if heatmaps and not all(model.can_be_explained for model in models):
        warnings.append("Runs of served models, and of models that were offered a choice, get no heatmaps.")
    openings = {model.name: opening(model) for model in models}
    findings = {name: own.sentences for name, own in openings.items()}
    if not all(card.picture for own in cards.values() for card in own):
        warnings.append("Some of the worst rows' pictures were not found. Give their folder as --images.")
    sheets = {table.name: formats.as_csv(table, stamp) for table in tables}
    html = render(
        "report.html",
        models=models,
        tables=tables,
        worst=cards,
        charts=charts.draw_charts(
            list(map(accuracy.spokes, models)), list(map(accuracy.chart_lines, models))
        ),
        downloads={name: f"data:text/csv;charset=utf-8,{quote(sheet)}" for name, sheet in sheets.items()},
        rows=models[0].metrics.rows,
        photos=pc.count_distinct(models[0].tally.rows["image_key"]).as_py(),
        stamp=stamp,
        warnings=warnings,
        colour=charts.colour,
        openings=openings,
        panels=panels,
        averaging=accuracy.averaging_note(models),
        show=show,
        standing=standing,
        full_cell=FULL_CELL,
    )

    names = [*(table.name for table in possible), *PANELS.values()]
    sheet_paths = {name: page.with_name(f"{page.stem}-tables") / f"{name}.csv" for name in names}
    files = {
        page.with_suffix(".csv"): sheets[main.name],
        page.with_suffix(".md"): formats.as_markdown(tables, stamp, warnings, findings),
        page.with_suffix(".tex"): formats.as_latex(main, stamp, caveats),
        **{sheet_paths[name]: sheet for name, sheet in sheets.items()},
    }
    warnings += write_outputs("report", {page: html, **files}, earlier=sheet_paths.values())
    return Report(page, list(files), {table.name: table for table in tables}, warnings, findings)


def _worst_cards(
    models: list[Model],
    images: ImageFolders,
    worst: int,
    heatmaps: int,
    plugins: list[object],
    on_progress: Callable[[int, int], None],
) -> dict[str, list[Card]]:
    plugin_runs = [model.name for model in models if model.is_plugin and model.can_be_explained and heatmaps]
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
        if heatmaps and model.can_be_explained:
            own = mistakes.with_heatmaps(own, model, pictures, heatmaps, plugin_of.get(model.name), on_drawn)
        cards[model.name] = own
    return cards


def _listed(value: Any) -> list[Any]:
    if isinstance(value, Iterable) and not isinstance(value, str):
        return list(value)
    return [] if value is None else [value]
