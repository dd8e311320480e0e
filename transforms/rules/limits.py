"""The reasons for which a slot that passed the rules still gives no row."""

from .rule import Reason

COMMON_CAPTION = Reason("common_caption", "surplus", "The caption has 400 slots in this cell already.")
CROWDED_PHOTO = Reason(
    "crowded_photo",
    "surplus",
    "The photo has three clearer left/right facts, or 64 attributes of one kind to swap.",
)
NO_TWIN = Reason(
    "no_twin",
    "unmatched",
    "No other photo in the source and cell has a rival word that passes the rules both ways.",
)
UNLIKE_SCENES = Reason(
    "unlike_scenes", "unlike_scenes", "The twin's scene is less alike than `--min-scene-match`."
)
VARIETY = Reason("variety", "variety", "One pair of words or one caption would dominate the cell.")
CELL_IS_FULL = Reason("cell_is_full", "max_per_cell", "The cell has the rows that `--max-per-cell` allows.")

LIMITS = (COMMON_CAPTION, CROWDED_PHOTO, NO_TWIN, UNLIKE_SCENES, VARIETY, CELL_IS_FULL)
