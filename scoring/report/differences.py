"""Tables of differences: between easy and hard cells, and between models."""

from collections.abc import Iterator, Sequence
from itertools import combinations

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from .runs import Model
from .table import Share, Table, Value

LEVEL = 0.05
_MARGIN = "object/location/margin"


def drop_table(models: list[Model]) -> Table:
    lines: list[list[Value]] = []
    for model in models:
        by_size = model.tally.drop("object/size/large", "object/size/small")
        by_location = model.tally.drop("object/location/center", _MARGIN)
        if by_size or by_location:
            lines.append([model.name, by_size, by_location, _margin_cropped(model)])
    return Table(
        "drops",
        "Small and off-centre objects",
        "The accuracy lost, in points. A model that crops its input may never see a margin object: one"
        " counts as cropped away when over half of its box lies outside the crop. Score with --resize squash"
        " or pad to show it the whole picture. The share is n/a where the rows have no boxes or a plug-in"
        " does its own resizing.",
        ["Model", "Drop from large to small", "Drop from center to margin", "Margin objects cropped away"],
        lines,
    )


def _margin_cropped(model: Model) -> Share | None:
    settings = model.run.summary.provenance.model
    if _MARGIN not in model.tally.cells:
        return None
    if settings.get("crop") is None:
        return None if model.is_plugin and settings.get("resize", "model") == "model" else Share(0)
    boxed = model.tally.rows.select(["box", "image_width", "image_height"]).take(model.tally.cells[_MARGIN])
    return cropped_share(boxed.drop_null(), settings["crop"])


def cropped_share(rows: pa.Table, crop: float) -> Share | None:
    """The share of boxes that lie mostly outside a centred square of `crop` times the short side."""
    if not len(rows):
        return None
    corner, extent = np.hsplit(pc.list_flatten(rows["box"]).to_numpy().reshape(-1, 4).astype(float), 2)
    image = np.column_stack([rows["image_width"].to_numpy(), rows["image_height"].to_numpy()])
    side = crop * image.min(axis=1, keepdims=True)
    seen = np.minimum(corner + extent, (image + side) / 2) - np.maximum(corner, (image - side) / 2)
    return Share(np.mean(seen.clip(0).prod(axis=1) < extent.prod(axis=1) / 2))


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
        " for the number of tests.",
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
