"""The stage that sees a whole cell's picks, or those of all object cells, and chooses among them."""

from collections.abc import Iterator
from functools import partial

import numpy as np
import polars as pl

from ..arrays import frame, route
from ..batches import Job, Output, Shared, Tables
from ..cells import OBJECT_CELLS
from ..hashing import mix
from ..rules import limits
from ..rules.ledger import Ledger
from ..scenes.slots import Slots
from ..twins.variety import alike_enough, varied, within_cells
from ..vocabulary.lexicon.words import Trait
from ..vocabulary.table import Vocabulary


def fill_cells(tables: Tables, job: Job, vocabulary: Shared) -> Iterator[Output]:
    picks, recipe, ledger = Slots(frame(tables["picks"]), Vocabulary.of(vocabulary)), job.recipe, Ledger()
    units, mirrored = _units(picks, recipe.seed), recipe.sampling == "mirrored"
    choices = []
    if mirrored and picks["cell"][0] in OBJECT_CELLS:
        choices.append((partial(alike_enough, bound=recipe.min_scene_match), limits.UNLIKE_SCENES))
    if mirrored:
        choices.append((partial(varied), limits.VARIETY))
    if recipe.max_per_cell is not None:
        choices.append(
            (partial(within_cells, limit=recipe.max_per_cell // (2 if mirrored else 1)), limits.CELL_IS_FULL)
        )
    for choose, reason in choices:
        kept = choose(units)
        dropped = picks.rows["unit"].is_in(units["unit"].filter(~kept).implode()).to_numpy()
        picks, units = ledger.without(picks, dropped, reason), units.filter(kept)
    yield from route("chosen", job.partitions, picks=(picks.rows, picks["unit"]))
    yield from ledger.outputs()


def _units(picks: Slots, seed: int) -> pl.DataFrame:
    """One row for each unit, the best matched first, with hashes of its captions and its pair of words."""
    v, key = picks.vocabulary, picks.vocabulary.words.key
    subject, link, target = picks["subject"], picks["link"], picks["object"]
    # A fact and its converse are one caption. For left/right, the nouns stand for the pair of words.
    reversible = v.has(link, Trait.REVERSIBLE) & ~picks.is_noun
    converse = mix(key[target], key[v.words.converse[link]], key[subject])
    caption = np.where(reversible, mix(key[subject], key[link], key[target]) ^ converse, picks.caption)
    pair = np.where(
        picks.is_left_right, key[subject] ^ key[target], key[picks["original"]] ^ key[picks["replacement"]]
    )
    rows = picks.rows.with_columns(caption=caption, pair=mix(pair, seed))
    units = rows.group_by("unit").agg(
        pl.first("source", "cell", "scene_match", "binding", "pair"),
        pl.any("flipped"),
        pl.min("caption"),
        other_caption=pl.max("caption"),
    )
    return units.sort("binding", "scene_match", "unit", descending=[True, True, False], nulls_last=True)
