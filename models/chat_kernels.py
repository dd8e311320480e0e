"""Faster layers for a chat model of any design, whose picture and questions may differ in precision."""

from typing import Any

import torch
from torch import Tensor, nn

from .dual_kernels import fuse_activations
from .onednn import PackedLinear, onednn_serves


class StoredLinear(nn.Module):
    """Acts as a float32 `nn.Linear`, but holds its weight as the checkpoint does, often in 16 bits."""

    def __init__(self, linear: nn.Linear) -> None:
        super().__init__()
        self.in_features, self.out_features = linear.in_features, linear.out_features
        self._stored, self.bias = linear.weight.detach(), linear.bias
        self.in_float32: PackedLinear | None = None

    @property
    def weight(self) -> Tensor:
        return self._stored.float()

    def forward(self, inputs: Tensor) -> Tensor:
        if torch.is_autocast_enabled(inputs.device.type):
            return nn.functional.linear(inputs, self._stored.bfloat16(), self.bias)
        if self.in_float32:
            return self.in_float32(inputs)
        return nn.functional.linear(inputs, self.weight, self.bias)


def is_smolvlm(config: Any) -> bool:
    """It keeps no state between calls, and takes a cache and a mask as a plain Llama does."""
    return config.model_type in ("idefics3", "smolvlm") and config.get_text_config().model_type == "llama"


def widen(model: Any) -> None:
    """Make a model compute in float32, and in bfloat16 under autocast."""
    for name in _linears(model):
        model.set_submodule(name, StoredLinear(model.get_submodule(name)))
    model.float()
    # The first convolution is cheap, and would round the pixels and some towers' whole residual stream.
    for layer in [layer for layer in model.modules() if isinstance(layer, nn.Conv2d | nn.Conv3d)][:1]:
        exempt_from_autocast(layer, model.device)


def exempt_from_autocast(module: Any, device: torch.device, exempt: bool = True) -> None:
    """Or, if not `exempt`, undo that."""
    vars(module).pop("forward", None)
    if exempt:
        forward = module.forward

        def exactly(*arguments: Any, **keywords: Any) -> Any:
            with torch.autocast(device.type, enabled=False):
                return forward(*arguments, **keywords)

        module.forward = exactly


def speed_up(model: Any, tower: torch.dtype, questions: torch.dtype) -> None:
    """On a CPU, move products to oneDNN. The language model may still read the picture under autocast."""
    if model.device.type != "cpu" or not onednn_serves(tower):
        return
    language = set(model.get_decoder().modules() if tower != questions else ())
    for name in _linears(model):
        layer = model.get_submodule(name)
        if layer in language:
            layer.in_float32 = PackedLinear(layer, questions)
        else:
            model.set_submodule(name, PackedLinear(layer, tower))
    for layer in list(model.modules()):
        mlp = getattr(layer, "mlp", layer)
        if mlp is not layer and dict(mlp.named_children()).keys() == {"fc1", "activation_fn", "fc2"}:
            fuse_activations([layer], getattr(getattr(mlp, "config", None), "hidden_act", ""))


def _linears(model: Any) -> list[str]:
    """Without the output layer, of which only two rows are used."""
    output = model.get_output_embeddings()
    return [
        name
        for name, layer in model.named_modules()
        if type(layer) in (nn.Linear, StoredLinear) and layer is not output
    ]
