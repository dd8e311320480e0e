"""Means of rows, with errors clustered two ways: by photo and by twin."""

import math
from collections.abc import Iterable
from statistics import NormalDist

import msgspec
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

_Z = NormalDist().inv_cdf(0.975)
FULL_CELL = 30  # rows; the mean of fewer says little

# A weighted sum of group means: each group's row numbers, and its weight.
Average = list[tuple[np.ndarray, float]]


class Estimate(msgspec.Struct, frozen=True):
    """A share from 0 to 1, with its 95% interval."""

    accuracy: float
    low: float
    high: float
    rows: int


class Difference(msgspec.Struct, frozen=True):
    """One accuracy minus another, with its 95% interval and two-sided p-value."""

    difference: float
    low: float
    high: float
    p_value: float
    rows: int


def pooled(members: np.ndarray) -> Average:
    """The plain mean of these row numbers."""
    return [(members, 1.0)]


def mean_of(averages: Iterable[Average]) -> Average:
    parts = list(averages)
    return [(members, weight / len(parts)) for part in parts for members, weight in part]


def twin_positions(rows: pa.Table) -> np.ndarray:
    """The row number of each row's twin, or its own where the twin is not among the rows."""
    found = pc.index_in(rows["mirror_id"].cast(pa.string()), rows["id"].cast(pa.string()).combine_chunks())
    twins = found.fill_null(-1).to_numpy()
    return np.where(twins < 0, np.arange(len(rows)), twins)


class Clusters:
    """Which rows of a table may be right or wrong together."""

    def __init__(self, rows: pa.Table) -> None:
        own = np.arange(len(rows))
        self.twins = twin_positions(rows)
        self._photo = rows["image_key"].combine_chunks().dictionary_encode().indices.to_numpy()
        self._pair = np.minimum(own, self.twins)
        self._both = np.where(self._photo[self.twins] == self._photo, self._pair, own)

    def estimate(self, outcomes: np.ndarray, average: Average) -> Estimate:
        """Wilson's interval, for the number of independent rows that would have the clustered variance."""
        return _wilson(value_of(outcomes, average), self._per_row(outcomes, average), self._count(average))

    def weighted(self, outcomes: np.ndarray, weights: np.ndarray) -> Estimate:
        """Of all rows, each with its own weight. Uneven weights widen the interval by Kish's factor."""
        kish = len(weights) * (weights @ weights) / weights.sum() ** 2
        per_row = kish * self._per_row(outcomes, pooled(np.arange(len(weights))))
        return _wilson(float(np.average(outcomes, weights=weights)), float(per_row), len(weights))

    def _per_row(self, outcomes: np.ndarray, average: Average) -> float:
        """One over that number of rows."""
        share = value_of(outcomes, average)
        # At 0% and 100%, or with one photo, the variance is 0 and says nothing. So the count starts from
        # the worst case, where a cluster's rows always agree, and the data outweigh that as clusters grow.
        per_cluster = self._per_cluster(average)
        return (self._variance(average, outcomes) + per_cluster**2) / (share * (1 - share) + per_cluster)

    def paired(self, first: np.ndarray, second: np.ndarray, average: Average) -> Difference:
        """Compare two outcomes of each row. For independent rows in one group, it is McNemar's test."""
        return self._difference(first.astype(float) - second, average)

    def contrast(self, outcomes: np.ndarray, first: np.ndarray, second: np.ndarray) -> Difference:
        """Compare two groups of rows, by their spread about the accuracy that they have together."""
        residuals = outcomes - outcomes[np.concatenate([first, second])].mean()
        return self._difference(residuals, [(first, 1.0), (second, -1.0)])

    def _difference(self, gaps: np.ndarray, average: Average) -> Difference:
        """Test whether the average of the gaps is 0, by their variance about 0."""
        value, error = value_of(gaps, average), math.sqrt(self._variance(average, gaps, centred=False))
        if error:
            reach, p_value = _Z * error, math.erfc(abs(value) / error / math.sqrt(2))
        else:  # no gap was seen, which bounds their rate as Wilson's interval does at 0%
            pull = _Z**2 * self._per_cluster(average)
            reach, p_value = pull / (1 + pull), 1.0
        return Difference(
            value, max(-1.0, value - reach), min(1.0, value + reach), p_value, self._count(average)
        )

    def _per_cluster(self, average: Average) -> float:
        """One over the effective number of clusters."""
        return self._variance(average, np.broadcast_to(1.0, len(self.twins)), centred=False)

    def _variance(self, average: Average, values: np.ndarray, centred: bool = True) -> float:
        members = np.concatenate([group for group, _ in average])
        centres = _centres(values, average) if centred else [0.0] * len(average)
        influence = np.concatenate(
            [
                (values[group] - centre) * (weight / len(group))
                for (group, weight), centre in zip(average, centres, strict=True)
            ]
        )
        photo, pair, both = (
            float(np.square(np.bincount(clusters[members], influence)).sum())
            for clusters in (self._photo, self._pair, self._both)
        )
        # The two-way sum can fall below zero by chance.
        return max(photo + pair - both, min(photo, pair))

    def _count(self, average: Average) -> int:
        counted = np.zeros(len(self.twins), bool)
        for group, _ in average:
            counted[group] = True
        return int(np.count_nonzero(counted))


def _wilson(share: float, per_row: float, rows: int) -> Estimate:
    pull = _Z**2 * per_row
    centre = (share + pull / 2) / (1 + pull)
    reach = math.sqrt(pull * share * (1 - share) + pull**2 / 4) / (1 + pull)
    return Estimate(share, max(0.0, min(share, centre - reach)), min(1.0, max(share, centre + reach)), rows)


def _centres(values: np.ndarray, average: Average) -> list[float]:
    """Each group's mean. A few rows barely vary about their own, so they take that of the whole."""
    whole = value_of(values, average)
    return [values[group].mean() if len(group) >= FULL_CELL else whole for group, _ in average]


def value_of(outcomes: np.ndarray, average: Average) -> float:
    # Rounded, so that weights such as 1/6 can't turn an exact 1 into 0.9999999999999999.
    return round(math.fsum(weight * outcomes[group].mean() for group, weight in average), 14)
