"""Accuracies of scored rows: the corpus's columns with `positive_score` and `negative_score`."""

from functools import cached_property

import msgspec
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ..schemas.taxonomy import ASPECTS, SIZES
from .averaging import Averaging, averaging_of, cell_members, group_rows, paper_averages
from .intervals import FULL_CELL, Average, Clusters, Difference, Estimate, mean_of, pooled, value_of
from .verdicts import Judge

__all__ = ["FULL_CELL", "Hidden", "Levels", "Metrics", "Tally", "cell_members", "group_rows"]


class Levels(msgspec.Struct, kw_only=True):
    cells: dict[str, Estimate]
    aspects: dict[str, Estimate]
    overall: Estimate


class Hidden(msgspec.Struct, frozen=True):
    """The same object rows on whole pictures, and with the object painted out."""

    whole: Estimate
    hidden: Estimate
    drop: Difference


class Metrics(Levels, kw_only=True):
    rows: int
    ties: int
    subsets: dict[str, Estimate]
    # The default is what a summary that lacks the key was made with.
    averaging: str = "the mean of the aspects, each the mean of its cells or subsets, whatever their sizes"
    weights: dict[str, float] = {}
    missing_aspects: list[str] = []
    tie_points: float = 0.0
    chance: float = 0.5  # of `overall`, for a model that ties as often and guesses otherwise
    sources: dict[str, Estimate] = {}
    swaps: dict[str, Estimate] = {}  # by aspect
    twins: dict[str, Estimate] = {}  # Winoground's `text`, `image` and `group` scores, and `pairing`
    swap_twins: dict[str, Estimate] = {}
    paraphrases: dict[str, Estimate] = {}  # by aspect, and `overall`
    hidden: dict[str, Hidden] = {}  # `object`, each size, and apart from those `below_bound`
    paper: Levels | None = None  # VL-CheckList's own averaging, for its imported files

    def __post_init__(self) -> None:
        self.missing_aspects = [aspect for aspect in ASPECTS if aspect not in self.aspects]


