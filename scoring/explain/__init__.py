"""Per-word heatmaps: where in a picture a model looks for one word of a caption."""

import os
from collections.abc import Callable
from pathlib import Path
from typing import Any

from PIL import Image

from ...models.choice import names_plugin
from ...models.interface import ModelOptions, Picture, Scorer
from ...models.loading import check_model, load_model
from ...models.provenance import options_of
from ...schemas.errors import OptionError, SetupError
from ...schemas.images import image_key
from ...storage.folders import LocalFolder
from ...storage.outputs import check_free
from ...storage.pictures import StrPath, load_picture
from .drawing import draw, is_heatmap
from .occlusion import GRID, Heatmap, occlude
from .words import replace_word

__all__ = ["Explainer", "Heatmap", "explain"]

_FINEST_GRID = 64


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
    **model_options: Any,
) -> Heatmap:
    """Write the heatmap of `word` as a PNG, and return its numbers.

    The caption is compared with itself without the word, or with `foil` in the word's place.
    `model_options` are the fields of `ModelOptions`, such as `checkpoint`.
    """
    options = ModelOptions.from_keywords(model_options)
    check_model(model, options)
    other = replace_word(caption, word, foil or "")
    if type(grid) is not int or not 2 <= grid <= _FINEST_GRID:
        raise OptionError(f"--grid is a whole number from 2 to {_FINEST_GRID}, not {grid!r}.")
    if (out := Path(out)).suffix.lower() != ".png":
        raise OptionError(f"--out {out}: the heatmap is a PNG, so end its name with .png.")
    if not is_heatmap(out):
        check_free([out])
    path = Path(os.path.abspath(image))
    picture = Picture(path.as_posix(), image_key(path.as_posix()), path, load_picture(image))

    scorer = load_model(model, options)
    heatmap = occlude(scorer, picture, caption, other, grid, on_progress)
    LocalFolder(out.parent).write(out.name, draw(heatmap, word, scorer.provenance["name"]))
    return heatmap


class Explainer:
    """Heatmaps of a run's rows, with its model loaded once."""

    def __init__(self, scorer: Scorer) -> None:
        self._scorer = scorer

    @classmethod
    def from_provenance(cls, provenance: dict[str, Any], model: object = None) -> "Explainer":
        """Load the model that a run records. A plug-in must be given as `model`."""
        name = provenance["name"]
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
        heatmap = occlude(self._scorer, Picture(image, image_key, path, pixels), caption, foil)
        return draw(heatmap, word or caption, self._scorer.provenance["name"])
