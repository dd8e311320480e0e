"""What runs are called, in a report and in a review's marks."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from .run import Run


def run_names(runs: Sequence[Run]) -> list[str]:
    """The models' names, each with as much of its run's path as it takes to tell them apart."""
    models = [Path(str(run.summary.provenance.model.get("name", "model"))).name or "model" for run in runs]
    names, depth = models, 0
    while repeated := {name for name, count in Counter(names).items() if count > 1}:
        depth += 1
        names = [
            f"{model} ({'/'.join(run.folder.resolve().parts[-depth:])})" if name in repeated else name
            for name, model, run in zip(names, models, runs, strict=True)
        ]
    return names
