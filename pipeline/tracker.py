"""Finished tasks and pictures as a share of the build."""

import threading
from collections import Counter
from collections.abc import Sequence

from ..transforms.batches import Job
from .ends import READ_STEP
from .runtime.cores import Progress

# Rough shares of a large build's time: the pictures' of all of it, and reading's of the rest.
_PICTURES_SHARE = 0.9
_READING_SHARE = 0.5


class Tracker:
    """Steps that follow reading count alike."""

    def __init__(self, progress: Progress, steps: Sequence[str], pieces: int, job: Job) -> None:
        self._progress, self._pieces, self._partitions = progress, pieces, job.partitions
        self._later_steps = sum(step != READ_STEP for step in steps)
        self._pictures_share = _PICTURES_SHARE if job.recipe.pictures else 0
        self._tasks: Counter[str] = Counter()
        self._pictures = 0
        self._picture_tasks = 0.0
        self._step = self._picture_step = ""
        self._lock = threading.Lock()  # pictures are reported from a pool's thread

    def tasks_done(self, step: str, count: int) -> None:
        with self._lock:
            self._tasks[step] += count
            self._step = step
            self._show()

    def picture_done(self, share_of_task: float) -> None:
        with self._lock:
            self._pictures += 1
            self._picture_tasks += share_of_task
            self._picture_step = self._step
            self._show()

    def _show(self) -> None:
        begun = [step for step in self._tasks if step != READ_STEP]
        finished = len(begun) - 1 + min(1, self._tasks[begun[-1]] / self._partitions) if begun else 0
        reading = self._tasks[READ_STEP] / self._pieces
        tasks = _READING_SHARE * reading + (1 - _READING_SHARE) * finished / self._later_steps
        pictures, step = float(self._pictures > 0), self._step
        if step == self._picture_step:
            pictures, step = min(1, self._picture_tasks / self._partitions), f"{step} ({self._pictures:,})"
        self._progress(
            1000 * (self._pictures_share * pictures + (1 - self._pictures_share) * tasks), 1000, step
        )
