"""The report's charts, as SVG to place in the page. Their legend is part of the page."""

import io
import re
from typing import Any

import matplotlib
import numpy as np
from matplotlib.colors import to_rgba
from matplotlib.figure import Figure

from ..intervals import FULL_CELL, Estimate
from .table import CHANCE

# Okabe and Ito's colours, which colour-blind readers can tell apart.
_COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#3b3b3b")
_INK, _SOFT, _LINE = "#1c2330", "#5b6575", "#e1e5ec"
_STYLE: dict[Any, Any] = {
    "font.size": 11,
    "svg.fonttype": "none",
    "svg.hashsalt": "vlfoil",  # the same runs give the same file
    "text.parse_math": False,
    "axes.edgecolor": _LINE,
    "grid.color": _LINE,
    "xtick.color": _INK,
    "ytick.color": _INK,
}
_CHANCE_LINE: dict[str, Any] = {"color": _SOFT, "linestyle": (0, (4, 3)), "linewidth": 1.2}

Scores = list[dict[str, Estimate]]  # for each model, with the same keys


def colour(number: int) -> str:
    """A colour for each model; past the seventh they come from a wider, less distinct set."""
    if number < len(_COLOURS):
        return _COLOURS[number]
    return matplotlib.colors.to_hex(matplotlib.colormaps["tab20b"](number * 7 % 20))


def draw_charts(spokes: Scores, lines: Scores) -> dict[str, str]:
    """Each chart by its caption. A radar needs three spokes."""
    with matplotlib.rc_context():
        matplotlib.rcdefaults()  # a user's own settings, such as TeX for text, are for their own plots
        matplotlib.rcParams.update(_STYLE)
        figures = {}
        # A cell of a few rows would draw the deepest dent.
        full = [{name: own for name, own in scores.items() if own.rows >= FULL_CELL} for scores in spokes]
        if 3 <= len(full[0]) < len(spokes[0]):
            figures[f"Accuracy, in percent, where there are {FULL_CELL} rows or more"] = _radar(full)
        elif len(spokes[0]) >= 3:
            figures["Accuracy, in percent"] = _radar(spokes)
        figures["Accuracy with its 95% interval"] = _intervals(lines)
        return {
            caption: _svg(figure, f"chart{number}-")
            for number, (caption, figure) in enumerate(figures.items())
        }


def _labels(scores: Scores) -> list[str]:
    """A figure from a handful of rows says so."""
    return [f"{name} ({own.rows} rows)" if own.rows < FULL_CELL else name for name, own in scores[0].items()]


def _radar(scores: Scores) -> Figure:
    figure = Figure(figsize=(5.6, 5.2))
    axes = figure.add_axes((0.15, 0.09, 0.7, 0.82), polar=True, theta_offset=np.pi / 2, theta_direction=-1)
    angles = np.linspace(0, 2 * np.pi, len(scores[0]) + 1)
    for number, own in enumerate(scores):
        values = [100 * estimate.accuracy for estimate in own.values()]
        values.append(values[0])
        axes.plot(angles, values, "o-", color=colour(number), linewidth=1.8, markersize=3.5, clip_on=False)
        axes.fill(angles, values, color=colour(number), alpha=0.16 / len(scores))
    axes.plot(np.linspace(0, 2 * np.pi, 120), np.full(120, 100 * CHANCE), **_CHANCE_LINE)
    # The axis starts at zero, so that the shape does not magnify small differences.
    axes.set(ylim=(0, 100), yticks=(25, 50, 75, 100), rlabel_position=180 / len(scores[0]))
    axes.set_xticks(
        angles[:-1], [re.sub(r"/(.*/)?| (?=\()", "\n", name) for name in _labels(scores)], fontsize=10
    )
    axes.tick_params(axis="x", pad=13)
    axes.tick_params(axis="y", labelsize=8, labelcolor=_SOFT)
    return figure


def _intervals(scores: Scores) -> Figure:
    names = list(scores[0])
    figure = Figure(figsize=(5.6, 0.7 + len(names) * max(0.34, 0.11 * len(scores))), layout="constrained")
    axes = figure.add_subplot()
    step = 0.7 / len(scores)
    for number, own in enumerate(scores):
        low, middle, high = 100 * np.array([(e.low, e.accuracy, e.high) for e in own.values()]).T
        heights = np.arange(len(names)) + (number - (len(scores) - 1) / 2) * step
        shades = [to_rgba(colour(number), 1 if e.rows >= FULL_CELL else 0.35) for e in own.values()]
        axes.hlines(heights, low, high, colors=shades, linewidth=1.8, clip_on=False)
        axes.scatter(middle, heights, 25, color=shades, clip_on=False, zorder=3)
    for height in range(0, len(names), 2):
        axes.axhspan(height - 0.5, height + 0.5, color="#f5f7fa", linewidth=0, zorder=0)
    axes.axvline(100 * CHANCE, **_CHANCE_LINE)
    lowest = min(estimate.low for own in scores for estimate in own.values())
    axes.set(xlim=(min(40, 10 * int(10 * lowest)), 100), ylim=(len(names) - 0.5, -0.5), axisbelow=True)
    axes.set_yticks(range(len(names)), _labels(scores))
    axes.xaxis.set_major_formatter("{x:.0f}%")
    axes.grid(axis="x")
    axes.tick_params(length=0, pad=6)
    axes.spines[:].set_visible(False)
    return figure


def _svg(figure: Figure, prefix: str) -> str:
    """The bare element: HTML needs no XML header or namespaces, and ids must differ between charts."""
    text = io.StringIO()
    figure.savefig(text, format="svg", metadata=dict.fromkeys(("Creator", "Date", "Format", "Type")))
    svg = text.getvalue()
    svg = re.sub(r' xmlns(:\w+)?="[^"]*"', "", svg[svg.index("<svg") :])
    return re.sub(r'( id="|url\(#|href="#)', rf"\1{prefix}", svg)
