"""Draw a heatmap beside its picture, with a legend."""

import io
import textwrap
import warnings

import numpy as np
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.colors import Normalize
from matplotlib.figure import Figure
from matplotlib.patches import Rectangle

from ...storage.outputs import MARK
from .occlusion import Heatmap

_PANEL_INCHES = 4.6
_DOTS_PER_INCH = 100
_LINE_LENGTH = 100


def draw(heatmap: Heatmap, word: str, model: str) -> bytes:
    """The PNG file's bytes."""
    width, height = heatmap.pixels.size
    tall = _PANEL_INCHES * min(max(height / width, 0.3), 1.3)
    figure = Figure(figsize=(2 * _PANEL_INCHES, tall + 1.5), layout="constrained")
    plain, heated = figure.subplots(1, 2)
    extent = (0, width, height, 0)
    plain.imshow(heatmap.pixels, extent=extent)
    # Grey, so that the picture's own colours can't be taken for heat.
    heated.imshow(heatmap.pixels.convert("L"), cmap="gray", vmin=-60, vmax=255, extent=extent)
    limit = float(np.abs(heatmap.heat).max()) or 1.0
    colours = ScalarMappable(Normalize(-limit, limit), "RdBu_r")
    if heatmap.boxes is None:
        heated.imshow(
            heatmap.heat, colours.cmap, colours.norm, interpolation="bicubic", alpha=0.7, extent=extent
        )
    else:
        _draw_regions(heated, heatmap.boxes * (width, height, width, height), heatmap.heat, colours)
    for axes in (plain, heated):
        axes.set(xlim=(0, width), ylim=(height, 0))
        axes.set_axis_off()

    legend = figure.colorbar(colours, ax=[plain, heated], location="bottom", shrink=0.7, aspect=45)
    legend.set_label(_meaning(heatmap, _quoted(word, 30)), parse_math=False)
    against = f" against {_quoted(heatmap.other)}" if heatmap.other else ""
    title = textwrap.fill(f"{_quoted(heatmap.caption)}{against}: {heatmap.margin:+.3g}", _LINE_LENGTH)
    figure.suptitle(f"{title}\n{model[-_LINE_LENGTH:]}", fontsize=11, parse_math=False)

    file = io.BytesIO()
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing from font")  # it is drawn as a box
        figure.savefig(file, format="png", dpi=_DOTS_PER_INCH, metadata={"Software": MARK})
    return file.getvalue()


def _meaning(heatmap: Heatmap, word: str) -> str:
    if not heatmap.heat.any():
        return "No part of the picture changes the score"
    if heatmap.boxes is None:
        return f"What a part adds to the score for {word}, above (red) or below (blue) the average part"
    return f"What a region adds to the score for {word} (red), or takes from it (blue)"


def _draw_regions(axes: Axes, boxes: np.ndarray, heat: np.ndarray, colours: ScalarMappable) -> None:
    strengths = np.abs(heat) / colours.get_clim()[1]
    for number in strengths.argsort():  # the strongest on top
        left, top, right, bottom = boxes[number]
        colour, strength = colours.to_rgba(heat[number])[:3], float(strengths[number])
        axes.add_patch(
            Rectangle(
                (left, top),
                right - left,
                bottom - top,
                facecolor=(*colour, 0.45 * strength),
                edgecolor=colour,
                linewidth=0.6 + 2.4 * strength,
            )
        )


def _quoted(text: str, longest: int = 90) -> str:
    return f"“{text if len(text) <= longest else text[:longest] + '…'}”"
