"""Reviewers' answers by row, and their weights in the corpus."""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ..schemas.answers import ANSWERS, SOUND, Answer
from .intervals import Clusters, Estimate
from .metrics import group_rows

# Within these, `vlfoil review` gives every row the same chance.
_STRATA = ("aspect", "kind", "size", "location", "edit", "subset")


class Readings:
    """Answers for rows that are not in the table are ignored."""

    def __init__(self, rows: pa.Table, answers: Sequence[Answer]) -> None:
        self._rows = rows
        ids = pa.array([answer.id for answer in answers], pa.string())
        places = pc.index_in(ids, rows["id"].combine_chunks()).fill_null(-1).to_numpy()
        kinds = np.array([list(ANSWERS).index(answer.answer) for answer in answers], np.intp)
        self.votes = np.zeros((len(rows), len(ANSWERS)), np.int32)  # rows by answers
        np.add.at(self.votes, (places[places >= 0], kinds[places >= 0]), 1)
        self.is_read = self.votes.sum(1) > 0
        self.shares = self.votes / self.votes.sum(1, keepdims=True).clip(1)
        self.sound = self.shares[:, list(ANSWERS).index(SOUND)]

    def weights(self, members: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Those of the row numbers that were read, and how many of them each stands for."""
        weights = np.zeros(len(members))
        for stratum in group_rows(self._rows.select(_STRATA).take(members), *_STRATA).values():
            read = stratum[self.is_read[members[stratum]]]
            weights[read] = len(stratum) / max(1, len(read))
        return members[weights > 0], weights[weights > 0]

    def estimate(self, read: np.ndarray, weights: np.ndarray) -> Estimate:
        """The weighted share of sound rows."""
        clusters = Clusters(self._rows.select(["id", "mirror_id", "image_key"]).take(read))
        return clusters.weighted(self.sound[read], weights)
