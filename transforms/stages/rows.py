"""The last stage: picks become corpus rows."""

from collections.abc import Iterator

import numpy as np
import polars as pl

from ...schemas.rows import ROWS, row_ids, with_all_columns
from ..arrays import frame
from ..batches import Batch, Count, Job, Output, Shared, Tables
from ..captions.wording import Captions
from ..cells import CELL_COLUMNS
from ..neighbours import cosines
from ..rules.threshold import EVIDENCE
from ..scenes.condense import BOX
from ..scenes.slots import Place
from ..twins.limits import allot
from ..vocabulary.table import Vocabulary

_CELLS = pl.DataFrame(CELL_COLUMNS, ["aspect", "kind", "size", "location"], orient="row")


def make_rows(tables: Tables, job: Job, vocabulary: Shared, views: Shared, sizes: Shared) -> Iterator[Output]:
    v, picks, recipe = Vocabulary.of(vocabulary), frame(tables["picks"]), job.recipe
    mirrored = recipe.sampling == "mirrored"
    if recipe.max_per_cell is not None:
        allowed = allot(
            dict(frame(sizes["sizes"]).iter_rows()), recipe.max_per_cell // (2 if mirrored else 1)
        )
        kept = picks.filter(pl.col("turn") < pl.col("pool").replace_strict(allowed, return_dtype=pl.Int64))
        yield Count("drops", "max_per_cell", len(picks) - len(kept))
        picks = kept
    if picks.is_empty():
        return
    rows = _rows(picks.drop("source").join(frame(views["views"]), "view").sort("unit"), v)
    rows = rows.with_columns(id=pl.Series(row_ids(rows.to_arrow())))
    # Sorted by unit, a twin's rows are neighbours.
    twin = pl.col("id").gather(np.arange(len(rows)) ^ 1) if mirrored else pl.lit(None, pl.String)
    rows = rows.with_columns(mirror_id=twin)
    if job.exclusions.ids:
        kept = rows.filter(~pl.col("id").is_in(list(job.exclusions.ids)).any().over("unit"))
        yield Count("drops", "excluded", len(rows) - len(kept))
        rows = kept
    yield Batch("rows", 0, {"rows": with_all_columns(rows.to_arrow()).select(ROWS.names).cast(ROWS)})


def _rows(picks: pl.DataFrame, v: Vocabulary) -> pl.DataFrame:
    captions, place = Captions(v.spelling), pl.col("place")
    pairs, pair = np.unique(
        picks.select(pl.col("original").cast(pl.Int64) * 2**32 + pl.col("replacement")).to_series(),
        return_inverse=True,
    )
    return picks.select(
        "unit",
        "source",
        "image",
        "image_key",
        *_CELLS[picks["cell"]],
        subset=pl.when(place == Place.PART_STATE).then(pl.lit("parts")),
        split=pl.when("train").then(pl.lit("train")).otherwise(pl.lit("test")),
        image_width=pl.when(pl.col("width") > 0).then("width"),
        image_height=pl.when(pl.col("height") > 0).then("height"),
        box=pl.when(place <= Place.OBJECT).then(pl.concat_list(BOX)),
        positive=captions.positive(),
        negative=captions.negative(),
        original=captions.piece("original"),
        replacement=captions.piece("replacement"),
        cosine=cosines(v.vectors, v.vector_row[pairs >> 32], v.vector_row[pairs & 0xFFFFFFFF])[pair],
        evidence=pl.Series(EVIDENCE).gather(picks["evidence"]),
        edit=pl.when(place >= Place.ATTRIBUTE_SWAP).then(pl.lit("swap")).otherwise(pl.lit("replace")),
        paraphrase=captions.paraphrase(picks),
    )
