"""Ways to run an encoder faster that leave its mathematics alone."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

import torch
from torch import nn

Inputs = Mapping[str, torch.Tensor]  # one item's tensors, without a batch axis

_TYPICAL_ROWS = 512  # oneDNN lays a weight out for inputs of about this many rows; any number works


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
    encode: Callable[[Inputs], torch.Tensor], items: Sequence[Inputs], size: int
) -> torch.Tensor:
    """Encode items in batches whose shape depends on no other item, filling short ones with repeats.

    Kernels round differently for different shapes, and a resumed or sharded run must give the same scores.
    """
    by_shape = defaultdict(list)
    for number, item in enumerate(items):
        by_shape[tuple(tensor.shape for tensor in item.values())].append(number)
    vectors: dict[int, torch.Tensor] = {}
    for numbers in by_shape.values():
        for start in range(0, len(numbers), size):
            own = numbers[start : start + size]
            filled = own + own[:1] * (size - len(own))
            batch = {name: torch.stack([items[number][name] for number in filled]) for name in items[own[0]]}
            vectors.update(zip(own, encode(batch), strict=False))
    return torch.stack([vectors[number] for number in range(len(items))])


def _onednn_serves(dtype: torch.dtype) -> bool:
    if not torch.backends.mkldnn.is_available() or torch.backends.cpu.get_cpu_capability() not in (
        "AVX2",
        "AVX512",
    ):
        return False
    return dtype == torch.float32 or (
        dtype == torch.bfloat16 and torch.ops.mkldnn._is_mkldnn_bf16_supported()
    )
