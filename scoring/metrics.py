"""Accuracies of scored rows: the corpus's columns with `positive_score` and `negative_score`."""

from collections import defaultdict
from functools import cached_property

import msgspec
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ..schemas.taxonomy import ASPECTS, CELLS, cells_of
from .intervals import Average, Clusters, Difference, Estimate, mean_of, pooled


class Levels(msgspec.Struct, kw_only=True):
    cells: dict[str, Estimate]
    aspects: dict[str, Estimate]
    overall: Estimate


class Metrics(Levels, kw_only=True):
    rows: int
    ties: int
    subsets: dict[str, Estimate]
    sources: dict[str, Estimate] = {}
    swaps: dict[str, Estimate] = {}  # by aspect
    twins: dict[str, Estimate] = {}  # Winoground's `text`, `image` and `group` scores
    swap_twins: dict[str, Estimate] = {}
    paraphrases: dict[str, Estimate] = {}  # by aspect, and `overall`
    paper: Levels | None = None  # VL-CheckList's own averaging, for its imported files


def group_rows(rows: pa.Table, *columns: str) -> dict[tuple[str, ...], np.ndarray]:
    """The row numbers for each combination of the columns' values, nulls included."""
    numbered = rows.select(columns).append_column("row", pa.array(np.arange(len(rows))))
    groups = numbered.group_by(columns, use_threads=False).aggregate([("row", "list")])
    keys = zip(*(groups[name].to_pylist() for name in columns), strict=True)
    return {key: members.values.to_numpy() for key, members in zip(keys, groups["row_list"], strict=True)}


def cell_members(rows: pa.Table) -> dict[str, np.ndarray]:
    """The row numbers in each cell that has any, in the paper's order. Swaps are in no cell."""
    found = defaultdict(list)
    for (edit, *place), members in group_rows(rows, "edit", "aspect", "kind", "size", "location").items():
        for cell in cells_of(*place) if edit != "swap" else ():
            found[cell].append(members)
    order = [cell for cell in CELLS if cell in found] + sorted(found.keys() - set(CELLS))
    return {cell: np.sort(np.concatenate(found[cell])) for cell in order}


class Tally:
    """One model's verdicts on a table of rows, and every way of averaging them."""

    def __init__(self, rows: pa.Table) -> None:
        self.rows = rows
        self.positive = rows["positive_score"].to_numpy()
        self.negative = rows["negative_score"].to_numpy()
        self.right = self.positive > self.negative  # a tie is wrong
        self.is_swap = pc.equal(rows["edit"], "swap").to_numpy()
        self.clusters = Clusters(rows)
        self.cells = cell_members(rows)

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
        return self.clusters.contrast(self.right, self.cells[easy_cell], self.cells[hard_cell])

    def compare(self, other: "Tally") -> dict[str, Difference]:
        """This model minus another on the same rows in the same order: `overall`, aspects, then cells."""
        if not self.rows["id"].equals(other.rows["id"]):
            raise ValueError("A paired test needs the same rows in the same order")
        averages = {"overall": mean_of(self._aspects.values()), **self._aspects, **self._cell_averages}
        return {name: self.clusters.paired(self.right, other.right, part) for name, part in averages.items()}

    def winoground(self, mask: np.ndarray) -> dict[str, Estimate]:
        """Of twins: each photo picks its caption (text), each caption its photo (image), or both (group)."""
        twins = self.clusters.twins
        members = np.flatnonzero(mask & (twins != np.arange(len(twins))))
        if not len(members):
            return {}
        picks_photo = self.positive > self.negative[twins]
        text, image = self.right & self.right[twins], picks_photo & picks_photo[twins]
        outcomes = {"text": text, "image": image, "group": text & image}
        return {name: self._estimate(pooled(members), outcome) for name, outcome in outcomes.items()}

    def paraphrases(self) -> dict[str, Estimate]:
        """Among rows with a scored paraphrase, the share where both true captions beat the false one."""
        if "paraphrase_score" not in self.rows.column_names:
            return {}
        scores = self.rows["paraphrase_score"].cast(pa.float64()).to_numpy()
        scored, both = ~np.isnan(scores), self.right & (scores > self.negative)
        if not scored.any():
            return {}
        overall = self._estimate(pooled(np.flatnonzero(scored)), both)
        return {**self.by("aspect", scored, both), "overall": overall}

    def paper_averages(self) -> Levels | None:
        """The mean of a source's files, then of a cell's sources, then of cells."""
        if not self.cells:
            return None
        cells = {}
        for cell, members in self.cells.items():
            files = defaultdict(list)
            origins = self.rows.select(["source", "subset"]).take(members)
            for (source, _), within in group_rows(origins, "source", "subset").items():
                files[source].append(pooled(members[within]))
            cells[cell] = mean_of(map(mean_of, files.values()))
        return self._levels(cells, _aspects_of(cells))

    def metrics(self, imported: bool = False) -> Metrics:
        return Metrics(
            **msgspec.structs.asdict(self._levels(self._cell_averages, self._aspects)),
            rows=len(self.rows),
            ties=int(np.count_nonzero(self.positive == self.negative)),
            subsets=self.by("subset"),
            sources=self.by("source", ~self.is_swap),
            swaps=self.by("aspect", self.is_swap),
            twins=self.winoground(~self.is_swap),
            swap_twins=self.winoground(self.is_swap),
            paraphrases=self.paraphrases(),
            paper=self.paper_averages() if imported else None,
        )

    @cached_property
    def _cell_averages(self) -> dict[str, Average]:
        return {cell: pooled(members) for cell, members in self.cells.items()}

    @cached_property
    def _aspects(self) -> dict[str, Average]:
        subsets = defaultdict(list)
        for (aspect, subset), members in group_rows(self.rows, "aspect", "subset").items():
            if subset is not None:
                subsets[aspect].append(pooled(members))
        found = {aspect: mean_of(parts) for aspect, parts in subsets.items()}
        found |= _aspects_of(self._cell_averages)
        # Only a run of nothing but swaps gets here; it still needs a headline.
        found = found or {aspect: pooled(rows) for (aspect,), rows in group_rows(self.rows, "aspect").items()}
        return {aspect: found[aspect] for aspect in ASPECTS if aspect in found}

    def _levels(self, cells: dict[str, Average], aspects: dict[str, Average]) -> Levels:
        return Levels(
            cells={name: self._estimate(average) for name, average in cells.items()},
            aspects={name: self._estimate(average) for name, average in aspects.items()},
            overall=self._estimate(mean_of(aspects.values())),
        )

    def _estimate(self, average: Average, outcomes: np.ndarray | None = None) -> Estimate:
        return self.clusters.estimate(self.right if outcomes is None else outcomes, average)


def _aspects_of(cells: dict[str, Average]) -> dict[str, Average]:
    found = defaultdict(list)
    for cell, average in cells.items():
        found[cell.partition("/")[0]].append(average)
    return {aspect: mean_of(parts) for aspect, parts in found.items()}
