"""A chat processor's output, for one picture or a batch."""

from itertools import starmap
from typing import Any

import torch
from torch import Tensor

Inputs = dict[str, Any]

# Of pictures' starts in a batch, counted again for each row of questions that gets a copy of the cache.
_CACHED_TOKENS = 16_384


def layout(inputs: Inputs) -> tuple[object, ...]:
    """Equal for inputs that can be joined."""

    def of(name: str, value: Any) -> object:
        if not isinstance(value, Tensor):
            return object()
        # Such as a picture's rows and columns, or its place among the tokens.
        is_grid = value.ndim <= 2 and not value.is_floating_point() and name != "input_ids"
        return value.shape, tuple(value.flatten().tolist()) if is_grid else None

    return tuple(starmap(of, inputs.items()))


def joined(batch: list[Inputs]) -> Inputs:
    return {name: torch.cat([one[name] for one in batch]) for name in batch[0]} if batch[1:] else batch[0]


def length(inputs: Inputs) -> int:
    return inputs["input_ids"].shape[1]


def fitting(inputs: Inputs) -> int:
    """How many rows of this length a batch has room for."""
    return max(2, _CACHED_TOKENS // max(1, length(inputs)))


def placed(inputs: Inputs, model: Any) -> Inputs:
    device, dtype = model.device, model.dtype
    return inputs | {
        name: value.to(device, dtype if value.is_floating_point() else None)
        for name, value in inputs.items()
        if isinstance(value, Tensor)
    }
