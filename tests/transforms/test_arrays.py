import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from vlfoil.transforms.arrays import first_of_each


@given(st.lists(st.tuples(st.integers(0, 4), st.booleans(), st.integers(-1, 1))))
def test_the_first_of_each_key_is_the_least_by_each_column_and_then_the_earliest(rows):
    keys, flags, numbers = np.array(rows, int).reshape(-1, 3).T
    expected = [rows.index(min(row for row in rows if row[0] == key)) for key in set(keys)]
    assert first_of_each(keys, flags.astype(bool), numbers / 2).tolist() == sorted(expected)
