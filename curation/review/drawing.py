"""Choose the rows to read, and the order in which a blind reader meets them."""

from collections import deque
from collections.abc import Callable, Iterable, Mapping, Sequence
from itertools import chain
from typing import Any, TypeVar

import numpy as np

from ...scoring.selection import stable_hash

Key = TypeVar("Key")
Row = dict[str, Any]

_PHOTO_GAP = 12  # rows between two on one photo, where the page has room


def draw(
    groups: Mapping[Key, np.ndarray],
    ranks: np.ndarray,
    count: int,
    twins: np.ndarray,
    has_picture: Callable[[int], bool],
    fill: bool,
) -> dict[Key, list[int]]:
    """From each group, the first `count` rows that have a picture and are not yet drawn, with their twins.

    With `fill`, rows without a picture make up the number.
    """
    taken: set[int] = set()
    samples = {}
    for key, members in groups.items():
        ranked = members[np.argsort(ranks[members], kind="stable")].tolist()
        drawn: list[int] = []
        for row in chain(filter(has_picture, ranked), ranked if fill else ()):
            if len(drawn) >= count:
                break
            if row not in taken:
                both = {row} | ({int(twins[row])} if has_picture(int(twins[row])) else set())
                drawn += sorted(both)
                taken |= both
        if drawn:
            samples[key] = drawn
    return samples


def chance(seed: int, purpose: str, row_id: str) -> float:
    """A seeded number from 0 to 1."""
    return stable_hash(f"{seed}/{purpose}/{row_id}") / 2**64


def blind_order(rows: Iterable[Row], seed: int) -> list[Row]:
    """Shuffle the rows, with one twin in each half of the page, a third of the page or more apart."""
    shuffled = sorted(rows, key=lambda row: chance(seed, "order", row["id"]))
    unplaced = {row["id"]: row for row in shuffled}
    pairs: list[tuple[Row, Row]] = []
    singles = []
    for row in shuffled:
        if unplaced.pop(row["id"], None):
            if twin := unplaced.pop(row["mirror_id"], None):
                pairs.append((row, twin))
            else:
                singles.append(row)

    # Each half runs from 0 to 1. The second is blurred, or it would repeat the first one's order.
    places = [(2 * (number + 0.5) / len(singles), row) for number, row in enumerate(singles)]
    for number, (first, second) in enumerate(pairs):
        place = number / len(pairs)
        places += [(place, first), (1 + place + chance(seed, "blur", second["id"]) / 4, second)]
    ordered = [row for _, row in sorted(places, key=lambda placed: placed[0])]
    return _part_photos(ordered, min(_PHOTO_GAP, len(ordered) // 24))


def _part_photos(rows: Sequence[Row], gap: int) -> list[Row]:
    """Hold a row back while its photo is fresh, as another row's captions may hint at its answer."""
    waiting, ordered = list(rows), []
    fresh: deque[str] = deque(maxlen=gap)
    while waiting:
        free = (number for number, row in enumerate(waiting[: gap + 1]) if row["image_key"] not in fresh)
        ordered.append(waiting.pop(next(free, 0)))
        fresh.append(ordered[-1]["image_key"])
    return ordered
