"""What goes with what in the data. Each source is counted alone, so a sparse one can't dilute a dense one."""

import enum
from collections.abc import Iterator

import numpy as np
import polars as pl

from ..arrays import Lists, frame, route
from ..batches import Batch, Shared, Tables
from ..caching import once_for_tables
from ..cells import ACTION
from ..hashing import HashIndex, mix
from ..relations import Relation
from ..vocabulary.table import ENOUGH_CASES, Vocabulary
from .contents import Contents
from .model import Scenes
from .slots import Slots

# A tally says that `n` cases of `first` in a scope had `second` too. A scope is a noun's concept, or:
EVERYWHERE = -1
_TOTAL = -1

_OFTEN, _SOMETIMES, _MOSTLY = 0.05, 0.02, 0.3
_IN_NUMBERS = 0.25
_COINCIDENCES = 2  # this few joint cases say nothing
_COMPANY = 30  # distinct neighbours that a noun has only in varied, real scenes
_DENSE = 0.25  # further verbs for each verb, where annotators list all that applies


class Cooccurrence(enum.IntEnum):
    OFTEN = 0  # (scope, first, second)
    SOMETIMES = 1
    COUNTED = 2  # (scope, first): seen enough for its rates to stand
    FULLY_LABELLED = 3  # and in a source that lists every verb, so that a low rate shows exclusion
    IN_NUMBERS = 4  # (first): a photo that has this noun often has several
    TOGETHER = 5  # of two nouns: the second is often in the first's photos
    NEARBY = 6  # and the scenes are varied
    EXPECTED = 7  # and in a third or more of the cases


_OF_TWO_NOUNS = (Cooccurrence.TOGETHER, Cooccurrence.NEARBY, Cooccurrence.EXPECTED)


def _link_tallies(slots: Slots) -> Iterator[pl.DataFrame]:
    assert slots.scenes
    v, concept = slots.vocabulary, slots.vocabulary.words.concept
    # A state that repeats the person's verb is the same case. Two labelled instances are for `present`.
    count = np.r_[slots.scenes.instances.count, 1]  # the last is that of `NOTHING`
    alone = (count[slots["subject_thing"]] == 1) & (count[slots["object_thing"]] == 1)
    cases = np.flatnonzero(~slots["echo"] & (alone | (slots["cell"] == ACTION)))
    owner, second = slots.said.take(cases).flatten()
    differs = concept[second] != concept[slots.word[cases[owner]]]
    row = np.r_[cases, cases[owner[differs]]]
    columns = {
        "first": slots.word[row],
        "second": np.r_[np.full(len(cases), _TOTAL, np.int32), second[differs]],
    }
    rows = pl.DataFrame(columns | {"source": slots["source"][row], "scope": v.general(slots.anchor[row])})
    scoped = rows.group_by(pl.all()).agg(n=pl.len().cast(pl.Int32))
    yield scoped
    yield scoped.with_columns(scope=pl.lit(EVERYWHERE, pl.Int32)).group_by(pl.exclude("n")).sum()


def _number_tallies(scenes: Scenes) -> pl.DataFrame:
    """By source and noun: the views that name it (`total`), and those that have several of it (`n`)."""
    things, instances = scenes.things, scenes.instances
    boxed = np.flatnonzero(things.boxed)
    instance, view, noun = (
        instances.of_thing[boxed],
        things.view[boxed],
        scenes.vocabulary.synonym(things.noun[boxed]),
    )
    cases, case = np.unique(view.astype(np.int64) << 32 | noun, return_inverse=True)
    several = Lists.distinct(case, instance, len(cases)).lengths > 1
    several[case[instances.many[instance]]] = True
    columns = {"source": scenes.photos.source_key[cases >> 32], "first": cases.astype(np.int32), "n": several}
    return pl.DataFrame(columns).group_by("source", "first").agg(pl.sum("n"), total=pl.len())


def tally(scenes: Scenes, links: Slots) -> Iterator[Batch]:
    """Nouns are counted from the shared contents, so a partition need only be told which are its own."""
    v, rows, numbers = (
        scenes.vocabulary,
        pl.concat(_link_tallies(links), how="diagonal"),
        _number_tallies(scenes),
    )
    scope, first = rows["scope"].to_numpy(), rows["first"].to_numpy()
    nouns = pl.DataFrame({"concept": np.unique(v.concepts.general[scenes.photos.nouns.values])})
    return route(
        "tallies",
        scenes.job.partitions,
        numbers=(numbers, mix(numbers["first"].to_numpy(), 0)),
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
    counted = (pl.col("total") >= ENOUGH_CASES) & (pl.col("scope") != EVERYWHERE)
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


def _in_numbers(numbers: pl.DataFrame) -> pl.DataFrame:
    surely = _RATE - (_RATE * (1 - _RATE) / pl.col("total")).sqrt()  # less its standard error
    sums = numbers.group_by("source", "first").sum().filter(_REPEATED & (surely > _IN_NUMBERS))
    return sums.with_columns(scope=EVERYWHERE, second=_TOTAL)


def count_cooccurrences(tables: Tables, contents: Contents) -> pl.DataFrame:
    """Sum one partition's tallies, and keep what they show."""
    concepts = np.unique(tables["nouns"]["concept"].to_numpy())
    found = _link_cooccurrences(frame(tables["tallies"])) | _noun_cooccurrences(contents.together(concepts))
    found[Cooccurrence.IN_NUMBERS] = _in_numbers(frame(tables["numbers"]))
    return pl.concat(
        rows.select("scope", "first", "second", cooccurrence=int(name)) for name, rows in found.items()
    ).unique()


class Cooccurrences:
    def __init__(self, rows: pl.DataFrame, vocabulary: Vocabulary) -> None:
        def columns(cooccurrence: Cooccurrence, *names: str) -> np.ndarray:
            return rows.filter(cooccurrence=cooccurrence).select(names).to_numpy().T

        self._keys = {
            name: HashIndex(mix(*columns(name, "first", "scope", "second")))
            for name in Cooccurrence
            if name not in _OF_TWO_NOUNS
        }
        # As relations between general concepts, which are faster to ask.
        self.of_nouns = {
            name: Relation.of_pairs(len(vocabulary.concepts.key), *columns(name, "first", "second"))
            for name in _OF_TWO_NOUNS
        }

    def hold(
        self,
        cooccurrence: Cooccurrence,
        scope: np.ndarray | int,
        first: np.ndarray,
        second: np.ndarray | int = _TOTAL,
    ) -> np.ndarray:
        return self._keys[cooccurrence].has(mix(first, scope, second))


@once_for_tables
def cooccurrences_of(tables: Shared, vocabulary: Vocabulary) -> Cooccurrences:
    return Cooccurrences(frame(tables["cooccurrences"]), vocabulary)
