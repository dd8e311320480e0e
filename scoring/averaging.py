"""How cells make aspects and `overall`: equal weights, but no row may weigh much."""

from collections import defaultdict
from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from ..schemas.taxonomy import ASPECTS, CELLS, cells_of
from .intervals import FULL_CELL, Average, mean_of, pooled

# A row of a relation cell weighs this much where all 13 cells are just full, and no row weighs more there.
_HEAVIEST_ROW = 1 / (3 * 2 * FULL_CELL)
# A run this large whose cells are nearly empty is mostly swaps, which then have to count.
_LARGE_RUN, _FEW_COUNTED = 500, 100

Groups = dict[str, np.ndarray]  # row numbers by name


@dataclass(frozen=True)
class Averaging:
    aspects: dict[str, Average]
    overall: Average
    weights: dict[str, float]  # each cell's or subset's share of `overall`
    description: str


def group_rows(rows: pa.Table, *columns: str) -> dict[tuple[str, ...], np.ndarray]:
    """The row numbers for each combination of the columns' values, nulls included."""
    numbered = rows.select(columns).append_column("row", pa.array(np.arange(len(rows))))
    groups = numbered.group_by(columns, use_threads=False).aggregate([("row", "list")])
    keys = zip(*(groups[name].to_pylist() for name in columns), strict=True)
    return {key: members.values.to_numpy() for key, members in zip(keys, groups["row_list"], strict=True)}


def cell_members(rows: pa.Table) -> Groups:
    """The row numbers in each cell that has any, in the paper's order. Swaps are in no cell."""
    found = defaultdict(list)
    for (edit, *place), members in group_rows(rows, "edit", "aspect", "kind", "size", "location").items():
        for cell in cells_of(*place) if edit != "swap" else ():
            found[cell].append(members)
    order = [cell for cell in CELLS if cell in found] + sorted(found.keys() - set(CELLS))
    return {cell: np.sort(np.concatenate(found[cell])) for cell in order}


def averaging_of(rows: pa.Table, cells: Groups) -> Averaging:
    groups = _groups(rows, cells)
    memberships = _memberships(groups, len(rows))
    if len(rows) >= _LARGE_RUN and np.count_nonzero(memberships) < _FEW_COUNTED:
        cells = {}
        groups = {aspect: {aspect: members} for (aspect,), members in group_rows(rows, "aspect").items()}
        memberships = _memberships(groups, len(rows))
    # An object row is in two cells, and may take half of its weight from each.
    room = {
        aspect: np.array([len(members) / memberships[members].max() for members in own.values()])
        for aspect, own in groups.items()
    }
    heaviest = max(_HEAVIEST_ROW, 1 / sum(own.sum() for own in room.values()))
    shares = _level(1.0, heaviest * np.array([own.sum() for own in room.values()]))
    aspects, is_even = {}, np.allclose(shares, shares[0])
    overall: Average = []
    weights: dict[str, float] = {}
    for (aspect, own), share in zip(groups.items(), shares.tolist(), strict=True):
        within = _level(share, heaviest * room[aspect]).tolist()
        is_even &= np.allclose(within, within[0])
        aspects[aspect] = [(part, weight / share) for part, weight in zip(own.values(), within, strict=True)]
        overall += zip(own.values(), within, strict=True)
        weights |= zip(own, within, strict=True)
    unit = "cells" if cells else "rows" if weights.keys() <= groups.keys() else "subsets"
    if heaviest > _HEAVIEST_ROW:
        description = f"pooled: under {1 / _HEAVIEST_ROW:.0f} rows, each row counts once"
    else:
        description = f"the mean of the aspects, each the mean of its {unit}"
        description += "" if is_even else ", with less weight on those that have few rows"
    return Averaging(aspects, overall, weights, description)


def paper_averages(rows: pa.Table, cells: Groups) -> tuple[dict[str, Average], dict[str, Average]]:
    """VL-CheckList's cells and aspects: the mean of a source's files, of a cell's sources, then of cells."""
    by_cell, by_aspect = {}, defaultdict(list)
    for cell, members in cells.items():
        files = defaultdict(list)
        origins = rows.select(["source", "subset"]).take(members)
        for (source, _), within in group_rows(origins, "source", "subset").items():
            files[source].append(pooled(members[within]))
        by_cell[cell] = mean_of(map(mean_of, files.values()))
        by_aspect[cell.partition("/")[0]].append(by_cell[cell])
    return by_cell, {aspect: mean_of(parts) for aspect, parts in by_aspect.items()}


def _groups(rows: pa.Table, cells: Groups) -> dict[str, Groups]:
    """Each aspect's cells, or its subsets where it has none. Swaps count only in a run without cells."""
    groups: dict[str, Groups] = defaultdict(dict)
    for cell, members in cells.items():
        groups[cell.partition("/")[0]][cell] = members
    with_cells = set(groups)
    for (aspect, subset, edit), members in group_rows(rows, "aspect", "subset", "edit").items():
        if aspect not in with_cells and not (cells and edit == "swap"):
            name = f"{aspect}/{subset}" if subset else aspect
            groups[aspect][name] = np.union1d(groups[aspect].get(name, members), members)
    return {aspect: groups[aspect] for aspect in ASPECTS if aspect in groups}


def _memberships(groups: dict[str, Groups], rows: int) -> np.ndarray:
    return np.bincount(
        np.concatenate([part for own in groups.values() for part in own.values()]), minlength=rows
    )


def _level(total: float, limits: np.ndarray) -> np.ndarray:
    """Share out the total as evenly as the limits allow."""
    shares = np.empty(len(limits))
    for done, smallest in enumerate(np.argsort(limits)):
        shares[smallest] = min(limits[smallest], total / (len(limits) - done))
        total -= shares[smallest]
    return shares
