"""Keep one pair of words or one caption from dominating a cell, and order its units for any limit."""

from collections.abc import Iterator

import numpy as np
import polars as pl

from ..arrays import frame, route
from ..batches import Batch, Count, Job, Output, Shared, Tables
from ..hashing import mix
from ..vocabulary.table import Vocabulary

_PAIR_SHARE, _CAPTION_SHARE = 0.4, 0.1
_HARMLESS = 50  # twins; so few dominate nothing


def _trimmed(rows: pl.DataFrame, key: str, share: float, rows_per_twin: int) -> pl.DataFrame:
    """Cut the commonest key down to its share, but not below the runner-up: the data offers no better."""
    sizes = rows[key].value_counts(sort=True)
    if len(sizes) < 2:
        return rows
    most, second = sizes["count"][0], sizes["count"][1]
    allowed = max(_HARMLESS * rows_per_twin, second, int((len(rows) - most) * share / (1 - share)))
    units = rows.filter(pl.col(key) == sizes[key][0])["unit"].unique().sort()
    return rows.filter(~pl.col("unit").is_in(units[allowed // rows_per_twin :].implode()))


def _in_turn(rows: pl.DataFrame) -> pl.DataFrame:
    """Number the units so that sources take turns, and within a source its pairs of words."""
    units = rows.select("unit", "source", "pair").unique("unit").sort("unit")
    for within, among in ((["source", "pair"], "pair"), (["source"], "source")):
        units = units.with_columns(turn=pl.int_range(pl.len()).over(within)).sort("turn", among, "unit")
    return rows.join(units.select("unit").with_row_index("turn"), "unit")


def vary(tables: Tables, job: Job, vocabulary: Shared) -> Iterator[Output]:
    """Takes one pool of picks."""
    key = Vocabulary.of(vocabulary).key
    found = frame(tables["picks"])
    words = {name: key[found[name].to_numpy()] for name in ("subject", "link", "object", "other")}
    pair = mix(key[found["original"].to_numpy()] ^ key[found["replacement"].to_numpy()], job.recipe.seed)
    rows = found.with_columns(pair=pair, caption=mix(*words.values()))
    if job.recipe.sampling == "mirrored":
        rows = _trimmed(_trimmed(rows, "caption", _CAPTION_SHARE, 1), "pair", _PAIR_SHARE, 2)
    yield Count("drops", "variety", len(found) - len(rows))
    if job.recipe.max_per_cell is not None:
        rows = _in_turn(rows)
        sizes = {"pool": found["pool"][:1], "units": np.array([rows["unit"].n_unique()])}
        yield Batch("sizes", 0, {"sizes": pl.DataFrame(sizes).to_arrow()})
    rows = rows.drop("pair", "caption")
    yield from route("chosen", job.partitions, picks=(rows, rows["unit"].to_numpy()))
