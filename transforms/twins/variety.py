"""Which of a cell's units the corpus keeps. Each function takes units, the best first, and says which stay.

A *pool* is the units that count in the same cells: an object's size and location together, else one cell.
"""

from collections import Counter
from collections.abc import Mapping

import numpy as np
import polars as pl

from ...schemas.taxonomy import cells_of
from ..cells import CELL_COLUMNS

_PAIR_SHARE, _CAPTION_SHARE = 0.25, 0.1
_HARMLESS = 50  # twins; so few dominate nothing
FEW_TWINS = 30  # that a source's cell keeps, however unlike their scenes


def _cells(pool: int) -> list[str]:
    return cells_of(*CELL_COLUMNS[pool])


def alike_enough(units: pl.DataFrame, bound: float) -> np.ndarray:
    """Object twins at or over the bound, and those below it that a source's cells need to have a few."""
    kept = ~(units["scene_match"].to_numpy() < np.float32(bound))
    filled: Counter[tuple[int, str]] = Counter()
    for source, pool, size in units.filter(kept).group_by("source", "cell").len().iter_rows():
        filled.update({(source, cell): size for cell in _cells(pool)})
    below = (
        units.with_row_index().filter(~kept).filter(pl.int_range(pl.len()).over("source", "cell") < FEW_TWINS)
    )
    for index, source, pool in below.select("index", "source", "cell").iter_rows():
        cells = [(source, cell) for cell in _cells(pool)]
        if all(filled[cell] < FEW_TWINS for cell in cells):
            kept[index] = True
            filled.update(cells)
    return kept


def varied(units: pl.DataFrame) -> np.ndarray:
    """In each pool, cut the commonest caption and the commonest pair of words down to their shares."""
    kept = np.ones(len(units), bool)
    for (_,), pool in units.with_row_index().partition_by("cell", as_dict=True).items():
        for columns, share in ((("caption", "other_caption"), _CAPTION_SHARE), (("pair",), _PAIR_SHARE)):
            kept[_excess(pool.filter(kept[pool["index"].to_numpy()]), columns, share)] = False
    return kept


def _excess(units: pl.DataFrame, columns: tuple[str, ...], share: float) -> np.ndarray:
    """The commonest key is not cut below the runner-up: the data offers no better."""
    keys, sizes = np.unique(units.select(columns).to_numpy(), return_counts=True)
    if len(keys) < 2:
        return np.empty(0, int)
    second, most = np.sort(sizes)[-2:]
    allowed = max(_HARMLESS, second, int((sizes.sum() - most) * share / (1 - share)))
    return units.filter(pl.any_horizontal(pl.col(columns) == keys[sizes.argmax()]))["index"].to_numpy()[
        allowed:
    ]


def within_cells(units: pl.DataFrame, limit: int) -> np.ndarray:
    """At most `limit` units in a cell. Sources take turns, with their best matched scenes first; among equal
    matches, so do the pairs of words."""
    rows = units.with_row_index().with_columns(turn=pl.int_range(pl.len()).over("cell", "source", "pair"))
    rows = rows.sort(
        "binding",
        "scene_match",
        "turn",
        "pair",
        "index",
        descending=[True, True, False, False, False],
        nulls_last=True,
    )
    # Left/right twins match perfectly, and would crowd out the rest of their cell.
    rows = rows.with_columns(turn=pl.int_range(pl.len()).over("cell", "source", "flipped")).sort(
        "turn", "source", "flipped"
    )
    allowed = allot(dict(rows["cell"].value_counts().iter_rows()), limit)
    kept = pl.int_range(pl.len()).over("cell") < pl.col("cell").replace_strict(allowed, return_dtype=pl.Int64)
    return rows.with_columns(kept=kept).sort("index")["kept"].to_numpy()


def allot(sizes: Mapping[int, int], limit: int) -> dict[int, int]:
    """Fill the pools evenly until each is used up or one of its cells is full."""
    taken, filled = dict.fromkeys(sorted(sizes), 0), Counter[str]()

    def room(pool: int) -> int:
        return min(sizes[pool] - taken[pool], *(limit - filled[cell] for cell in _cells(pool)))

    while growing := [pool for pool in taken if room(pool)]:
        step = max(1, min(map(room, growing)) // 3)  # a cell has at most three pools
        for pool in growing:
            amount = min(step, room(pool))
            taken[pool] += amount
            filled.update(dict.fromkeys(_cells(pool), amount))
    return taken
