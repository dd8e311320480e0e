"""Which pictures and texts a network reads together."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable
from typing import TypeVar

import torch

Item = TypeVar("Item")
Tokens = tuple[int, ...]


def pictures_in_a_batch(device: torch.device) -> int:
    """On a CPU one picture is enough work, and then no other can move its scores, even by rounding."""
    return 1 if device.type == "cpu" else 16


def captions_in_a_batch(pictures: int) -> int:
    """Few on a CPU, where more would only add padding."""
    return 16 if pictures == 1 else 128


def alike_batches(
    items: Iterable[Item], layout: Callable[[Item], Hashable], size: Callable[[Item], int]
) -> list[list[Item]]:
    """Batches of items with one layout, which need no padding."""
    alike = defaultdict(list)
    for item in items:
        alike[layout(item)].append(item)
    return [batch for group in alike.values() for batch in in_parts(group, size(group[0]))]


def in_parts(items: list[Item], size: int) -> list[list[Item]]:
    return [items[first : first + size] for first in range(0, len(items), size)]
