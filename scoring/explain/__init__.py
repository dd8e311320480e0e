"""Per-word heatmaps: where in a picture a model looks for one word of a caption."""

import logging
import os
from collections.abc import Callable
from pathlib import Path
from typing import Any

from PIL import Image, ImageOps

from ...models.choice import names_plugin
from ...models.interface import ModelOptions, Picture, Scorer, ServedScorer
from ...models.loading import check_model, load_model
from ...models.prompts import given_ask
from ...models.provenance import options_of
from ...schemas.errors import OptionError, SetupError
from ...schemas.images import image_key
from ...schemas.rows import FLIPPED
from ...storage.outputs import check_outputs, write_outputs
from ...storage.pictures import StrPath, load_picture
from .drawing import draw
from .occlusion import GRID, Heatmap, occlude
from .words import replace_word

__all__ = ["Explainer", "Heatmap", "explain"]

_LOG = logging.getLogger("vlfoil")
_FINEST_GRID = 64
_NEEDS_SCORES = "A heatmap needs a score for each caption"


def explain(
    model: object,
    image: StrPath,
    caption: str,
    word: str,
    out: StrPath,
    *,
    foil: str | None = None,
    grid: int = GRID,
    on_progress: Callable[[int, int], None] = lambda done, total: None,
    on_message: Callable[[str], None] = _LOG.warning,
    **model_options: Any,
) -> Heatmap:
    """Write the heatmap of `word` as a PNG, and return its numbers.

    The caption is compared with itself without the word, or with `foil` in the word's place.
    `model_options` are the fields of `ModelOptions`, such as `checkpoint`.
    """
    options = ModelOptions.from_keywords(model_options)
    check_model(model, options)
    if given_ask(options) == "choice":
        raise OptionError(f"{_NEEDS_SCORES}, which a choice does not give. Use --ask yes-no.")
    other = replace_word(caption, word, foil or "")
    if type(grid) is not int or not 2 <= grid <= _FINEST_GRID:
        raise OptionError(f"--grid is a whole number from 2 to {_FINEST_GRID}, not {grid!r}.")
    if (out := Path(out)).suffix.lower() != ".png":
        raise OptionError(f"--out {out}: the heatmap is a PNG, so end its name with .png.")
    check_outputs("explain", [out])
    picture = _open(image, options)

    scorer = load_model(model, options)
    if isinstance(scorer, ServedScorer):
        if scorer.provenance["ask"] == "choice":
            raise OptionError(f"{_NEEDS_SCORES}, and {options.base_url} returns no log-probabilities.")
        on_message(
            f"At most {(2 * grid**2 + 1) * (2 if other else 1):,} requests. A smaller --grid takes fewer."
        )
    heatmap = occlude(scorer, picture, caption, other, grid, on_progress)
    for remark in write_outputs("explain", {out: draw(heatmap, word, scorer.provenance["name"])}):
        on_message(remark)
    return heatmap


def _open(image: StrPath, options: ModelOptions) -> Picture:
    """A row's `flipped/PATH` may be given as it is, or below the pictures' folder."""
    path = Path(os.path.abspath(image))
    before, mark, after = f"/{Path(image).as_posix()}".rpartition(f"/{FLIPPED}")
    photo = Path(os.path.abspath(f"{before}/{after}"[1:]))
    flips = bool(mark) and not path.exists() and photo.is_file()
    _refuse_flipped_regions(flips, options.features)
    if flips:
        return Picture(
            path.as_posix(), image_key(photo.as_posix()), None, ImageOps.mirror(load_picture(photo))
        )
    return Picture(path.as_posix(), image_key(path.as_posix()), path, load_picture(image))


def _refuse_flipped_regions(is_flipped: bool, features: str | None) -> None:
    if is_flipped and features:
        raise OptionError("Region features are those of the photo as it is stored, not of a flipped picture.")


class Explainer:
    """Heatmaps of a run's rows, with its model loaded once."""

    def __init__(self, scorer: Scorer) -> None:
        self._scorer = scorer

    @classmethod
    def from_provenance(cls, provenance: dict[str, Any], model: object = None) -> "Explainer":
        """Load the model that a run records. A plug-in must be given as `model`."""
        name = provenance["name"]
        if provenance["family"] == "served":
            raise OptionError(f"{name} is served, and a report sends no requests. Leave out --heatmaps.")
        if provenance.get("ask") == "choice":
            raise OptionError(f"{_NEEDS_SCORES}, and {name} was asked for a choice. Leave out --heatmaps.")
        # A run may come from anyone, so its files never decide what code is run.
        if model is None and (provenance["family"] == "plugin" or names_plugin(name)):
            raise OptionError(
                f"The run's model is the plug-in {name}. Name it with --model to draw heatmaps."
            )
        scorer = load_model(name if model is None else model, options_of(provenance))
        for key in ("weights", "code"):
            if scorer.provenance.get(key) != provenance.get(key):
                raise SetupError(
                    f"The {key} of {name} changed after the run. Score it again to draw heatmaps."
                )
        return cls(scorer)

    def png(
        self,
        pixels: Image.Image,
        *,
        caption: str,
        foil: str,
        word: str | None,
        image: str,
        image_key: str,
        path: Path | None = None,
    ) -> bytes:
        """What favours the true `caption` over the false one, `foil`."""
        _refuse_flipped_regions(image.startswith(FLIPPED), self._scorer.provenance.get("features"))
        heatmap = occlude(self._scorer, Picture(image, image_key, path, pixels), caption, foil)
        return draw(heatmap, word or caption, self._scorer.provenance["name"])
