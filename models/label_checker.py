"""`--check-labels`: a model compares an attribute or a name with its rivals, on the crop of the thing."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from PIL import Image

from ..schemas.errors import OptionError, VlfoilError
from .interface import ModelOptions, Picture
from .loading import load_model

_CONTEXT = 0.1  # of the box's sides, added on each of them
# By which a label must lead its best rival, in standard deviations of the rivals' scores, as each model has
# a scale of its own. Models tell things apart well and attributes badly, so an attribute may even trail.
_LEAD_OF_A_NAME, _LEAD_OF_AN_ATTRIBUTE = 0.25, -0.5


def captions_of(noun: str, attribute: str, rivals: Sequence[str]) -> list[str]:
    """The label's caption, then its rivals'. Without an attribute, the label is the noun."""
    return [f"{word} {noun}" for word in (attribute, *rivals)] if attribute else [noun, *rivals]


def contradicts(attribute: str, scores: np.ndarray) -> bool:
    """Given the scores of `captions_of`."""
    label, rivals = scores[0], scores[1:]
    lead = _LEAD_OF_AN_ATTRIBUTE if attribute else _LEAD_OF_A_NAME
    return bool(label - rivals.max() < lead * rivals.std())


class LabelChecker:
    def __init__(self, name: str, device: str | None) -> None:
        self._scorer = load_model(name, ModelOptions(device=device, precision="float32"))
        known = self._scorer.provenance
        if known.get("ask") == "choice":
            raise OptionError(
                f"--check-labels needs a score for each caption, and {name} only makes choices."
            )
        self.provenance = {key: str(value) for key, value in known.items() if key != "name"}
        if known["family"] != "plugin":  # whose code may load any weights
            self.provenance["sha256"] = known.get("weights", "")

    def prepare(self, image: str, picture: Image.Image, box: Sequence[float]) -> Any:
        x, y, w, h = box
        left, top = max(0, int(x - _CONTEXT * w)), max(0, int(y - _CONTEXT * h))
        right, bottom = min(picture.width, x + w + _CONTEXT * w), min(picture.height, y + h + _CONTEXT * h)
        crop = picture.crop((left, top, max(left + 1, round(right)), max(top + 1, round(bottom))))
        return self._scorer.prepare(Picture(image, image, None, crop))

    def score(self, prepared: Sequence[Any], captions: Sequence[Sequence[str]]) -> list[np.ndarray]:
        """For each crop, the scores of its captions."""
        step = getattr(self._scorer, "pictures_at_once", len(prepared))
        batches = (slice(start, start + step) for start in range(0, len(prepared), step))
        scores = [own for batch in batches for own in self._scorer.score(prepared[batch], captions[batch])]
        if not all(np.isfinite(own).all() for own in scores):
            raise VlfoilError("the model of --check-labels gave a score that is no number.")
        return scores
