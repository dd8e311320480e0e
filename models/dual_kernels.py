"""Ways to run an encoder faster that leave its mathematics alone."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import torch
from torch import nn

from .onednn import PackedLinear

Inputs = Mapping[str, torch.Tensor]  # one item's tensors, without a batch axis
Runner = Callable[..., Iterable[torch.Tensor]]  # like `map`

_MAX_LANES = 8  # each streams all the weights from memory


def fuse_activations(layers: Iterable[Any], activation: str) -> None:
    """Where oneDNN runs a feed-forward block, let it apply GELU while the product is still in the cache."""
    variant = {"gelu": "none", "gelu_pytorch_tanh": "tanh"}.get(activation)
    for layer in layers:
        if variant and isinstance(layer.mlp.fc1, PackedLinear):
            layer.mlp.fc1.activation = ("gelu", [], variant)
            layer.mlp.activation_fn = nn.Identity()


def keep_last_position(layer: Any) -> None:
    """For the final layer of a tower that pools its last position: skip the others after attention.

    The one position's result broadcasts into the residual stream, where only that position is read.
    """
    for part in (layer.self_attn.out_proj, layer.mlp):
        part.register_forward_pre_hook(lambda _, inputs: (inputs[0][:, -1:],))


def in_even_batches(
    encode: Callable[[Inputs], torch.Tensor], items: Sequence[Inputs], size: int, run: Runner = map
) -> torch.Tensor:
    """Encode items in batches whose shape depends on no other item, filling short ones with repeats.

    Kernels round differently for different shapes, and a resumed or sharded run must give the same scores.
    """
    by_shape = defaultdict(list)
    for number, item in enumerate(items):
        by_shape[tuple(tensor.shape for tensor in item.values())].append(number)
    batches = [
        alike[start : start + size] for alike in by_shape.values() for start in range(0, len(alike), size)
    ]

    def encode_batch(numbers: list[int]) -> torch.Tensor:
        filled = [items[number] for number in numbers + numbers[:1] * (size - len(numbers))]
        return encode({name: torch.stack([item[name] for item in filled]) for name in filled[0]})[
            : len(numbers)
        ]

    vectors = torch.cat(list(run(encode_batch, batches)))
    return vectors[torch.tensor([number for numbers in batches for number in numbers]).argsort()]


class CpuLanes:
    """Runs several batches side by side, each on its share of the cores.

    Threads that split one batch wait for each other at every step, which costs most on a busy machine.
    """

    def __init__(self) -> None:
        threads = torch.get_num_threads()
        lanes = min(threads, _MAX_LANES)
        self._pool = ThreadPoolExecutor(lanes, initializer=_use_threads, initargs=(threads // lanes,))

    def __call__(self, encode: Callable[[Any], torch.Tensor], batches: Iterable[Any]) -> list[torch.Tensor]:
        try:
            return list(self._pool.map(encode, batches))
        finally:
            torch.set_num_threads(torch.get_num_threads())  # or new threads would take a lane's count


def _use_threads(count: int) -> None:
    torch.get_num_threads()  # a thread's first call would overwrite its count with the default
    torch.set_num_threads(count)
