"""The default word encoder on torch alone: importing sentence-transformers would double a small build."""

import json
from pathlib import Path

import numpy as np
import torch
from huggingface_hub import hf_hub_download
from safetensors.torch import load_file
from tokenizers import Tokenizer
from torch import Tensor, nn
from torch.nn import functional

from ..schemas.options import EMBEDDER

_MAX_TOKENS = 256


class MiniLM(nn.Module):
    """BERT, and the mean of its tokens' states. Its modules have the checkpoint's names."""

    is_bert = True

    def __init__(self, local_files_only: bool) -> None:
        super().__init__()
        config, tokenizer, weights = (
            hf_hub_download(EMBEDDER, name, local_files_only=local_files_only)
            for name in ("config.json", "tokenizer.json", "model.safetensors")
        )
        self._tokenizer = Tokenizer.from_file(tokenizer)
        self._tokenizer.no_padding()
        self._tokenizer.enable_truncation(_MAX_TOKENS)
        sizes = json.loads(Path(config).read_bytes())
        self._heads, self._depth = sizes["num_attention_heads"], sizes["num_hidden_layers"]
        stored = {name: tensor for name, tensor in load_file(weights).items() if tensor.is_floating_point()}
        with torch.device("meta"):
            for name in sorted({name.rpartition(".")[0] for name in stored}):
                self._add(name, _module(name, stored[f"{name}.weight"].shape, sizes["layer_norm_eps"]))
        self.load_state_dict(stored, assign=True)

    def _add(self, name: str, module: nn.Module) -> None:
        parent: nn.Module = self
        *path, last = name.split(".")
        for step in path:
            if not hasattr(parent, step):
                parent.add_module(step, nn.Module())
            parent = parent.get_submodule(step)
        parent.add_module(last, module)

    def count_tokens(self, terms: list[str]) -> list[int]:
        return [len(tokens) for tokens in self._tokenizer.encode_batch_fast(terms)]

    @torch.no_grad()
    def embed_alike(self, terms: list[str]) -> np.ndarray:
        """Unit vectors for terms that have equally many tokens."""
        part = self.get_submodule
        ids = [tokens.ids for tokens in self._tokenizer.encode_batch_fast(terms)]
        words, types, places = (
            self.get_parameter(f"embeddings.{kind}_embeddings.weight")
            for kind in ("word", "token_type", "position")
        )
        states = words[torch.tensor(ids, device=words.device)] + types[0] + places[: len(ids[0])]
        states = part("embeddings.LayerNorm")(states)
        for number in range(self._depth):
            states = self._layer(part(f"encoder.layer.{number}"), states)
        return functional.normalize(states.mean(1)).cpu().numpy()

    def _layer(self, layer: nn.Module, states: Tensor) -> Tensor:
        part = layer.get_submodule
        query, key, value = (
            part(f"attention.self.{name}")(states).unflatten(2, (self._heads, -1)).transpose(1, 2)
            for name in ("query", "key", "value")
        )
        attended = functional.scaled_dot_product_attention(query, key, value).transpose(1, 2).flatten(2)
        states = part("attention.output.LayerNorm")(part("attention.output.dense")(attended).add_(states))
        inner = functional.gelu(part("intermediate.dense")(states))
        return part("output.LayerNorm")(part("output.dense")(inner).add_(states))


def _module(name: str, shape: torch.Size, epsilon: float) -> nn.Module:
    if name.endswith("LayerNorm"):
        return nn.LayerNorm(shape, epsilon)
    if name.endswith("_embeddings"):
        return nn.Embedding.from_pretrained(torch.empty(shape))
    return nn.Linear(shape[1], shape[0])
