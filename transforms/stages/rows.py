"""The stage in which picks become corpus rows."""

from collections import Counter
from collections.abc import Iterator

import numpy as np
import polars as pl

from ...schemas.rows import FLIPPED, ROWS, row_ids
from ..arrays import frame
from ..batches import Batch, Count, Job, Output, Shared, Tables, counts
from ..captions.wording import Captions
from ..cells import CELL_COLUMNS
from ..rules.evidence import Evidence
from ..scenes.box_lists import unpack_boxes
from ..scenes.condense import BOX
from ..scenes.slots import Slots
from ..scenes.views import with_views
from ..slot_kinds import KINDS
from ..twins.picks import false_words
from ..vocabulary.table import Vocabulary

_CELLS = pl.DataFrame(CELL_COLUMNS, ["aspect", "kind", "size", "location"], orient="row")


def make_rows(tables: Tables, job: Job, vocabulary: Shared, views: Shared) -> Iterator[Output]:
    picks = with_views(frame(tables["picks"]).drop("source"), views).sort("unit")
    rows, mirrored = _rows(Slots(picks, Vocabulary.of(vocabulary))), job.recipe.sampling == "mirrored"
    rows = rows.with_columns(id=pl.Series(row_ids(rows.to_arrow())))
    # Sorted by unit, a twin's rows are neighbours.
    rows = rows.with_columns(
        mirror_id=pl.col("id").gather(np.arange(len(rows)) ^ 1) if mirrored else pl.lit(None, pl.String)
    )
    if job.exclusions.ids:
        listed = pl.col("id").is_in(list(job.exclusions.ids))
        yield from counts("excluded_entry", Counter(rows.filter(listed)["id"]))
        kept = rows.filter(~listed.any().over("unit"))
        yield Count("rules", "excluded/excluded_row/slots", len(rows) - len(kept))
        rows = kept
    if mirrored:
        objects, match = rows.filter(aspect="object"), pl.col("scene_match")
        for group, chosen in (
            ("below_scene_bound", match < pl.lit(job.recipe.min_scene_match, pl.Float32)),
            ("scenes_unknown", match.is_null()),
        ):
            yield from counts(group, dict(objects.filter(chosen)["source"].value_counts().iter_rows()))
    yield Batch("rows", 0, {"rows": rows.select(ROWS.names).to_arrow().cast(ROWS)})


def _rows(picks: Slots) -> pl.DataFrame:
    v, kind = picks.vocabulary, pl.col("slot_kind")
    captions = Captions(v.spelling)
    of_kind = kind.replace_strict(
        {number: kind.subset for number, kind in KINDS.items()}, return_dtype=pl.String
    )
    return picks.rows.select(
        "unit",
        "source",
        "image_key",
        "scene_match",
        *_CELLS[picks["cell"]],
        image=pl.when("flipped").then(FLIPPED + pl.col("image")).otherwise("image"),
        subset=pl.when(pl.Series(picks.is_left_right))
        .then(pl.lit("left-right"))
        .when("binding")
        .then(pl.lit("binding"))
        .otherwise(of_kind),
        split=pl.when("train").then(pl.lit("train")).otherwise(pl.lit("test")),
        image_width=pl.when(pl.col("width") > 0).then("width"),
        image_height=pl.when(pl.col("height") > 0).then("height"),
        box=pl.when(pl.col("x").is_not_nan()).then(pl.concat_list(BOX)),
        boxes=unpack_boxes(picks.rows["boxes"]),
        positive=captions.caption(),
        negative=captions.caption(false_words()),
        original=captions.piece("original"),
        replacement=captions.piece("replacement"),
        cosine=v.cosine(picks["original"], picks["replacement"]),
        evidence=pl.col("evidence").replace_strict(
            {ground.value: ground.name.lower() for ground in Evidence}
        ),
        edit=kind.replace_strict({number: kind.edit for number, kind in KINDS.items()}),
        paraphrase=captions.paraphrase(picks.rows),
    )
