"""Keys that the scenes' format lacks: a near miss is an error, and any other is counted."""

from collections.abc import Iterator, Mapping
from difflib import get_close_matches
from functools import cache
from typing import Any

from ...schemas.errors import InputError
from .tally import Tally

# Other formats' words for the keys that a scene can do without, and whose loss would go unseen.
_OTHER_WORDS = {
    "box": (
        "bbox",
        "boxes",
        "bboxes",
        "bndbox",
        "boundingbox",
        "box2d",
        "bbox2d",
        "rect",
        "xywh",
        "xyxy",
        "x",
        "xmin",
        "x1",
    ),
    "attributes": ("attr", "attrs", "adjectives", "positiveattributes"),
    "relations": ("relationships", "relationship", "rels", "triplets", "triples", "edges"),
    "coco_id": ("cocoimageid",),
    "complete": ("iscomplete", "exhaustive"),
    "box_format": ("bboxformat", "bboxmode"),
}
_HOW = {
    "box": "Rename it to `box`, with x, y, width and height in pixels",
    "relations": "Give the scene `relations`, each with a `subject`, a `predicate` and an `object`",
}


@cache
def _meant(key: str, known: tuple[str, ...]) -> str | None:
    plain = "".join(filter(str.isalnum, key.lower()))
    optional = [name for name in known if name in _OTHER_WORDS]
    other = [name for name in optional if plain in _OTHER_WORDS[name]]
    return next(iter(other or get_close_matches(plain, optional, n=1, cutoff=0.84)), None)


def _unknown(record: Mapping[str, Any], known: tuple[str, ...]) -> Iterator[tuple[str, str | None]]:
    for key in record:
        if key not in known:
            meant = _meant(key, known)
            yield key, None if meant in record else meant


def check_keys(
    scene: Mapping[str, Any],
    known: tuple[tuple[str, ...], tuple[str, ...]],
    file: str,
    place: str,
    tally: Tally,
) -> None:
    """`known` has the keys of a scene, and those of an object."""
    found = [*_unknown(scene, known[0])]
    for thing in scene["objects"]:
        found += _unknown(thing, known[1])
        if "relations" not in scene and thing.get("relations"):
            found.append(("objects[].relations", "relations"))
    for key, meant in found:
        if meant:
            problem = f"the key `{key}` is not read, and there is no `{meant}`"
            raise InputError(file, place, problem, _HOW.get(meant, f"Rename it to `{meant}`"))
        if key.isidentifier() and len(key) < 40 and len(tally.notes) < 40:
            tally.note(f"unread_key:{key}")
