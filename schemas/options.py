"""The options that decide a corpus's rows."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass
from difflib import get_close_matches

from .errors import OptionError

EMBEDDER = "sentence-transformers/all-MiniLM-L6-v2"
PICTURE_ENCODER = "facebook/dinov2-small"
SAMPLINGS = ("mirrored", "random")
EDITS = ("replace", "swap")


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
    flip: bool = True
    incomplete: tuple[str, ...] = ()  # sources that are not taken to list every instance
    min_scene_match: float = 0.33
    pictures: bool = False  # whether `--images` was given
    picture_encoder: str = PICTURE_ENCODER
    check_labels: str | None = None

    def __post_init__(self) -> None:
        check_choice("--sampling", self.sampling, SAMPLINGS)
        for edit in self.edits or [""]:
            check_choice("--edits", edit, EDITS)
        check_number("--threshold", self.threshold, -1, 1)
        check_number("--train-share", self.train_share, 0, 1)
        check_number("--min-scene-match", self.min_scene_match, 0, 1)
        if self.check_labels and not self.pictures:
            raise OptionError("--check-labels looks at the pictures, so it needs --images.")
        check_whole_number("--seed", self.seed, 0, 2**63 - 1)
        check_whole_number("--negatives", self.negatives, 1)
        if self.max_per_cell is not None:
            check_whole_number("--max-per-cell", self.max_per_cell, 1)
        if self.sampling == "mirrored" and self.max_per_cell == 1:
            raise OptionError("--max-per-cell must be at least 2, as twins stay together.")
        if self.sampling == "mirrored" and self.negatives > 1:
            raise OptionError("--negatives over 1 needs --sampling random, as a mirrored row has one twin.")


def suggestion(mistyped: str, known: Iterable[str]) -> str:
    """A sentence that names the nearest known word, or nothing."""
    by_letters = {word.lstrip("-"): word for word in known}  # all flags share their dashes
    close = get_close_matches(mistyped.lstrip("-"), by_letters, n=1)
    return f" Did you mean {by_letters[close[0]]}?" if close else ""


def check_choice(flag: str, value: object, choices: Collection[str]) -> None:
    if value not in choices:
        hint = suggestion(str(value).lower(), choices)
        raise OptionError(f"{flag} takes {' or '.join(choices)}, not {value!r}.{hint}")


def check_number(flag: str, value: object, low: float, high: float) -> None:
    if isinstance(value, bool) or not isinstance(value, int | float) or not low <= value <= high:
        raise OptionError(f"{flag} takes a number from {low} to {high}, not {value!r}.")


def check_whole_number(flag: str, value: object, low: int, high: int | None = None) -> None:
    if type(value) is not int or value < low or (high is not None and value > high):
        limits = f"of at least {low}" if high is None else f"from {low} to {high}"
        raise OptionError(f"{flag} takes a whole number {limits}, not {value!r}.")
