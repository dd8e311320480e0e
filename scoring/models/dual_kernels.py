"""Ways to run an encoder faster that leave its mathematics alone."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import torch
from torch import nn

Inputs = Mapping[str, torch.Tensor]  # one item's tensors, without a batch axis
Runner = Callable[..., Iterable[torch.Tensor]]  # like `map`

_TYPICAL_ROWS = 512  # oneDNN lays a weight out for inputs of about this many rows; any number works
_MAX_LANES = 8  # each streams all the weights from memory


class _PackedLinear(nn.Module):
    """`nn.Linear` on oneDNN. PyTorch's default, MKL, leaves half of an AMD processor's speed unused."""

    def __init__(self, linear: nn.Linear, dtype: torch.dtype) -> None:
        super().__init__()
        self.dtype = dtype
        self.packed = torch.ops.mkldnn._reorder_linear_weight(linear.weight.detach().to(dtype), _TYPICAL_ROWS)
        self.offset = None if linear.bias is None else linear.bias.detach().to(dtype)
        self.activation: tuple[str, list[float], str] = ("none", [], "")

    def forward(self, inputs: torch.Tensor) -> torch.Tensor:
        return torch.ops.mkldnn._linear_pointwise(
            inputs.to(self.dtype), self.packed, self.offset, *self.activation
        )


def speed_up_linears(module: nn.Module, dtype: torch.dtype | None = None) -> None:
    """Move the `nn.Linear` layers below a module to oneDNN where it serves, and to `dtype` if one is given.

    For inference only, and not for layers whose owner reads their `weight`.
    """
    for parent in list(module.modules()):
        for name, child in list(parent.named_children()):
            if type(child) is not nn.Linear:
                continue
            wanted = dtype or child.weight.dtype
            if child.weight.is_cpu and _onednn_serves(wanted):
                setattr(parent, name, _PackedLinear(child, wanted))
            elif wanted != child.weight.dtype:
                child.to(wanted).register_forward_pre_hook(_cast_input)


def _cast_input(linear: nn.Linear, inputs: tuple[torch.Tensor]) -> torch.Tensor:
    return inputs[0].to(linear.weight.dtype)


def fuse_activations(layers: Iterable[Any], activation: str) -> None:
    """Let oneDNN apply each feed-forward block's GELU while the product is still in the cache."""
    variant = {"gelu": "none", "gelu_pytorch_tanh": "tanh"}.get(activation)
    for layer in layers:
        if variant and isinstance(layer.mlp.fc1, _PackedLinear):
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


def _onednn_serves(dtype: torch.dtype) -> bool:
    if not torch.backends.mkldnn.is_available() or torch.backends.cpu.get_cpu_capability() not in (
        "AVX2",
        "AVX512",
    ):
        return False
    return dtype == torch.float32 or (
        dtype == torch.bfloat16 and torch.ops.mkldnn._is_mkldnn_bf16_supported()
    )
