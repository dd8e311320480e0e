"""Swaps: false captions with the very words of the true one."""

from collections import Counter

import numpy as np
import polars as pl

from .. import rules as screens
from ..arrays import holds
from ..cells import ACTION
from ..rules import excluded, passing, threshold
from ..rules.candidates import Candidates
from ..scenes.cooccurrence import Cooccurrences
from ..scenes.extraction import Extraction
from ..scenes.slots import Place, Slots
from ..vocabulary.lexicon.scales import Contrast
from ..vocabulary.lexicon.words import Trait

_OF_ONE_PHOTO = 64  # attributes of one class; their pairs grow with the square


def attribute_swaps(links: Slots, cooccurrences: Cooccurrences, drops: Counter[str]) -> pl.DataFrame:
    """Two things, each of which would pass every screen with the other's attribute."""
    v = links.vocabulary
    rows = links.rows.select("number", "cell", "place").with_columns(
        noun=v.key[links["subject"]], rank=links.caption
    )
    rows = rows.with_row_index().filter(pl.col("place") == Place.ATTRIBUTE)
    few = rows.filter(pl.col("rank").rank("ordinal").over("number", "cell") <= _OF_ONE_PHOTO)
    drops["surplus"] += len(rows) - len(few)
    joined = few.join(few, ["number", "cell"]).filter(pl.col("noun") < pl.col("noun_right"))
    pairs = joined.select("index", "index_right").to_numpy().T.astype(np.int64)
    pairs = pairs[:, links.word[pairs[0]] != links.word[pairs[1]]]
    one_name = holds(v.same, *v.concept[links["subject"][pairs]])
    drops["related"] += int(one_name.sum())
    pairs = pairs[:, ~one_name]
    proven = (*screens.ALL, ("compatible", lambda c: c.contrast != Contrast.EXCLUDE))
    for own, other in ((0, 1), (1, 0)):
        pairs = pairs[
            :, passing(Candidates(links, pairs[own], links.word[pairs[other]], cooccurrences), proven, drops)
        ]
    return links.rows[pairs[0]].with_columns(
        place=pl.lit(Place.ATTRIBUTE_SWAP, pl.Int8),
        object=links["subject"][pairs[1]],
        other=links.word[pairs[1]],
        evidence=pl.lit(threshold.EVIDENCE.index("opposite"), pl.Int8),
    )


def argument_swaps(links: Slots, extraction: Extraction, drops: Counter[str]) -> pl.DataFrame:
    """A one-way relation between two unlike things, of which nothing like the reverse is said."""
    v = links.vocabulary
    slots = links.only(links["place"] == Place.PREDICATE)
    reverse = extraction.said_of(slots, slots["object"], slots["subject"])

    def reverse_said(c: Candidates) -> np.ndarray:
        def may_mean(said: np.ndarray, at: np.ndarray) -> np.ndarray:
            contrast = v.contrast[c.stance[at], v.meaning[said], v.meaning[c.original[at]]]
            return contrast != Contrast.EXCLUDE

        return c.any_in(reverse, may_mean)

    def either(c: Candidates, traits: Trait) -> np.ndarray:
        return c.noun_has("subject", traits) | c.noun_has("object", traits)

    def maybe_backwards(c: Candidates) -> np.ndarray:
        """Annotators write "dog on bandana" and "horse holding man" when they mean the reverse."""
        upon, large = v.has(c["link"], Trait.UPON), Trait.MOUNT | Trait.ANIMAL | Trait.PERSON
        unsupported = c.noun_has("subject", large | Trait.SCENERY) | c.noun_has("object", Trait.SCENERY)
        one_kind = v.back_off[c["subject"]] == v.back_off[c["object"]]  # cheese on bread, bread on cheese
        on_person = (
            c.noun_has("object", Trait.PERSON) & ~c.noun_has("subject", Trait.PERSON) & (c["cell"] == ACTION)
        )
        return (upon & (one_kind | unsupported & ~c.noun_has("object", Trait.MOUNT))) | (
            on_person & ~v.has(c["link"], Trait.OF_ANIMALS)
        )

    tests = {
        "excluded": lambda c: excluded.banned_pair(v, c["subject"], c["object"]),
        "ungroundable": lambda c: either(c, Trait.UNSEEN),
        "related": lambda c: holds(v.same, v.concept[c["subject"]], v.concept[c["object"]]),
        "compatible": lambda c: ~v.has(c.original, Trait.ONE_WAY),
        "present": reverse_said,
        "likely": lambda c: either(c, Trait.PART | Trait.WORN | Trait.SEVERAL) | maybe_backwards(c),
    }
    kept = passing(Candidates(slots, np.arange(len(slots)), slots.word), list(tests.items()), drops)
    return slots.rows[kept].with_columns(
        place=pl.lit(Place.ARGUMENT_SWAP, pl.Int8),
        evidence=pl.lit(threshold.EVIDENCE.index("asymmetric"), pl.Int8),
    )
