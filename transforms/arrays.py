"""Small tools for working on whole columns."""

import json
from collections.abc import Iterator
from dataclasses import dataclass
from typing import cast

import numpy as np
import polars as pl
import pyarrow as pa

from .batches import Batch


def frame(table: pa.Table) -> pl.DataFrame:
    return cast(pl.DataFrame, pl.from_arrow(table))


def route(channel: str, partitions: int, **frames: tuple[pl.DataFrame, np.ndarray]) -> Iterator[Batch]:
    """Send each row of each (frame, hashes) to the partition that its hash names, with all frames present."""
    pieces = {}
    for name, (rows, hashes) in frames.items():
        partition = (hashes % np.uint64(partitions)).astype(np.uint16)
        bounds = np.r_[0, np.cumsum(np.bincount(partition, minlength=partitions))].tolist()
        pieces[name] = (rows[np.argsort(partition, kind="stable")].to_arrow(), bounds)
    for n in range(partitions):
        sliced = {name: rows.slice(at[n], at[n + 1] - at[n]) for name, (rows, at) in pieces.items()}
        if any(len(rows) for rows in sliced.values()):
            yield Batch(channel, n, sliced)


def pack(array: np.ndarray) -> pa.Table:
    """An array of any shape, as a table."""
    return pa.table({"values": array.ravel()}, metadata={"shape": json.dumps(array.shape)})


def unpack(table: pa.Table) -> np.ndarray:
    return table["values"].to_numpy().reshape(json.loads(table.schema.metadata[b"shape"]))


def spread(starts: np.ndarray, lengths: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For runs of positions: the run that each position belongs to, and the position."""
    run = np.repeat(np.arange(len(lengths)), lengths)
    return run, np.arange(len(run)) + (starts - np.cumsum(lengths) + lengths).take(run)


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
        pairs = pairs.compress(_run_starts(pairs))
        return cls.sized(np.bincount(pairs >> 32, minlength=length), pairs.astype(np.int32))

    @classmethod
    def empty(cls, length: int) -> "Lists":
        return cls.sized(np.zeros(length, int), np.empty(0, np.int32))

    def take(self, rows: np.ndarray) -> "Lists":
        return Lists(self.starts.take(rows), self.lengths.take(rows), self.values)

    def flatten(self) -> tuple[np.ndarray, np.ndarray]:
        """Each item's row, and the item."""
        row, at = self.positions()
        return row, self.values.take(at)

    def positions(self) -> tuple[np.ndarray, np.ndarray]:
        """Each item's row, and its place in `values`."""
        return spread(self.starts, self.lengths)

    def column(self) -> pl.Series:
        return pl.Series(pa.LargeListArray.from_arrays(np.r_[0, np.cumsum(self.lengths)], self.flatten()[1]))


def contains(ordered: np.ndarray, values: np.ndarray) -> np.ndarray:
    """Which values a sorted array holds."""
    if not len(ordered):
        return np.zeros(len(values), bool)
    return ordered[np.searchsorted(ordered, values).clip(max=len(ordered) - 1)] == values


def first_of_each(keys: np.ndarray, *order: np.ndarray) -> np.ndarray:
    """For each distinct key, the position that sorts first by the `order` columns."""
    at, settled = np.argsort(keys), []
    for column in (*order, np.arange(len(keys))):
        starts = np.flatnonzero(_run_starts(keys[at]))
        sizes = np.diff(starts, append=len(at))
        settled.append(at[starts.compress(sizes == 1)])
        run, tied = spread(starts.compress(sizes > 1), sizes.compress(sizes > 1))
        values = column[at[tied]]
        least = np.minimum.reduceat(values, np.flatnonzero(_run_starts(run)))
        at = at[tied.compress(values == least[run])]
    return np.flatnonzero(marked(len(keys), np.concatenate([*settled, at])))


def _run_starts(ordered: np.ndarray) -> np.ndarray:
    starts = np.ones(len(ordered), bool)
    starts[1:] = ordered[1:] != ordered[:-1]
    return starts


def earlier_equals(numbers: np.ndarray) -> np.ndarray:
    """For each of some small numbers, how often it has come before."""
    places = Lists.distinct(numbers, np.arange(len(numbers)), 0)
    earlier = np.empty(len(numbers), np.intp)
    earlier[places.values] = np.arange(len(numbers)) - places.starts.repeat(places.lengths)
    return earlier


def pairs_within(groups: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Every two positions of a sorted array that have one value, the earlier first."""
    starts, following = _run_starts(groups), np.arange(1, len(groups) + 1)
    ends = np.r_[np.flatnonzero(starts), len(groups)][np.cumsum(starts)]
    return spread(following, ends - following)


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
