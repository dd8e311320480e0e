"""What the scoring loop asks of a model. Loading data and metrics stay outside it."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, Protocol

if TYPE_CHECKING:
    import numpy as np
    from PIL import Image


@dataclass(frozen=True)
class ModelOptions:
    checkpoint: str | None = None
    features: str | None = None
    prompt: str | None = None
    precision: str = "auto"
    resize: str = "model"  # or "squash", "pad"
    device: str | None = None  # CUDA when it is there


@dataclass(frozen=True)
class Picture:
    image: str  # the corpus's `image`
    image_key: str
    path: Path | None
    pixels: "Image.Image | None"  # RGB; None for a model that reads region features


class Scorer(Protocol):
    provenance: dict[str, Any]  # name, family, weights hash, precision, resize, prompt: all that moves a score

    def prepare(self, picture: Picture) -> Any:
        """Turn a picture into the model's input. Runs in a thread beside the model."""

    def score(self, prepared: Sequence[Any], captions: Sequence[Sequence[str]]) -> "list[np.ndarray]":
        """For each picture, a float32 score for each of its captions; higher is a better match."""
