"""What goes with what in the data. Each source is counted alone, so a sparse one can't dilute a dense one."""

import enum
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import polars as pl
from scipy import sparse

from .arrays import contains, frame, holds, new_relation, relate, route
from .cells import SPATIAL
from .hashing import mix
from .lexicon.words import Role, Trait
from .parcels import Job, Output, Parcel, Tables
from .photos import Photos
from .slots import Place, Slots
from .vocabulary.table import Vocabulary

# A tally row says: of the `n` cases of `first` in a scope, so many had `second` too. A scope is a noun's concept, or:
EVERYWHERE, NOUNS = -1, -2
_TOTAL = -1

_OFTEN, _SOMETIMES, _MOSTLY = 0.05, 0.02, 0.3
_COINCIDENCES = 2  # this few joint cases say nothing
_ENOUGH = 25  # cases from which a rate means something
_COMPANY = 30  # distinct neighbours that a noun has only in varied, real scenes
_DENSE = 0.25  # further verbs for each verb, where annotators list all that applies


class Habit(enum.IntEnum):
    OFTEN = 0  # (scope, first, second)
    SOMETIMES = 1
    COUNTED = 2  # (scope, first): seen enough for its rates to stand
    FULLY_LABELLED = 3  # and in a source that lists every verb, so that a low rate shows exclusion
    NEARBY = 4  # of nouns, in varied scenes: OFTEN
    EXPECTED = 5  # and in a third or more of the cases


def _noun_tallies(photos: Photos) -> Iterator[pl.DataFrame]:
    v = photos.vocabulary
    general = np.arange(len(v.related), dtype=np.int32)
    general[v.concept] = v.general_concept(np.arange(len(v.concept)))
    replaceable = np.zeros(len(general), bool)
    skipped = Trait.UNSEEN | Trait.WORN | Trait.PART
    replaceable[general[v.concept[(v.role == Role.NOUN) & ((v.traits & int(skipped)) == 0)]]] = True
    for source in np.unique(photos.source_key):
        members = np.unique(photos.photo[photos.source_key == source])
        photo, concept = photos.nouns.flatten(members)
        held = sparse.csr_array(
            (np.ones(len(photo), bool), (photo, general[concept])), (len(members), len(general))
        )
        held = held.astype(np.int32)
        joint = (held.T @ held.multiply(replaceable).tocsr()).tocoo()
        totals = held.sum(0)
        seen = np.flatnonzero(totals)
        columns = {
            "first": np.r_[joint.row, seen].astype(np.int32),
            "second": np.r_[joint.col, np.full(len(seen), _TOTAL)].astype(np.int32),
            "n": np.r_[joint.data, totals[seen]].astype(np.int32),
        }
        yield pl.DataFrame(columns).with_columns(
            source=pl.lit(source, pl.UInt64), scope=pl.lit(NOUNS, pl.Int32)
        )


def _link_tallies(slots: Slots) -> Iterator[pl.DataFrame]:
    v = slots.vocabulary
    # A part's state that repeats the person's verb is the same case. Two labelled instances are for `present`.
    counted = ~slots["echo"] & (slots["alone"] | (slots["place"] != Place.ATTRIBUTE))
    # Between two like things, a preposition's own converse would seem to hold beside it.
    counted &= ~holds(v.alike, v.concept[slots["subject"]], v.concept[slots["object"]]) | (
        slots["cell"] != SPATIAL
    )
    cases = np.flatnonzero(counted)
    owner, second = slots.context.flatten(cases)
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


def tally(photos: Photos, links: Slots, job: Job) -> Iterator[Parcel]:
    rows = pl.concat([*_noun_tallies(photos), *_link_tallies(links)], how="diagonal")
    scope, first = rows["scope"].to_numpy(), rows["first"].to_numpy()
    return route("tallies", job.parts, tallies=(rows, mix(np.where(scope < 0, first, scope), 0)))


def find_habits(tables: Tables, job: Job) -> Iterator[Output]:
    """Sum one part's tallies, and keep what they show."""
    case = ["source", "scope", "first"]
    sums = frame(tables["tallies"]).group_by(*case, "second").agg(pl.sum("n"))
    totals = sums.filter(pl.col("second") == _TOTAL).rename({"n": "total"})
    pairs = sums.filter(pl.col("second") != _TOTAL).join(totals.drop("second"), case)
    rate, repeated, nouns = (
        pl.col("n") / pl.col("total"),
        pl.col("n") > _COINCIDENCES,
        pl.col("scope") == NOUNS,
    )
    varied = nouns & repeated & (pl.len().over(case) >= _COMPANY)
    further = pairs.group_by("source", "scope").agg(further=pl.sum("n"))
    dense = pl.col("further") >= _DENSE * pl.col("total").sum().over("source", "scope")
    counted = (pl.col("total") >= _ENOUGH) & (pl.col("scope") >= 0)
    found = {
        Habit.OFTEN: pairs.filter(repeated & (rate > _OFTEN)),
        Habit.SOMETIMES: pairs.filter((pl.col("scope") >= 0) & (rate > _SOMETIMES)),
        Habit.COUNTED: totals.filter(counted),
        Habit.FULLY_LABELLED: totals.join(further, ["source", "scope"]).filter(counted & dense),
        Habit.NEARBY: pairs.filter(varied & (rate > _OFTEN)),
        Habit.EXPECTED: pairs.filter(varied & (rate > _MOSTLY)),
    }
    rows = [rows.select("scope", "first", "second", habit=int(habit)) for habit, rows in found.items()]
    yield Parcel("habits", 0, {"habits": pl.concat(rows).unique().to_arrow()})


@dataclass(frozen=True)
class Habits:
    rows: pl.DataFrame
    vocabulary: Vocabulary

    @cached_property
    def _keys(self) -> np.ndarray:
        return np.sort(mix(*(self.rows[name].to_numpy() for name in ("first", "habit", "scope", "second"))))

    def hold(
        self, habit: Habit, scope: np.ndarray | int, first: np.ndarray, second: np.ndarray | int = _TOTAL
    ) -> np.ndarray:
        return contains(self._keys, mix(first, int(habit), scope, second))

    @cached_property
    def of_nouns(self) -> dict[Habit, np.ndarray]:
        """As relations between concepts, which are faster to ask."""
        relations = {}
        for habit in (Habit.OFTEN, Habit.NEARBY, Habit.EXPECTED):
            pairs = self.rows.filter(scope=NOUNS, habit=int(habit))
            relations[habit] = new_relation(len(self.vocabulary.related))
            relate(relations[habit], pairs["first"].to_numpy(), pairs["second"].to_numpy())
        return relations
