"""Small tools for working on whole columns."""

import io
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import cast

import numpy as np
import polars as pl
import pyarrow as pa
from numpy.typing import ArrayLike

from .batches import Batch, Tables


def frame(table: pa.Table) -> pl.DataFrame:
    return cast(pl.DataFrame, pl.from_arrow(table))


def route(channel: str, partitions: int, **frames: tuple[pl.DataFrame, np.ndarray]) -> Iterator[Batch]:
    """Send each row of each (frame, hashes) to the partition that its hash names, with all frames present."""
    pieces = {}
    for name, (rows, hashes) in frames.items():
        partition = (hashes % np.uint64(partitions)).astype(np.uint16)
        bounds = np.r_[0, np.cumsum(np.bincount(partition, minlength=partitions))]
        pieces[name] = (rows[np.argsort(partition, kind="stable")], bounds)
    for n in range(partitions):
        sliced = {name: rows[int(at[n]) : int(at[n + 1])] for name, (rows, at) in pieces.items()}
        if any(len(rows) for rows in sliced.values()):
            yield Batch(channel, n, {name: rows.to_arrow() for name, rows in sliced.items()})


def pack(arrays: Mapping[str, np.ndarray]) -> Tables:
    """Arrays of any shape, as a table."""
    files = {name: io.BytesIO() for name in arrays}
    for name, array in arrays.items():
        np.save(files[name], array, allow_pickle=False)
    contents = pa.array([file.getvalue() for file in files.values()], pa.large_binary())
    return {"arrays": pa.table({"name": list(files), "npy": contents})}


def unpack(tables: Tables) -> dict[str, np.ndarray]:
    stored = tables["arrays"]
    return {str(name): np.load(io.BytesIO(npy.as_py())) for name, npy in zip(*stored.columns, strict=True)}


def spread(starts: np.ndarray, lengths: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For runs of positions: the run that each position belongs to, and the position."""
    run = np.repeat(np.arange(len(lengths)), lengths)
    return run, np.arange(len(run)) + np.repeat(starts - np.cumsum(lengths) + lengths, lengths)


@dataclass(frozen=True)
class Lists:
    """A list of integers for each row."""

    starts: np.ndarray
    lengths: np.ndarray
    values: np.ndarray

    @classmethod
    def sized(cls, lengths: np.ndarray, values: np.ndarray) -> "Lists":
        return cls(np.cumsum(lengths) - lengths, lengths, values)

    @classmethod
    def of(cls, column: pl.Series) -> "Lists":
        lists = column.rechunk().to_arrow()
        offsets = lists.offsets.to_numpy()
        return cls(offsets[:-1], np.diff(offsets), lists.values.to_numpy(zero_copy_only=False))

    @classmethod
    def distinct(cls, rows: np.ndarray, values: np.ndarray, length: int) -> "Lists":
        """From (row, value) pairs in any order."""
        pairs = np.sort(rows.astype(np.int64) << 32 | values.astype(np.uint32))
        pairs = pairs[np.diff(pairs, prepend=-1) != 0]
        return cls.sized(np.bincount(pairs >> 32, minlength=length), pairs.astype(np.int32))

    @classmethod
    def empty(cls, length: int) -> "Lists":
        return cls.sized(np.zeros(length, int), np.empty(0, np.int32))

    def take(self, rows: np.ndarray) -> "Lists":
        return Lists(self.starts[rows], self.lengths[rows], self.values)

    def flatten(self) -> tuple[np.ndarray, np.ndarray]:
        """Each item's row, and the item."""
        row, at = self.positions()
        return row, self.values[at]

    def positions(self) -> tuple[np.ndarray, np.ndarray]:
        """Each item's row, and its place in `values`."""
        return spread(self.starts, self.lengths)

    def column(self) -> pl.Series:
        return pl.Series(pa.LargeListArray.from_arrays(np.r_[0, np.cumsum(self.lengths)], self.flatten()[1]))


def new_relation(size: int) -> np.ndarray:
    """A square table of bits: which of `size` items stand in some relation to which."""
    return np.zeros((size, (size + 7) // 8), np.uint8)


def relate(relation: np.ndarray, first: np.ndarray, second: np.ndarray) -> None:
    np.bitwise_or.at(relation, (first, second >> 3), (1 << (second & 7)).astype(np.uint8))


def unrelate(relation: np.ndarray, first: np.ndarray, second: np.ndarray) -> None:
    np.bitwise_and.at(relation, (first, second >> 3), ~(1 << (second & 7)).astype(np.uint8))


def relate_all(relation: np.ndarray, firsts: ArrayLike, seconds: ArrayLike, holding: bool = True) -> None:
    """Set, or clear, the bit of each of `firsts` with each of `seconds`."""
    bits = np.packbits(marked(len(relation), np.asarray(seconds)), bitorder="little")
    block = np.ix_(np.asarray(firsts), touched := np.flatnonzero(bits))
    relation[block] = relation[block] | bits[touched] if holding else relation[block] & ~bits[touched]


def holds(relation: np.ndarray, first: np.ndarray, second: np.ndarray) -> np.ndarray:
    byte = relation.ravel().take(first.astype(np.intp) * relation.shape[1] + (second >> 3))
    return (byte >> (second.astype(np.uint8) & 7) & 1).view(bool)


def contains(ordered: np.ndarray, values: np.ndarray) -> np.ndarray:
    """Which values a sorted array holds."""
    if not len(ordered):
        return np.zeros(len(values), bool)
    return ordered[np.searchsorted(ordered, values).clip(max=len(ordered) - 1)] == values


def first_of_each(keys: np.ndarray, *order: np.ndarray) -> np.ndarray:
    """For each distinct key, the position that sorts first by the `order` columns."""
    rows = pl.DataFrame({"key": keys}).with_row_index()
    if order:
        repeated = rows["key"].is_duplicated().to_numpy()
        at = np.flatnonzero(repeated)
        rows = rows[
            np.r_[np.flatnonzero(~repeated), at[np.lexsort([column[at] for column in reversed(order)])]]
        ]
    return np.sort(rows.filter(pl.col("key").is_first_distinct())["index"].to_numpy())


def pairs_within(groups: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Every two positions of a sorted array that have one value, the earlier first."""
    positions = np.arange(len(groups))
    return spread(positions + 1, np.searchsorted(groups, groups, "right") - positions - 1)


def components(size: int, first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """Number the items so that those which pairs join, directly or not, have one number."""
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

    return connected_components(coo_array((np.ones(len(first), bool), (first, second)), (size, size)), False)[
        1
    ]


def marked(length: int, positions: np.ndarray) -> np.ndarray:
    mask = np.zeros(length, bool)
    mask[positions] = True
    return mask
