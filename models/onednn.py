"""Faster linear layers on the CPU."""

import torch
from torch import nn

_TYPICAL_ROWS = 512  # oneDNN lays a weight out for inputs of about this many rows; any number works


class PackedLinear(nn.Module):
    """`nn.Linear` on oneDNN. PyTorch's default, MKL, does not use AVX-512 on an AMD processor."""

    def __init__(self, linear: nn.Linear, dtype: torch.dtype) -> None:
        super().__init__()
        self.dtype = dtype
        self.packed = torch.ops.mkldnn._reorder_linear_weight(linear.weight.detach().to(dtype), _TYPICAL_ROWS)
        self.bias = None if linear.bias is None else linear.bias.detach().to(dtype)
        self.activation: tuple[str, list[float], str] = ("none", [], "")

    @property
    def weight(self) -> torch.Tensor:
        """For the few owners that read it."""
        return self.packed.to_dense()

    def forward(self, inputs: torch.Tensor) -> torch.Tensor:
        return torch.ops.mkldnn._linear_pointwise(
            inputs.to(self.dtype), self.packed, self.bias, *self.activation
        )


def speed_up_linears(module: nn.Module, dtype: torch.dtype | None = None) -> None:
    """Move the `nn.Linear` layers below a module to oneDNN where it serves, and to `dtype` if one is given.

    For inference only.
    """
    for parent in list(module.modules()):
        for name, child in list(parent.named_children()):
            if type(child) is not nn.Linear:
                continue
            wanted = dtype or child.weight.dtype
            if child.weight.is_cpu and onednn_serves(wanted):
                setattr(parent, name, PackedLinear(child, wanted))
            elif wanted != child.weight.dtype:
                child.to(wanted).register_forward_pre_hook(_cast_input)


def _cast_input(linear: nn.Linear, inputs: tuple[torch.Tensor]) -> torch.Tensor:
    return inputs[0].to(linear.weight.dtype)


def onednn_serves(dtype: torch.dtype) -> bool:
    """With AVX2 alone, PyTorch's own float32 products and activations are the faster."""
    capability = torch.backends.cpu.get_cpu_capability()
    if not torch.backends.mkldnn.is_available() or capability not in ("AVX2", "AVX512"):
        return False
    if dtype == torch.float32:
        return capability == "AVX512"
    return dtype == torch.bfloat16 and torch.ops.mkldnn._is_mkldnn_bf16_supported()
