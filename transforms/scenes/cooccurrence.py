"""What goes with what in the data. Each source is counted alone, so a sparse one can't dilute a dense one."""

import enum
from collections.abc import Iterator
from functools import lru_cache

import numpy as np
import polars as pl

from ..arrays import frame, holds, new_relation, relate, route
from ..batches import Batch, Job, Output, Shared, Tables
from ..cells import SPATIAL
from ..hashing import HashIndex, mix
from ..vocabulary.table import Vocabulary
from .contents import contents_of
from .photos import Photos
from .slots import Place, Slots

# A tally says that `n` cases of `first` in a scope had `second` too. A scope is a noun's concept, or:
EVERYWHERE = -1
_TOTAL = -1

_OFTEN, _SOMETIMES, _MOSTLY = 0.05, 0.02, 0.3
_COINCIDENCES = 2  # this few joint cases say nothing
_ENOUGH = 25  # cases from which a rate means something
_COMPANY = 30  # distinct neighbours that a noun has only in varied, real scenes
_DENSE = 0.25  # further verbs for each verb, where annotators list all that applies


class Cooccurrence(enum.IntEnum):
    OFTEN = 0  # (scope, first, second)
    SOMETIMES = 1
    COUNTED = 2  # (scope, first): seen enough for its rates to stand
    FULLY_LABELLED = 3  # and in a source that lists every verb, so that a low rate shows exclusion
    TOGETHER = 4  # of two nouns: the second is often in the first's photos
    NEARBY = 5  # and the scenes are varied
    EXPECTED = 6  # and in a third or more of the cases


def _link_tallies(slots: Slots) -> Iterator[pl.DataFrame]:
    v = slots.vocabulary
    # A state that repeats the person's verb is the same case. Two labelled instances are for `present`.
    counted = ~slots["echo"] & (slots["alone"] | (slots["place"] != Place.ATTRIBUTE))
    # Between two like things, a preposition's own converse would seem to hold beside it.
    counted &= ~holds(v.same, v.concept[slots["subject"]], v.concept[slots["object"]]) | (
        slots["cell"] != SPATIAL
    )
    cases = np.flatnonzero(counted)
    owner, second = slots.context.take(cases).flatten()
    differs = v.concept[second] != v.concept[slots.word[cases[owner]]]
    row = np.r_[cases, cases[owner[differs]]]
    columns = {
        "first": slots.word[row],
        "second": np.r_[np.full(len(cases), _TOTAL, np.int32), second[differs]],
    }
    rows = pl.DataFrame(
        columns | {"source": slots["source"][row], "scope": v.general_concept(slots["anchor"][row])}
    )
    for scoped in (rows.cast({"scope": pl.Int32}), rows.with_columns(scope=pl.lit(EVERYWHERE, pl.Int32))):
        yield scoped.group_by(pl.all()).agg(n=pl.len().cast(pl.Int32))


def tally(photos: Photos, links: Slots, job: Job) -> Iterator[Batch]:
    """Nouns are counted from the shared contents, so a part need only be told which are its own."""
    rows = pl.concat(_link_tallies(links), how="diagonal")
    scope, first = rows["scope"].to_numpy(), rows["first"].to_numpy()
    nouns = pl.DataFrame({"concept": np.r_[photos.nouns.values, np.int32(photos.vocabulary.person)]}).unique()
    return route(
        "tallies",
        job.partitions,
        tallies=(rows, mix(np.where(scope == EVERYWHERE, first, scope), 0)),
        nouns=(nouns, mix(nouns["concept"].to_numpy(), 0)),
    )


_RATE, _REPEATED = pl.col("n") / pl.col("total"), pl.col("n") > _COINCIDENCES


def _link_cooccurrences(tallies: pl.DataFrame) -> dict[Cooccurrence, pl.DataFrame]:
    case = ["source", "scope", "first"]
    sums = tallies.group_by(*case, "second").agg(pl.sum("n"))
    totals = sums.filter(pl.col("second") == _TOTAL).rename({"n": "total"})
    pairs = sums.filter(pl.col("second") != _TOTAL).join(totals.drop("second"), case)
    further = pairs.group_by("source", "scope").agg(further=pl.sum("n"))
    dense = pl.col("further") >= _DENSE * pl.col("total").sum().over("source", "scope")
    counted = (pl.col("total") >= _ENOUGH) & (pl.col("scope") != EVERYWHERE)
    return {
        Cooccurrence.OFTEN: pairs.filter(_REPEATED & (_RATE > _OFTEN)),
        Cooccurrence.SOMETIMES: pairs.filter(counted & (_RATE > _SOMETIMES)),
        Cooccurrence.COUNTED: totals.filter(counted),
        Cooccurrence.FULLY_LABELLED: totals.join(further, ["source", "scope"]).filter(counted & dense),
    }


def _noun_cooccurrences(pairs: pl.DataFrame) -> dict[Cooccurrence, pl.DataFrame]:
    varied = pl.len().over("source", "first") >= _COMPANY
    often = pairs.with_columns(varied=varied, scope=EVERYWHERE).filter(_REPEATED & (_RATE > _OFTEN))
    return {
        Cooccurrence.TOGETHER: often,
        Cooccurrence.NEARBY: often.filter("varied"),
        Cooccurrence.EXPECTED: often.filter("varied", _RATE > _MOSTLY),
    }


def find_cooccurrences(tables: Tables, job: Job, vocabulary: Shared, contents: Shared) -> Iterator[Output]:
    """Sum one part's tallies, and keep what they show."""
    v = Vocabulary.of(vocabulary)
    concepts = np.unique(tables["nouns"]["concept"].to_numpy())
    found = _link_cooccurrences(frame(tables["tallies"])) | _noun_cooccurrences(
        contents_of(contents, v).together(concepts)
    )
    rows = [
        rows.select("scope", "first", "second", cooccurrence=int(cooccurrence))
        for cooccurrence, rows in found.items()
    ]
    yield Batch("cooccurrences", 0, {"cooccurrences": pl.concat(rows).unique().to_arrow()})


class Cooccurrences:
    def __init__(self, rows: pl.DataFrame, vocabulary: Vocabulary) -> None:
        links = rows.filter(pl.col("cooccurrence") < Cooccurrence.TOGETHER)
        self._keys = {
            cooccurrence: HashIndex(
                mix(
                    *(
                        links.filter(cooccurrence=cooccurrence)[name].to_numpy()
                        for name in ("first", "scope", "second")
                    )
                )
            )
            for cooccurrence in Cooccurrence
        }
        # As relations between concepts, which are faster to ask.
        self.of_nouns = {
            cooccurrence: new_relation(len(vocabulary.related))
            for cooccurrence in Cooccurrence
            if cooccurrence >= Cooccurrence.TOGETHER
        }
        for cooccurrence, relation in self.of_nouns.items():
            relate(relation, *rows.filter(cooccurrence=cooccurrence).select("first", "second").to_numpy().T)

    def hold(
        self,
        cooccurrence: Cooccurrence,
        scope: np.ndarray | int,
        first: np.ndarray,
        second: np.ndarray | int = _TOTAL,
    ) -> np.ndarray:
        return self._keys[cooccurrence].has(mix(first, scope, second))


@lru_cache(maxsize=1)
def cooccurrences_of(tables: Shared, vocabulary: Vocabulary) -> Cooccurrences:
    return Cooccurrences(frame(tables["cooccurrences"]), vocabulary)
