"""Swaps: false captions with the very words of the true one."""

import numpy as np
import polars as pl

from ..arrays import marked
from ..rules import limits, order
from ..rules.candidates import Candidates
from ..rules.ledger import Ledger
from ..scenes.condense import BOX
from ..scenes.cooccurrence import Cooccurrences
from ..scenes.slots import Slots
from ..slot_kinds import ARGUMENT_SWAP, ATTRIBUTE, ATTRIBUTE_SWAP, PREDICATE

_OF_ONE_PHOTO = 64  # attributes of one class; their pairs grow with the square


def attribute_swaps(links: Slots, counted: Cooccurrences, ledger: Ledger) -> pl.DataFrame:
    """Two things, each of which would pass every rule with the other's attribute."""
    slots = links.only(links.are(ATTRIBUTE))
    place = slots.rows.with_columns(rank=slots.caption).select(
        pl.col("rank").rank("ordinal").over("view", "cell")
    )
    slots = ledger.without(slots, place.to_series().to_numpy() > _OF_ONE_PHOTO, limits.CROWDED_PHOTO)
    rows = (
        slots.rows.select("view", "cell")
        .with_columns(noun=slots.vocabulary.words.key[slots["subject"]])
        .with_row_index()
    )
    joined = rows.join(rows, ["view", "cell"]).filter(pl.col("noun") < pl.col("noun_right"))
    pairs = joined.select("index", "index_right").to_numpy().T.astype(np.int64)
    pairs = pairs[:, slots.word[pairs[0]] != slots.word[pairs[1]]]
    for own, other in ((0, 1), (1, 0)):
        candidates = Candidates(slots, pairs[own], slots.word[pairs[other]], counted, pairs[other])
        pairs = pairs[:, ledger.passing(candidates, order.ATTRIBUTE_SWAP)]
    return slots.rows[pairs[0]].with_columns(
        slot_kind=pl.lit(ATTRIBUTE_SWAP.number, pl.Int8),
        object=slots["subject"][pairs[1]],
        other=slots.word[pairs[1]],
        **dict.fromkeys(BOX, pl.lit(np.nan, pl.Float32)),
    )


def argument_swaps(links: Slots, ledger: Ledger) -> pl.DataFrame:
    """A one-way relation between two unlike things, of which nothing like the reverse is said."""
    slots = links.only(links.are(PREDICATE))
    kept = marked(len(slots), ledger.passing(Candidates.as_labelled(slots), order.ARGUMENT_SWAP, "slots"))
    return slots.rows.filter(kept).with_columns(slot_kind=pl.lit(ARGUMENT_SWAP.number, pl.Int8))
