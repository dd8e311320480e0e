"""Score a few rows again. That catches what no hash can: weights held elsewhere, or dropout left on."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ..models.dual import DualEncoder
from ..models.interface import Scorer
from .questions import Questionnaire
from .score_loop import Load, score_rows
from .verdicts import ROUNDING

_PICTURES = (3, 8)  # a fifth of those stored, within these bounds
_ROWS_EACH = 4
# Shares of the scores' spread: what float32 kernels may differ by, and what 16-bit ones may.
_FINE, _COARSE = 1e-3, 0.05


@dataclass(frozen=True)
class Recheck:
    scorer: Scorer
    load: Load
    questionnaire: Questionnaire

    def repeats(self, rows: pa.Table, first_step: pa.Table) -> bool:
        """Whether the loop's first step has the same scores when it is given again."""
        whole = _with_ids(rows, first_step["id"])
        allowed = _allowed(_matrix(first_step, whole), _FINE)
        # One picture mostly settles it. If not, the same batches rule out rounding.
        return any(
            np.nanmax(np.abs(self._again(own) - _matrix(first_step, own))) <= allowed
            for own in (whole.filter(pc.equal(whole["image"], whole["image"][0])), whole)
        )

    def disagreement(self, rows: pa.Table, stored: pa.Table) -> str | None:
        """How today's model differs from the stored scores of these rows; None if it doesn't."""
        probe = _probe(_with_ids(rows, stored["id"]))
        before, now = _matrix(stored, probe), self._again(probe)
        gaps, every = np.nan_to_num(np.abs(now - before)), _matrix(stored, stored)
        if gaps.max() <= _allowed(every, _FINE):
            return None
        # Other batches or another device move 16-bit scores. A built-in model's weights are hashed as well.
        noise = coarse = _allowed(every, _COARSE)
        if self.scorer.provenance["family"] == "plugin":
            alone = np.vstack([self._again(probe.slice(number, 1)) for number in range(len(probe))])
            noise = 4 * np.nan_to_num(np.abs(alone - now)).mean()
            if noise > 4 * coarse:
                return "the plug-in is not repeatable: it gives different scores for the same input"
        elif self.scorer.provenance.get("precision") == "float32":
            noise = 0
        if gaps.mean() <= noise:
            return None
        row, column = np.unravel_index(gaps.argmax(), gaps.shape)
        return (
            f"the model has changed: row {probe['id'][row]} scored {before[row, column]:.6g},"
            f" and now scores {now[row, column]:.6g}"
        )

    def _again(self, rows: pa.Table) -> np.ndarray:
        scorer = self.scorer.without_memory() if isinstance(self.scorer, DualEncoder) else self.scorer
        steps = score_rows(rows, scorer, self.load, self.questionnaire)
        return _matrix(pa.concat_tables(step.scores for step in steps), rows)


def _with_ids(rows: pa.Table, ids: pa.ChunkedArray) -> pa.Table:
    return rows.filter(pc.is_in(rows["id"], ids.combine_chunks()))


def _probe(rows: pa.Table) -> pa.Table:
    """A few rows of a few pictures, from all over the run."""
    images = sorted(rows["image"].unique().to_pylist())
    count = np.clip(len(images) // 5, *_PICTURES)
    chosen = images[:: -(-len(images) // count)]
    return pa.concat_tables(rows.filter(pc.equal(rows["image"], image))[:_ROWS_EACH] for image in chosen)


def _matrix(scores: pa.Table, rows: pa.Table) -> np.ndarray:
    """A line of scores for each of the rows, with NaN where there is none."""
    scores = scores.take(pc.index_in(rows["id"], scores["id"].combine_chunks()))
    return np.column_stack(
        [scores[name].to_numpy() for name in scores.column_names if name.endswith("_score")]
    )


def _allowed(scores: np.ndarray, share: float) -> float:
    return float(share * np.nanstd(scores) + ROUNDING * np.nanmax(np.abs(scores)))
