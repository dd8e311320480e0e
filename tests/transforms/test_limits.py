from collections import Counter

from hypothesis import given
from hypothesis import strategies as st

from vlfoil.schemas.taxonomy import cells_of
from vlfoil.transforms.cells import CELL_COLUMNS
from vlfoil.transforms.twins.variety import allot


@given(st.dictionaries(st.integers(0, len(CELL_COLUMNS) - 1), st.integers(0, 500)), st.integers(1, 600))
def test_no_cell_passes_the_limit_and_no_pool_stops_early(sizes, limit):
    taken, filled = allot(sizes, limit), Counter()
    for pool, amount in taken.items():
        assert 0 <= amount <= sizes[pool]
        filled.update(dict.fromkeys(cells_of(*CELL_COLUMNS[pool]), amount))
    assert max(filled.values(), default=0) <= limit
    for pool, size in sizes.items():
        assert taken[pool] == size or limit in [filled[cell] for cell in cells_of(*CELL_COLUMNS[pool])]
    assert allot(dict(reversed(sizes.items())), limit) == taken


def test_ample_object_pools_share_evenly():
    assert set(allot(dict.fromkeys(range(9), 1000), 300).values()) == {100}
