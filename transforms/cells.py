"""The cell of a slot, as a small number. An object's number stands for its size and location together."""

import numpy as np

from ..schemas.taxonomy import ATTRIBUTE_KINDS, LOCATIONS, RELATION_KINDS, SIZES

NO_CELL = -1
# (aspect, kind, size, location), by number.
CELL_COLUMNS: list[tuple[str, str | None, str | None, str | None]] = [
    *(("object", None, size, location) for size in SIZES for location in LOCATIONS),
    *(("attribute", kind, None, None) for kind in ATTRIBUTE_KINDS),
    *(("relation", kind, None, None) for kind in RELATION_KINDS),
]


def cell_number(aspect: str, kind: str) -> int:
    return CELL_COLUMNS.index((aspect, kind, None, None))


OBJECT_CELLS = tuple(range(len(SIZES) * len(LOCATIONS)))
COLOR, MATERIAL = cell_number("attribute", "color"), cell_number("attribute", "material")
SIZE, STATE = cell_number("attribute", "size"), cell_number("attribute", "state")
DOING = cell_number("attribute", "action")
SPATIAL, ACTION = cell_number("relation", "spatial"), cell_number("relation", "action")


def object_cells(
    boxes: np.ndarray, width: np.ndarray, height: np.ndarray, scale: np.ndarray | float = 1
) -> np.ndarray:
    """Bucket boxes (x, y, w, h) by their area at a scale, and by how far their centre is from the image's."""
    x, y, w, h = boxes.astype(np.float64).T
    size = np.searchsorted([1024, 9216], w * h * scale**2)
    # Squared, so that a centre exactly on a bound falls inside it.
    reach = 9 * ((2 * x + w - width) ** 2 + (2 * y + h - height) ** 2)
    diagonal = width.astype(np.float64) ** 2 + height.astype(np.float64) ** 2
    return (size * len(LOCATIONS) + (reach > diagonal) + (reach > 4 * diagonal)).astype(np.int8)
