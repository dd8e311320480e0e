"""One picture's detected regions, and the published layouts that they are stored in."""

import base64
import json
from dataclasses import dataclass, fields, replace
from pathlib import Path

import numpy as np

OSCAR, UNITER, BOTTOM_UP = "OSCAR", "UNITER", "bottom-up"


@dataclass(frozen=True)
class Regions:
    layout: str
    features: np.ndarray  # a row for each region
    boxes: np.ndarray  # x1, y1, x2, y2, as shares of the picture
    sides: np.ndarray  # width and height; in OSCAR's layout, in whichever order the file has them
    confidence: np.ndarray | None = None
    tags: tuple[str, ...] | None = None

    def __len__(self) -> int:
        return len(self.features)

    def first(self, count: int) -> "Regions":
        """The first regions, with all the tags, as OSCAR's authors cut them."""
        return self._select(np.arange(len(self))[:count])

    def without(self, number: int) -> "Regions":
        tags = self.tags and self.tags[:number] + self.tags[number + 1 :]
        return replace(self._select(np.delete(np.arange(len(self)), number)), tags=tags)

    def _select(self, rows: np.ndarray) -> "Regions":
        values = {field.name: getattr(self, field.name) for field in fields(self)}
        return Regions(**values | {name: v[rows] for name, v in values.items() if isinstance(v, np.ndarray)})


def holds_regions(columns: list[bytes]) -> bool:
    if len(columns) == 2:
        return columns[1].startswith(b"{") and b'"num_boxes"' in columns[1] and b'"features"' in columns[1]
    return len(columns) in (3, 6, 10) and columns[1].isdigit() and not columns[-1].isdigit()


def holds_tags(columns: list[bytes]) -> bool:
    return len(columns) == 2 and (
        b'"class"' in columns[1] or b'"objects"' in columns[1] or columns[1] == b"[]"
    )


def parse_regions(columns: list[bytes]) -> Regions:
    """A line of a feature file. The number of its columns tells the layout."""
    match columns:
        case [_, text]:
            record = json.loads(text)
            return _from_oscar(_floats(record["features"], record["num_boxes"]))
        case [_, count, features]:
            return _from_oscar(_floats(features, count))
        case [_, width, height, count, boxes, features] | [
            _,
            height,
            width,
            _,
            _,
            _,
            _,
            count,
            boxes,
            features,
        ]:
            if min(size := [float(width), float(height)]) <= 0:
                raise ValueError("the picture has no area")
            shares = _floats(boxes, count) / np.array(size * 2, np.float32)
            return _checked(
                Regions(BOTTOM_UP, _floats(features, count), shares, shares[:, 2:] - shares[:, :2])
            )
    raise ValueError(f"no known layout has {len(columns)} columns")


def parse_tags(columns: list[bytes]) -> tuple[str, ...]:
    record = json.loads(columns[1])
    return tuple(str(found["class"]) for found in (record["objects"] if isinstance(record, dict) else record))


def read_npz(path: Path) -> Regions:
    with np.load(path) as file:
        features, boxes = (file[name].astype(np.float32) for name in ("features", "norm_bb"))
        confidence = file["conf"].astype(np.float32) if "conf" in file else None
    return _checked(Regions(UNITER, features, boxes[:, :4], boxes[:, 4:6], confidence))


def _from_oscar(values: np.ndarray) -> Regions:
    return _checked(Regions(OSCAR, values[:, :-6], values[:, -6:-2], values[:, -2:]))


def _floats(text: str | bytes, count: int | bytes) -> np.ndarray:
    return np.frombuffer(base64.b64decode(text), np.float32).reshape(int(count), -1)


def _checked(regions: Regions) -> Regions:
    count = len(regions)
    if not count or regions.features.ndim != 2 or regions.sides.shape != (count, 2):
        raise ValueError("it does not have one box and one vector for each region")
    if not (np.isfinite(regions.features).all() and (np.abs(regions.boxes - 0.5) < 2).all()):
        raise ValueError("its values are not finite, or its boxes lie far outside the picture")
    return regions
