"""The sentence embedder."""

import hashlib
from collections.abc import Callable, Iterable, Sequence
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np
from safetensors import SafetensorError

from ..schemas.errors import SetupError
from ..schemas.options import EMBEDDER
from .interface import ModelOptions

_BATCH_TOKENS = 512


class WordEncoder:
    """A sentence-transformer in float32, whatever its checkpoint holds: lower precision moves cosines."""

    def __init__(self, name: str, device: str | None) -> None:
        from .dual_kernels import CpuLanes
        from .hardware import choose_device, choose_dtype
        from .onednn import speed_up_linears

        options = ModelOptions(device=device, precision="float32")
        chosen = choose_device(options)
        self._model, digest = _load(name).to(chosen, choose_dtype(options, chosen)), hashlib.sha256()
        for _, weights in sorted(self._model.state_dict().items()):
            digest.update(weights.cpu().contiguous().numpy().data)
        self.provenance = {"sha256": digest.hexdigest(), "device": chosen.type}
        self._run: Callable[..., Iterable[Any]] = CpuLanes() if chosen.type == "cpu" else map
        if self._model.is_bert:  # other models may read their layers' weights
            speed_up_linears(self._model)

    def embed(self, terms: Sequence[str]) -> np.ndarray:
        """A unit vector for each term. Batches of one length need no padding, a third of the work."""
        from .batches import alike_batches

        lengths = self._model.count_tokens(list(terms))
        longest_first = sorted(range(len(terms)), key=lambda n: -lengths[n])
        batches = alike_batches(
            longest_first, lengths.__getitem__, lambda n: max(1, _BATCH_TOKENS // lengths[n])
        )
        found = self._run(self._model.embed_alike, ([terms[n] for n in batch] for batch in batches))
        return np.concatenate(list(found))[np.argsort(np.concatenate(batches))]


def load_embedder(name: str, device: str | None = None) -> WordEncoder:
    """A process keeps a model from the hub for its next build. A folder may have changed by then."""
    return (WordEncoder if Path(name).is_dir() else _kept)(name, device)


_kept = lru_cache(maxsize=1)(WordEncoder)


def _load(name: str) -> Any:
    is_folder = Path(name).is_dir()
    if name.startswith((".", "/")) and not is_folder:
        raise SetupError(f"The embedding model's folder {name} does not exist. Check --embedder.")
    for downloaded in (True, False):  # a model that is at hand needs no network
        try:
            if name == EMBEDDER and not is_folder:
                from .minilm import MiniLM

                return MiniLM(downloaded)
            from .sentence_model import SentenceModel

            return SentenceModel(name, downloaded)
        except SafetensorError as error:
            raise SetupError(
                f"The weights of the embedding model {name} are damaged ({error}). "
                "Delete them from its folder, or from Hugging Face's cache, and fetch them again."
            ) from None
        except (OSError, ValueError) as error:
            problem = str(error).partition("\n")[0]
    raise SetupError(
        f"The embedding model {name} could not be loaded: {problem} "
        "Check the network, or give a folder that holds the model with --embedder."
    )
