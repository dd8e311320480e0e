"""The sentence embedder."""

import hashlib
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from ..schemas.errors import SetupError
from .interface import ModelOptions


class Embedder(NamedTuple):
    model: Any
    weights_hash: str


@cache
def load_embedder(name: str, device: str | None = None) -> Embedder:
    """Load a sentence-transformer in float32, on CUDA if it is there; lower precision moves cosines."""
    from .hardware import choose_device
    from .onednn import speed_up_linears

    model, digest = _load(name).float().to(choose_device(ModelOptions(device=device))), hashlib.sha256()
    for _, weights in sorted(model.state_dict().items()):
        digest.update(weights.cpu().contiguous().numpy().data)
    if model[0].auto_model.config.model_type == "bert":  # other models may read their layers' weights
        speed_up_linears(model)
    return Embedder(model, digest.hexdigest())


def _load(name: str) -> Any:
    from sentence_transformers import SentenceTransformer
    from transformers.utils import logging

    if name.startswith((".", "/")) and not Path(name).is_dir():
        raise SetupError(f"The embedding model's folder {name} does not exist. Check --embedder.")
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


def embed(model: Any, terms: Sequence[str]) -> np.ndarray:
    """A unit vector for each term. Batches of one length need no padding, which is a third of the work."""
    lengths = np.array([len(tokens) for tokens in model.tokenizer(list(terms))["input_ids"]])
    batches = [np.flatnonzero(lengths == length) for length in np.unique(lengths)]
    found = [
        model.encode([terms[n] for n in batch.tolist()], batch_size=192, normalize_embeddings=True)
        for batch in batches
    ]
    return np.concatenate(found)[np.argsort(np.concatenate(batches))]
