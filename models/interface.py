"""What the scoring loop asks of a model. Loading data and metrics stay outside it."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass, fields
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple, Protocol, runtime_checkable

from ..schemas.errors import OptionError, VlfoilError
from ..schemas.options import check_choice, suggestion

if TYPE_CHECKING:
    import numpy as np
    from PIL import Image

PRECISIONS = ("auto", "float32", "bfloat16", "float16")
RESIZES = ("model", "squash", "pad")
ASKS = ("yes-no", "choice")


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
    ask: str | None = None  # yes-no, unless a server gives no log-probabilities
    base_url: str | None = None
    concurrency: int | None = None  # requests in flight
    max_tokens: int | None = None  # of a server's reply

    def __post_init__(self) -> None:
        check_choice("--precision", self.precision, PRECISIONS)
        check_choice("--resize", self.resize, RESIZES)
        if self.ask is not None:
            check_choice("--ask", self.ask, ASKS)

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


class Pair(NamedTuple):
    """Two captions to choose between, under `--ask choice`."""

    true: str
    false: str


Question = str | Pair


class Unanswered(StrEnum):
    """Why a server's reply gives no number. Such a row is counted, and never scored."""

    REFUSED = "refused"
    UNREADABLE = "unreadable"  # cut short, empty, or none of the answers offered


class Usage(NamedTuple):
    requests: int = 0
    input_tokens: int = 0
    output_tokens: int = 0


class BadScores(VlfoilError):
    """A model's answer is unusable. The indices are those of `Scorer.score`; the loop names the row."""

    def __init__(self, problem: str, picture_index: int = 0, caption_index: int = 0) -> None:
        super().__init__(problem)
        self.problem, self.picture_index, self.caption_index = problem, picture_index, caption_index


class Scorer(Protocol):
    """A model may also set `pictures_at_once`, the number of pictures that it wants in a call of `score`."""

    # Name, family, weights hash, precision, resize, prompt: all that moves a score. A run resumes only if
    # it is unchanged, `device` aside. `crop` is the share of the short side that a centre crop keeps.
    # `ask` is there for chat and served models alone.
    provenance: dict[str, Any]

    def prepare(self, picture: Picture) -> Any:
        """Turn a picture into the model's input. Runs in a thread beside the model."""

    def score(self, prepared: Sequence[Any], captions: Sequence[Sequence[Any]]) -> "list[np.ndarray]":
        """For each picture, a float32 score for each of its captions; higher is a better match.

        Where `provenance["ask"]` is `choice`, each caption is a `Pair` instead. The model sees it in both
        orders, and its number is the row's points: half a point for each order in which it picks `true`.
        """


@runtime_checkable
class ServedScorer(Scorer, Protocol):
    """A model behind a server, where each request costs money and the same one may get another answer."""

    def count_requests(self, captions: int) -> int:
        """The requests that this many captions or pairs take, each counted once for its picture."""

    def session(self, folder: Path | None = None) -> AbstractContextManager[None]:
        """`send` works inside this. Leaving it drops the requests that have not gone out.

        Each reply is kept in `folder` as it arrives, and a question with a reply there is not sent again.
        Shards may share the folder.
        """

    def send(self, prepared: Any, captions: Sequence[Question]) -> Callable[[], list[float | Unanswered]]:
        """Queue one picture's requests, from any thread. The function returned waits for their numbers."""

    def usage(self) -> Usage:
        """What the server reported, for all replies in the last session's folder."""
