"""A SigLIP layer for a thousand patches on a CPU, where PyTorch's attention gains nothing from bfloat16."""

from typing import Any

import torch
from torch import Tensor, nn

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


class TowerLayer(nn.Module):
    """In place of a layer whose products are in bfloat16."""

    def __init__(self, stock: Any) -> None:
        super().__init__()
        self.stock = stock

    def forward(self, states: Tensor, attention_mask: Tensor | None = None, **others: Any) -> Tensor:
        layer, attention = self.stock, self.stock.self_attn
        if attention_mask is not None or len(states) > 1:
            return layer(states, attention_mask, **others)
        normed = layer.layer_norm1(states[0]).bfloat16()
        queries, keys = (
            projection(normed).unflatten(1, (attention.num_heads, -1)).transpose(0, 1).contiguous()
            for projection in (attention.q_proj, attention.k_proj)
        )
        values = attention.v_proj(normed).T.contiguous().unflatten(0, (attention.num_heads, -1))
        attended = attend(queries.mul_(attention.scale), keys, values).flatten(0, 1).T.contiguous()
        states = attention.out_proj(attended).float().add_(states[0])
        return layer.mlp(layer.layer_norm2(states)).float().add_(states)[None]