class Tally:
    """One model's verdicts on a table of rows, and every way of averaging them.

    `ask` is how a chat or served model was asked, and `scene_bound` the corpus's `min_scene_match`.
    """

    def __init__(self, rows: pa.Table, ask: str | None = None, scene_bound: float | None = None) -> None:
        self.rows, self.ask = rows, ask
        self.positive, self.negative = self._numbers("positive_score"), self._numbers("negative_score")
        # A model that is asked often ties by saying Yes to both captions, or "A" in both orders.
        self._judge = Judge(np.concatenate([self.positive, self.negative]), tie_points=0.5 if ask else 0.0)
        signs = self._judge.signs(self.positive, self.negative)
        self.right, self.tied = signs > 0, signs == 0
        self.points = self._judge.points(self.positive, self.negative)
        self.hidden_points = self._judge.points(
            self._numbers("hidden_positive_score"), self._numbers("hidden_negative_score")
        )
        self.is_swap = pc.equal(rows["edit"], "swap").to_numpy()
        is_object = pc.equal(rows["aspect"], "object").to_numpy()
        self.below_bound = is_object & (self._numbers("scene_match") < np.float32(scene_bound or -np.inf))
        self.clusters = Clusters(rows)
        self.cells = cell_members(rows)

    @cached_property
    def averages(self) -> dict[str, Average]:
        """`overall`, the aspects, then the cells."""
        cells = {cell: pooled(members) for cell, members in self.cells.items()}
        return {"overall": self._averaging.overall, **self._averaging.aspects, **cells}

    def accuracy(self, mask: np.ndarray) -> Estimate | None:
        """Of the rows where the mask is true, each with the same weight."""
        return self._estimate(pooled(np.flatnonzero(mask))) if mask.any() else None

    def by(
        self, column: str, mask: np.ndarray | None = None, outcomes: np.ndarray | None = None
    ) -> dict[str, Estimate]:
        """The accuracy for each value of a column but null, among the rows where the mask is true."""
        found = {}
        for (value,), members in group_rows(self.rows, column).items():
            members = members if mask is None else members[mask[members]]
            if value is not None and len(members):
                found[value] = self._estimate(pooled(members), outcomes)
        return dict(sorted(found.items()))

    def drop(self, easy_cell: str, hard_cell: str) -> Difference | None:
        """The first cell's accuracy minus the second's, if both have rows."""
        if easy_cell not in self.cells or hard_cell not in self.cells:
            return None
        return self.clusters.contrast(self.points, self.cells[easy_cell], self.cells[hard_cell])

    def compare(self, other: "Tally") -> dict[str, Difference]:
        """This model minus another on the same rows in the same order, for each of `averages`."""
        if not self.rows["id"].equals(other.rows["id"]):
            raise ValueError("A paired test needs the same rows in the same order")
        return {
            name: self.clusters.paired(self.points, other.points, average)
            for name, average in self.averages.items()
        }

    def twin_scores(self, mask: np.ndarray) -> dict[str, Estimate]:
        """Each photo picks its caption (text), each caption its photo (image), or both (group).

        In `pairing`, the two true pairings together outscore the two false ones.
        """
        twins = self.clusters.twins
        members = np.flatnonzero(mask & (twins != np.arange(len(twins))))
        if not len(members):
            return {}
        outcomes = {"text": self.points * self.points[twins]}
        if self.ask != "choice":
            picks_photo = self._judge.points(self.positive, self.negative[twins])
            outcomes["image"] = picks_photo * picks_photo[twins]
            outcomes["group"] = outcomes["text"] * outcomes["image"]
            true, false = (np.stack([scores, scores[twins]]) for scores in (self.positive, self.negative))
            outcomes["pairing"] = self._judge.points(true, false)
        return {name: self._estimate(pooled(members), outcome) for name, outcome in outcomes.items()}

    def paraphrases(self) -> dict[str, Estimate]:
        """Among rows with a scored paraphrase, the share where both true captions beat the false one."""
        scores = self._numbers("paraphrase_score")
        both = self.points * (scores if self.ask == "choice" else self._judge.points(scores, self.negative))
        scored = ~np.isnan(both)
        if not scored.any():
            return {}
        overall = self._estimate(pooled(np.flatnonzero(scored)), both)
        return {**self.by("aspect", scored, both), "overall": overall}

    def hidden(self) -> dict[str, Hidden]:
        painted = ~np.isnan(self.hidden_points)
        matched = painted & ~self.below_bound
        sizes = {
            size: matched & pc.equal(self.rows["size"], size).fill_null(False).to_numpy() for size in SIZES
        }
        masks = {"object": matched, **sizes, "below_bound": painted & self.below_bound}
        averages = {name: pooled(np.flatnonzero(mask)) for name, mask in masks.items() if mask.any()}
        return {
            name: Hidden(
                self._estimate(average),
                self._estimate(average, self.hidden_points),
                self.clusters.paired(self.points, self.hidden_points, average),
            )
            for name, average in averages.items()
        }

    def metrics(self, imported: bool = False) -> Metrics:
        averaging, tie_points = self._averaging, self._judge.tie_points
        cells = {cell: self.averages[cell] for cell in self.cells}
        return Metrics(
            **msgspec.structs.asdict(self._levels(cells, averaging.aspects, averaging.overall)),
            rows=len(self.rows),
            ties=int(np.count_nonzero(self.tied)),
            averaging=averaging.description,
            weights=averaging.weights,
            tie_points=tie_points,
            chance=value_of(np.where(self.tied, tie_points, 0.5), averaging.overall),
            subsets=self.by("subset"),
            sources=self.by("source", ~self.is_swap),
            swaps=self.by("aspect", self.is_swap),
            twins=self.twin_scores(~self.is_swap),
            swap_twins=self.twin_scores(self.is_swap),
            paraphrases=self.paraphrases(),
            hidden=self.hidden(),
            paper=self._paper_levels() if imported and self.cells else None,
        )

    @cached_property
    def _averaging(self) -> Averaging:
        return averaging_of(self.rows, self.cells)

    def _numbers(self, column: str) -> np.ndarray:
        """With NaN for null, and for a column that the rows lack."""
        if column not in self.rows.column_names:
            return np.full(len(self.rows), np.nan)
        return self.rows[column].cast(pa.float64()).to_numpy()

    def _paper_levels(self) -> Levels:
        cells, aspects = paper_averages(self.rows, self.cells)
        return self._levels(cells, aspects, mean_of(aspects.values()))

    def _levels(self, cells: dict[str, Average], aspects: dict[str, Average], overall: Average) -> Levels:
        return Levels(
            cells={name: self._estimate(average) for name, average in cells.items()},
            aspects={name: self._estimate(average) for name, average in aspects.items()},
            overall=self._estimate(overall),
        )

    def _estimate(self, average: Average, outcomes: np.ndarray | None = None) -> Estimate:
        return self.clusters.estimate(self.points if outcomes is None else outcomes, average)
