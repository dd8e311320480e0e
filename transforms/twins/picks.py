"""Picks: slots with their replacements, as rows on the way to the corpus."""

import numpy as np
import polars as pl

from ..hashing import mix
from ..scenes.condense import BOX
from ..scenes.slots import Slots
from ..slot_kinds import KINDS, WORD_COLUMNS

# What a row is made from, beside `original`, `replacement`, `evidence` and those below.
_COLUMNS = ["view", "photo", "source", "slot_kind", "cell", *WORD_COLUMNS, *BOX]
_DEFAULTS = {
    "boxes": pl.lit(None, pl.Binary),
    "scene_match": pl.lit(None, pl.Float32),
    "binding": pl.lit(False),
    "flipped": pl.lit(False),
}


def picks(
    slots: Slots,
    index: np.ndarray,
    replacement: np.ndarray,
    unit: np.ndarray,
    evidence: np.ndarray,
    **more: np.ndarray,
) -> pl.DataFrame:
    """A *unit*, which is a twin's two picks or a lone pick, is named by a seeded hash."""
    own = {name: pl.col(name) if name in slots.rows.columns else blank for name, blank in _DEFAULTS.items()}
    rows = slots.rows.with_columns(**own).select(*_COLUMNS, *own)[index]
    words = {"original": slots.word[index], "replacement": replacement.astype(np.int32)}
    return rows.with_columns(**words, unit=unit, evidence=evidence.astype(np.int8), **more).with_columns(
        pl.col("scene_match").fill_nan(None)
    )


def false_words() -> dict[str, pl.Expr]:
    """By column: the words of a pick's false caption."""

    def among(field: str, column: str) -> pl.Expr:
        return pl.col("slot_kind").is_in(
            [number for number, kind in KINDS.items() if getattr(kind, field) == column]
        )

    return {
        column: pl.when(among("slot", column))
        .then("replacement")
        .when(among("exchanged_with", column))
        .then("original")
        .otherwise(column)
        for column in WORD_COLUMNS
    }


def with_flipped_twins(lone: pl.DataFrame) -> pl.DataFrame:
    """Add each left/right pick's twin: its own photo flipped, of which its false caption is true."""
    rows = lone.with_columns(scene_match=pl.lit(1, pl.Float32))
    return pl.concat(
        [
            rows,
            rows.with_columns(**false_words(), original="replacement", replacement="original", flipped=True),
        ]
    )


def lone_units(slots: Slots, index: np.ndarray, replacement: np.ndarray, seed: int) -> np.ndarray:
    return mix(slots.rank(seed)[index], slots.vocabulary.words.key[replacement])
