"""Rows by the two words that their captions differ in."""

import pyarrow as pa
import pyarrow.compute as pc

from ...schemas.taxonomy import CONVERSES
from ..word_pairs import unordered_pairs


def pairs_of(rows: pa.Table) -> pa.Table:
    """Each row's `first` and `second` word, `aspect` and `edit`. A spatial pair and its converse are one."""
    pairs = unordered_pairs(rows)
    words, converses = pa.array(list(CONVERSES)), pa.array(list(CONVERSES.values()))
    turned = [converses.take(pc.index_in(column, words)) for column in pairs.columns]
    first, second = (end(*turned, skip_nulls=False) for end in (pc.min_element_wise, pc.max_element_wise))
    earlier = pc.less(first, pairs["first"]).fill_null(False)
    return pa.table(
        {
            "first": pc.if_else(earlier, first, pairs["first"]),
            "second": pc.if_else(earlier, second, pairs["second"]),
            "aspect": rows["aspect"],
            "edit": rows["edit"],
        }
    )
