"""Hide each part of a picture, then show it alone, and see how a word's worth follows it."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from itertools import product
from typing import Any

import numpy as np
from PIL import Image, ImageStat

from ...models.interface import Picture, Scorer
from ...models.regions import Regions
from ...schemas.errors import VlfoilError

GRID = 8
_LONGEST_SIDE = 1024
_AT_ONCE = 8


@dataclass(frozen=True)
class Heatmap:
    pixels: Image.Image
    caption: str
    other: str  # the caption without the word, or with its foil
    margin: float  # on the whole picture, the caption's score less the other's
    heat: np.ndarray  # how much each cell, in rows from the top, or each region adds to the margin
    boxes: np.ndarray | None = None  # a region model's regions: x1, y1, x2, y2, as shares of the picture

    @property
    def hottest(self) -> tuple[float, float]:
        """The centre of the hottest cell or region, as x and y in shares of the picture."""
        if self.boxes is not None:
            x, y = self.boxes[self.heat.argmax()].reshape(2, 2).mean(axis=0)
        else:
            y, x = (np.add(np.unravel_index(self.heat.argmax(), self.heat.shape), 0.5)) / self.heat.shape
        return float(x), float(y)


def occlude(
    scorer: Scorer,
    picture: Picture,
    caption: str,
    other: str,
    grid: int = GRID,
    on_progress: Callable[[int, int], None] = lambda done, total: None,
) -> Heatmap:
    assert picture.pixels is not None
    pixels = picture.pixels.copy()
    pixels.thumbnail((_LONGEST_SIDE, _LONGEST_SIDE))
    picture = replace(picture, path=None, pixels=pixels)  # so that a model that reads files gets these pixels
    whole = scorer.prepare(picture)
    measure = partial(_margins, scorer, caption=caption, other=other, on_progress=on_progress)
    if isinstance(whole, Regions):
        margin, *dropped = measure([lambda: whole, *(partial(whole.without, n) for n in range(len(whole)))])
        return Heatmap(pixels, caption, other, margin, margin - np.array(dropped), whole.boxes)

    # Hiding alone misses a large thing, as the rest of it still shows. Showing alone misses the context.
    windows = _windows(grid)
    blank = tuple(ImageStat.Stat(pixels).median)  # a grey patch would be one more thing in the picture
    masks = (*windows, *~windows)
    margin, *margins = measure([lambda: whole, *(partial(_hide, scorer, picture, m, blank) for m in masks)])
    hidden, alone = np.split(np.array(margins), 2)
    effects = (alone - hidden) / 2
    # Fewer windows cover the edge. Their plain mean would be noisier there, and draw the peak outward.
    counts = windows.sum(axis=0)
    heat = np.tensordot(effects - effects.mean(), windows, 1) / np.sqrt(counts * counts.max())
    return Heatmap(pixels, caption, other, margin, heat.round(9))


def _windows(grid: int) -> np.ndarray:
    """A mask for each cell. A model makes little of one small cell, so that takes its neighbours too."""
    cells = np.arange(grid)
    spans = np.abs(cells - cells[:, None]) <= (1 if grid >= GRID else 0)
    return np.array([np.outer(rows, columns) for rows, columns in product(spans, spans)])


def _hide(scorer: Scorer, picture: Picture, cells: np.ndarray, blank: tuple[int, ...]) -> Any:
    assert picture.pixels is not None
    pixels = picture.pixels.copy()
    soft = Image.fromarray(cells).convert("L").resize(pixels.size, Image.Resampling.BILINEAR)
    pixels.paste(blank, mask=soft)
    return scorer.prepare(replace(picture, pixels=pixels))


def _margins(
    scorer: Scorer,
    variants: list[Callable[[], Any]],
    caption: str,
    other: str,
    on_progress: Callable[[int, int], None],
) -> list[float]:
    captions = [caption, other] if other else [caption]  # a caption of one word leaves nothing to compare
    margins: list[float] = []
    for start in range(0, len(variants), _AT_ONCE):
        on_progress(start, len(variants))
        prepared = [variant() for variant in variants[start : start + _AT_ONCE]]
        scores = np.array(scorer.score(prepared, [captions] * len(prepared)), np.float64)
        if not np.isfinite(scores).all():
            raise VlfoilError(f"The model gave a score that is NaN or infinite for {caption!r} or {other!r}.")
        margins += (scores[:, 0] - scores[:, 1:].sum(axis=1)).tolist()
    return margins
