"""The groups of rows that the audit and the review show apart."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ..schemas.taxonomy import CELLS, cells_of
from ..scoring.metrics import cell_members, group_rows


def row_groups(rows: pa.Table, imported: bool) -> dict[tuple[str, str], np.ndarray]:
    """Row numbers by section (`cells`, `swaps`, `subsets`) and name. Every row is in at least one group.

    An imported file is a group only where it states no cell.
    """
    swaps = np.flatnonzero(pc.equal(rows["edit"], "swap").to_numpy())
    swap_cells: dict[str, list[np.ndarray]] = {cell: [] for cell in CELLS}
    places = rows.select(["aspect", "kind", "size", "location"]).take(swaps)
    for place, members in group_rows(places, *places.column_names).items():
        for cell in cells_of(*place):
            swap_cells[cell].append(swaps[members])

    groups = {("cells", cell): members for cell, members in cell_members(rows).items()}
    groups |= {("swaps", cell): np.concatenate(parts) for cell, parts in swap_cells.items() if parts}
    placed = np.zeros(len(rows), bool)
    for members in groups.values():
        placed[members] = True
    subsets = {}
    for (subset, aspect), members in group_rows(rows, "subset", "aspect").items():
        members = members[~placed[members]] if imported or subset is None else members
        if len(members):
            subsets["subsets", subset or aspect] = members
    return groups | dict(sorted(subsets.items()))


def group_label(section: str, name: str) -> str:
    return f"swaps: {name}" if section == "swaps" else name
