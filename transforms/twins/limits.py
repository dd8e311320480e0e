"""Share `--max-per-cell` among the pools. An object row counts in two cells."""

from collections import Counter
from collections.abc import Mapping

from ...schemas.taxonomy import cells_of
from ..cells import CELL_COLUMNS


def _cells(pool: int) -> list[tuple[int, str]]:
    swaps, number = divmod(pool, len(CELL_COLUMNS))
    return [(swaps, cell) for cell in cells_of(*CELL_COLUMNS[number])]


def allot(sizes: Mapping[int, int], limit: int) -> dict[int, int]:
    """Fill the pools evenly until each is used up or one of its cells is full."""
    taken, filled = dict.fromkeys(sorted(sizes), 0), Counter[tuple[int, str]]()

    def room(pool: int) -> int:
        return min(sizes[pool] - taken[pool], *(limit - filled[cell] for cell in _cells(pool)))

    while growing := [pool for pool in taken if room(pool)]:
        step = max(1, min(map(room, growing)) // 3)  # a cell has at most three pools
        for pool in growing:
            amount = min(step, room(pool))
            taken[pool] += amount
            filled.update(dict.fromkeys(_cells(pool), amount))
    return taken
