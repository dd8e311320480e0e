"""A pick: a slot with its screened replacement. A unit is a twin's two picks, or a lone pick."""

from collections import Counter
from collections.abc import Iterator

import numpy as np
import polars as pl

from ..cells import CELL_COLUMNS
from ..parcels import Count, Parcel
from ..slots import CAPTION_COLUMNS, Place, Slots


def picks(
    slots: Slots, index: np.ndarray, replacement: np.ndarray, evidence: np.ndarray, unit: np.ndarray
) -> pl.DataFrame:
    """`unit` is a seeded hash, and so also the unit's rank."""
    rows = slots.rows.select(CAPTION_COLUMNS)[index]
    return rows.with_columns(
        original=slots.word[index], replacement=replacement, evidence=evidence, unit=unit
    )


def to_pools(rows: pl.DataFrame) -> Iterator[Parcel]:
    """A pool is a cell's replacements, or its swaps."""
    pool = pl.col("cell") + len(CELL_COLUMNS) * (pl.col("place") >= Place.ATTRIBUTE_SWAP)
    for (number,), members in (
        rows.with_columns(pool=pool.cast(pl.Int8)).partition_by("pool", as_dict=True).items()
    ):
        yield Parcel("picks", number, {"picks": members.to_arrow()})


def counts(group: str, amounts: Counter[str]) -> Iterator[Count]:
    return (Count(group, name, amount) for name, amount in amounts.items())
