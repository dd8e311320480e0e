"""The sentence embedder."""

import hashlib
from collections.abc import Sequence
from functools import cache
from typing import Any

import numpy as np

from ...schemas.errors import SetupError


@cache
def load_embedder(name: str) -> Any:
    """Load a sentence-transformer in float32, on CUDA if it is there; lower precision moves cosines."""
    from sentence_transformers import SentenceTransformer
    from transformers.utils import logging

    logging.disable_progress_bar()
    logging.set_verbosity_error()
    problem = None
    for downloaded in (True, False):  # a model that is at hand needs no network
        try:
            return SentenceTransformer(name, local_files_only=downloaded)
        except (OSError, ValueError) as error:
            problem = str(error).splitlines()[0]
    raise SetupError(
        f"The embedding model {name} could not be loaded: {problem} "
        "Check the network, or give a folder that holds the model with --embedder."
    )


def weights_hash(model: Any) -> str:
    digest = hashlib.sha256()
    for _, weights in sorted(model.state_dict().items()):
        digest.update(weights.cpu().contiguous().numpy().data)
    return digest.hexdigest()


class Embeddings:
    """Unit vectors for a set of terms, each embedded once."""

    def __init__(self, model: Any, terms: Sequence[str]) -> None:
        self.rows = {term: row for row, term in enumerate(sorted(set(terms)))}
        self.vectors = model.encode(list(self.rows), batch_size=256, normalize_embeddings=True)

    def of(self, terms: Sequence[str]) -> np.ndarray:
        return self.vectors[[self.rows[term] for term in terms]]
