"""Rows by the words that their captions differ in. It is worked out once for all of a report's models."""

from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ...schemas.taxonomy import CONVERSES
from ..word_pairs import ordered_pairs, unordered_pairs

_COMMONEST = 30


class Words:
    def __init__(self, rows: pa.Table) -> None:
        self._rows, self._ordered = rows, ordered_pairs(rows)

    @cached_property
    def nouns(self) -> np.ndarray:
        """A number for each row's source and true word together."""
        source, word = (_numbered(column) for column in (self._rows["source"], self._ordered["original"]))
        return word * (source.max() + 1) + source

    @cached_property
    def pairs(self) -> pa.Table:
        """Each row's `first` and `second` word, `aspect` and `edit`. A pair and its converse are one."""
        pairs = unordered_pairs(self._ordered)
        words, converses = pa.array(list(CONVERSES)), pa.array(list(CONVERSES.values()))
        turned = [converses.take(pc.index_in(column, words)) for column in pairs.columns]
        first, second = (end(*turned, skip_nulls=False) for end in (pc.min_element_wise, pc.max_element_wise))
        earlier = pc.less(first, pairs["first"]).fill_null(False)
        return pa.table(
            {
                "first": pc.if_else(earlier, first, pairs["first"]),
                "second": pc.if_else(earlier, second, pairs["second"]),
                "aspect": self._rows["aspect"],
                "edit": self._rows["edit"],
            }
        )

    @cached_property
    def commonest(self) -> dict[tuple[str, str], np.ndarray]:
        """The row numbers of the words that most often replace each other."""
        numbered = self.pairs.append_column("row", [np.arange(len(self.pairs))])
        groups = numbered.filter(pc.field("edit") == "replace").group_by(
            ["first", "second"], use_threads=False
        )
        found = groups.aggregate([("row", "list"), ("row", "count")])
        order = [("row_count", "descending"), ("first", "ascending"), ("second", "ascending")]
        top = found.take(pc.select_k_unstable(found, _COMMONEST, order)) if len(found) else found
        keys = zip(top["first"].to_pylist(), top["second"].to_pylist(), strict=True)
        return {
            key: rows.values.to_numpy() for key, rows in zip(keys, top["row_list"], strict=True) if all(key)
        }


def _numbered(column: pa.ChunkedArray) -> np.ndarray:
    return column.combine_chunks().dictionary_encode().indices.to_numpy().astype(np.int64)
