"""The sentence embedder."""

import hashlib
from collections.abc import Callable, Iterable, Sequence
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np

from ..schemas.errors import SetupError
from .interface import ModelOptions

_BATCH_TOKENS = 1024


class WordEncoder:
    """A sentence-transformer in float32, whatever its checkpoint holds: lower precision moves cosines."""

    def __init__(self, name: str, device: str | None) -> None:
        from .dual_kernels import CpuLanes
        from .hardware import choose_device, choose_dtype

        options = ModelOptions(device=device, precision="float32")
        chosen = choose_device(options)
        self.model, digest = _load(name).to(chosen, choose_dtype(options, chosen)), hashlib.sha256()
        for _, weights in sorted(self.model.state_dict().items()):
            digest.update(weights.cpu().contiguous().numpy().data)
        self.provenance = {"sha256": digest.hexdigest(), "device": chosen.type}
        self._run: Callable[..., Iterable[Any]] = CpuLanes() if chosen.type == "cpu" else map
        network = getattr(self.model[0], "auto_model", None)
        if network and network.config.model_type == "bert":  # other models may read their layers' weights
            _speed_up(network)

    def embed(self, terms: Sequence[str]) -> np.ndarray:
        """A unit vector for each term. Batches of one length need no padding, a third of the work."""
        lengths = np.array([len(tokens) for tokens in self.model.tokenizer(list(terms))["input_ids"]])
        self.model.preprocess(list(terms[:1]))  # sets the tokenizer's padding before the lanes share it
        batches = []
        for length in np.unique(lengths)[::-1]:
            alike, size = np.flatnonzero(lengths == length), max(1, _BATCH_TOKENS // length)
            batches += np.split(alike, range(size, len(alike), size))
        found = self._run(self._encode, ([terms[n] for n in batch.tolist()] for batch in batches))
        return np.concatenate(list(found))[np.argsort(np.concatenate(batches))]

    def _encode(self, batch: list[str]) -> np.ndarray:
        return self.model.encode(
            batch, batch_size=len(batch), normalize_embeddings=True, show_progress_bar=False
        )


def _speed_up(bert: Any) -> None:
    """Move its products to oneDNN, which applies GELU while a product is still in the cache."""
    from torch import nn

    from .onednn import PackedLinear, speed_up_linears

    speed_up_linears(bert)
    for block in (layer.intermediate for layer in bert.encoder.layer):
        if isinstance(block.dense, PackedLinear) and bert.config.hidden_act == "gelu":
            block.dense.activation, block.intermediate_act_fn = ("gelu", [], "none"), nn.Identity()


def load_embedder(name: str, device: str | None = None) -> WordEncoder:
    """A process keeps a model from the hub for its next build. A folder may have changed by then."""
    return (WordEncoder if Path(name).is_dir() else _kept)(name, device)


_kept = lru_cache(maxsize=1)(WordEncoder)


def _load(name: str) -> Any:
    if name.startswith((".", "/")) and not Path(name).is_dir():
        raise SetupError(f"The embedding model's folder {name} does not exist. Check --embedder.")
    from sentence_transformers import SentenceTransformer
    from transformers.utils import logging

    logging.disable_progress_bar()
    logging.set_verbosity_error()
    for downloaded in (True, False):  # a model that is at hand needs no network
        try:
            return SentenceTransformer(name, device="cpu", local_files_only=downloaded)
        except (OSError, ValueError) as error:
            problem = str(error).partition("\n")[0]
    raise SetupError(
        f"The embedding model {name} could not be loaded: {problem} "
        "Check the network, or give a folder that holds the model with --embedder."
    )
