"""The whole input's views, for the stages that name their images."""

import polars as pl

from ..arrays import frame
from ..batches import Shared
from ..caching import once_for_tables
from ..hashing import HashIndex


@once_for_tables
def _indexed(tables: Shared) -> tuple[HashIndex, pl.DataFrame]:
    views = frame(tables["views"])
    return HashIndex(views["view"].to_numpy()), views.drop("view")


def with_views(rows: pl.DataFrame, tables: Shared) -> pl.DataFrame:
    """Add the columns of each row's `view`."""
    index, views = _indexed(tables)
    return rows.hstack(views[index.find(rows["view"].to_numpy())])
