"""Faster layers for SmolVLM's design: a SigLIP tower under a small Llama."""

from typing import Any

import torch

from .dual_kernels import fuse_activations
from .onednn import PackedLinear, speed_up_linears
from .tower_layer import TowerLayer

_WIDEST_LLAMA = (
    2048  # SmolVLM's largest. A wider one may need a lower precision throughout, to fit in memory.
)


def is_smolvlm(config: Any) -> bool:
    """Its layers can be replaced, and it keeps no state between calls."""
    text = config.get_text_config()
    is_small_llama = text.model_type == "llama" and text.hidden_size <= _WIDEST_LLAMA
    return config.model_type in ("idefics3", "smolvlm") and is_small_llama


def speed_up(model: Any, dtype: torch.dtype) -> None:
    """Only the tower's products take `dtype`. In the Llama, bfloat16 moves margins four times as far."""
    tower = model.model.vision_model.encoder
    speed_up_linears(tower, dtype)
    fuse_activations(tower.layers, model.config.vision_config.hidden_act)
    if dtype == torch.bfloat16 and isinstance(tower.layers[0].mlp.fc1, PackedLinear):
        tower.layers = torch.nn.ModuleList(map(TowerLayer, tower.layers))
    speed_up_linears(model.model.connector)
    speed_up_linears(model.model.text_model)
