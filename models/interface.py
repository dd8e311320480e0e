"""What the scoring loop asks of a model. Loading data and metrics stay outside it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields
from pathlib import Path
from typing import TYPE_CHECKING, Any, Protocol

from ..schemas.errors import OptionError, VlfoilError
from ..schemas.options import check_choice, suggestion

if TYPE_CHECKING:
    import numpy as np
    from PIL import Image

PRECISIONS = ("auto", "float32", "bfloat16", "float16")
RESIZES = ("model", "squash", "pad")


@dataclass(frozen=True)
class ModelOptions:
    checkpoint: str | None = None
    features: str | None = None
    prompt: str | None = None
    activation: str | None = None
    heads: int | None = None
    tokenizer: str | None = None
    trust_remote_code: bool = False
    precision: str = "auto"
    resize: str = "model"
    device: str | None = None  # CUDA when it is there

    def __post_init__(self) -> None:
        check_choice("--precision", self.precision, PRECISIONS)
        check_choice("--resize", self.resize, RESIZES)

    @classmethod
    def from_keywords(cls, keywords: Mapping[str, Any]) -> "ModelOptions":
        """Take a Python caller's options: paths become text, and an unknown name is an error."""
        known = [field.name for field in fields(cls)]
        for name in sorted(keywords.keys() - known):
            raise OptionError(f"There is no option {name!r}.{suggestion(name, known)}")
        given = {name: value for name, value in keywords.items() if value is not None}
        given.update({name: str(value) for name, value in given.items() if isinstance(value, Path)})
        return cls(**given)


@dataclass(frozen=True)
class Picture:
    image: str  # the corpus's `image`
    image_key: str
    path: Path | None  # None for an embedded picture
    pixels: "Image.Image | None"  # RGB; None for a model that reads region features


class BadScores(VlfoilError):
    """A model's answer is unusable. The indices are those of `Scorer.score`; the loop names the row."""

    def __init__(self, problem: str, picture_index: int = 0, caption_index: int = 0) -> None:
        super().__init__(problem)
        self.problem, self.picture_index, self.caption_index = problem, picture_index, caption_index


class Scorer(Protocol):
    """A model may also set `pictures_at_once`, the number of pictures that it wants in a call of `score`."""

    # Name, family, weights hash, precision, resize, prompt: all that moves a score. A run resumes only if
    # it is unchanged, `device` aside. `crop` is the share of the short side that a centre crop keeps.
    provenance: dict[str, Any]

    def prepare(self, picture: Picture) -> Any:
        """Turn a picture into the model's input. Runs in a thread beside the model."""

    def score(self, prepared: Sequence[Any], captions: Sequence[Sequence[str]]) -> "list[np.ndarray]":
        """For each picture, a float32 score for each of its captions; higher is a better match."""
