"""The options that decide a corpus's rows."""

from dataclasses import dataclass

EMBEDDER = "sentence-transformers/all-MiniLM-L6-v2"


@dataclass(frozen=True)
class Recipe:
    """With the input files, these fix the rows; the runner and the worker count do not."""

    sampling: str = "mirrored"
    edits: tuple[str, ...] = ("replace",)
    threshold: float = 0.5
    seed: int = 0
    max_per_cell: int | None = None
    train_share: float = 0.0
    negatives: int = 1
    embedder: str = EMBEDDER
