"""Tables of object rows: by size and location, the drops between those, and with the object painted out."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ...schemas.taxonomy import LOCATIONS, SIZES
from ..intervals import Difference, pooled
from ..metrics import Tally, group_rows
from .runs import Model
from .table import CHANCE, Share, Table, Value

BY_SIZE = ("object/size/large", "object/size/small")
BY_LOCATION = ("object/location/center", "object/location/margin")
_PAINTED = {"object": "all", "below_bound": "below the scene bound"}


def grid_table(models: list[Model]) -> Table:
    found = group_rows(models[0].tally.rows, "size", "location", "edit")
    lines: list[list[Value]] = []
    for model in models:
        tally = model.tally
        for size in reversed(SIZES):
            squares = [found.get((size, location, "replace")) for location in LOCATIONS]
            estimates = [
                None if rows is None else tally.clusters.estimate(tally.points, pooled(rows))
                for rows in squares
            ]
            if any(estimates):
                lines.append([model.name, size, *estimates, *(own.rows if own else 0 for own in estimates)])
    places = [location.title() for location in LOCATIONS]
    return Table(
        "size-by-location",
        "Objects by size and location",
        "Accuracy in percent. Large objects gather at the center, so read along a line or down a column.",
        ["Model", "Size", *places, *(f"{place} rows" for place in places)],
        lines,
        chance=CHANCE,
    )


def drop_table(models: list[Model]) -> Table:
    lines: list[list[Value]] = []
    for model in models:
        plain = [model.tally.drop(*cells) for cells in (BY_SIZE, BY_LOCATION)]
        if any(plain):
            held = [held_equal(model.tally, model.words.nouns, *cells) for cells in (BY_SIZE, BY_LOCATION)]
            compared = [drop.rows if drop else 0 for drop in held]
            lines.append([model.name, *held, _margin_cropped(model), *compared, *plain])
    return Table(
        "drops",
        "Small and off-centre objects",
        "The accuracy lost, in points, with source and noun held equal: small cups are compared with large"
        " cups of the same source. The unadjusted drops take all rows, and so also reflect which things tend"
        " to be small. A margin object is cropped away when over half of its box lies outside the model's"
        " crop; --resize squash or pad shows it the whole picture.",
        [
            "Model",
            "Drop from large to small",
            "Drop from center to margin",
            "Margin objects cropped away",
            "Rows compared by size",
            "Rows compared by location",
            "Large to small, unadjusted",
            "Center to margin, unadjusted",
        ],
        lines,
    )


def held_equal(tally: Tally, nouns: np.ndarray, easy_cell: str, hard_cell: str) -> Difference | None:
    """The mean drop within each of the nouns that are in both cells, with Mantel and Haenszel's weights."""
    if easy_cell not in tally.cells or hard_cell not in tally.cells:
        return None
    easy, hard = tally.cells[easy_cell], tally.cells[hard_cell]
    in_easy, in_hard = (np.bincount(nouns[rows], minlength=nouns.max() + 1) for rows in (easy, hard))
    noun_weights = in_easy * in_hard / (in_easy + in_hard).clip(1)
    if not noun_weights.any():
        return None
    weights = np.zeros(len(nouns))
    for rows, counts, sign in ((easy, in_easy, 1), (hard, in_hard, -1)):
        weights[rows] = sign * noun_weights[nouns[rows]] / counts[nouns[rows]] / noun_weights.sum()
    compared = np.flatnonzero(weights)
    # A noun's few rows barely vary about their own mean, so the spread is taken about that of them all.
    gaps = (tally.points - tally.points[compared].mean()) * weights * len(compared)
    return tally.clusters.paired(gaps, np.zeros(len(gaps)), pooled(compared))


def _margin_cropped(model: Model) -> Share | None:
    settings, margin = model.run.summary.provenance.model, model.tally.cells.get(BY_LOCATION[1])
    if margin is None or model.is_served:
        return None
    if settings.get("crop") is None:
        return None if model.is_plugin and settings.get("resize", "model") == "model" else Share(0)
    boxed = model.tally.rows.select(["box", "image_width", "image_height"]).take(margin)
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


def painted_table(models: list[Model]) -> Table:
    return Table(
        "painted-out",
        "With the object painted out",
        "Accuracy in percent on the same object rows, before and after every instance of the named thing is"
        " painted grey. A painted-out score near 50 shows that the rows need the thing, and can't be answered"
        " from the scene. Rows kept below the scene bound are in no other line.",
        ["Model", "Objects", "Rows", "Whole picture", "Painted out", "Points lost"],
        [
            [model.name, _PAINTED.get(name, name), both.whole.rows, both.whole, both.hidden, both.drop]
            for model in models
            for name, both in model.metrics.hidden.items()
        ],
    )
