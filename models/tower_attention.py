"""Attention among a picture's patches on a CPU, where PyTorch's own gains nothing from bfloat16."""

from typing import Any

import torch
from torch import Tensor, nn
from transformers import AttentionInterface, AttentionMaskInterface
from transformers.integrations.sdpa_attention import sdpa_attention_forward
from transformers.masking_utils import sdpa_mask

from .onednn import onednn_serves

_NAME = "vlfoil_tower"
_SAMPLED_KEYS = slice(None, None, 32)
# Far below zero a sigmoid is an exponential, which oneDNN can't fuse into a product. A query's top logits
# are moved to about here: low enough for that, and high enough not to underflow.
_SHIFT = -50
_LARGEST_TOTAL = 2**-10  # and so the most by which the two functions differ, as a share


def attend(queries: Tensor, keys: Tensor, values: Tensor) -> Tensor:
    """Softmax attention that rounds no logit to bfloat16.

    The scaled queries and the keys are by head, token and width. The values and the result are by head,
    width and token.
    """
    shifts = _SHIFT - (keys[:, _SAMPLED_KEYS] @ queries.mT).float().amax(1).bfloat16()
    values = nn.functional.pad(values, (0, 0, 0, 1), value=1)  # this row sums the weights
    sums = torch.empty_like(values)
    for head, shift in enumerate(shifts):
        weights = torch.ops.mkldnn._linear_pointwise(keys[head], queries[head], shift, "sigmoid", [], "")
        torch.mm(values[head], weights, out=sums[head])
        if not sums[head, -1].max() <= _LARGEST_TOTAL:  # the sample missed a logit far above the others
            sums[head] = values[head].float() @ (keys[head].float() @ queries[head].float().T).softmax(0)
    return sums[:, :-1] / sums[:, -1:]


def _attention(
    module: nn.Module, queries: Tensor, keys: Tensor, values: Tensor, attention_mask: Any, **others: Any
) -> tuple[Tensor, None]:
    is_plain = (
        attention_mask is None
        and queries.shape == keys.shape
        and not others.get("is_causal", getattr(module, "is_causal", True))
        and others.get("position_bias") is None
    )
    if not is_plain or values.dtype != torch.bfloat16:
        return sdpa_attention_forward(module, queries, keys, values, attention_mask, **others)
    scaled = queries * (others.get("scaling") or queries.shape[-1] ** -0.5)
    with torch.autocast("cpu", enabled=False):
        attended = [
            attend(*(part.bfloat16().contiguous() for part in picture)).flatten(0, 1).T.contiguous()
            for picture in zip(scaled, keys, values.mT, strict=True)
        ]
    return torch.stack(attended).unflatten(2, (queries.shape[1], -1)), None


def use_in_tower(model: Any) -> None:
    """Attention with a mask, or in another precision, stays PyTorch's."""
    tower: Any = getattr(model.config, "vision_config", None)
    is_served = model.device.type == "cpu" and onednn_serves(torch.bfloat16)
    if is_served and getattr(tower, "_attn_implementation", None) == "sdpa":
        AttentionInterface.register(_NAME, _attention)
        AttentionMaskInterface.register(_NAME, sdpa_mask)
        tower._attn_implementation = _NAME
