"""Which of two scores is higher, beyond float rounding."""

import numpy as np

ROUNDING = 16 * float(np.finfo(np.float32).eps)  # relative to the size of the scores


class Judge:
    def __init__(self, scores: np.ndarray, tie_points: float) -> None:
        """`scores` are all that the model gave."""
        self.tie_points = tie_points
        # A score near 0 among scores of both signs is a sum of larger terms, and has their rounding.
        # One among probabilities is exact.
        self._least_size = (
            float(np.median(np.abs(scores))) if scores.min(initial=0) < 0 < scores.max(initial=0) else 0.0
        )

    def signs(self, first: np.ndarray, second: np.ndarray) -> np.ndarray:
        """1 where the first is higher, -1 where it is lower and 0 for a tie. Lines of a matrix are summed."""
        first, second = np.atleast_2d(first, second)
        sizes = np.maximum(np.abs(first), np.abs(second)).clip(self._least_size).sum(axis=0)
        gaps = (first - second).sum(axis=0)
        return np.sign(gaps) * (np.abs(gaps) > ROUNDING * sizes)

    def points(self, first: np.ndarray, second: np.ndarray) -> np.ndarray:
        """What the first earns against the second; NaN where either has no score."""
        signs = self.signs(first, second)
        return np.where(signs == 0, self.tie_points, signs.clip(0))
