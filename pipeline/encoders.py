"""The networks that the pipeline hands to a stage. Only a process that must run one loads torch."""

import os
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import lru_cache, partial
from typing import TYPE_CHECKING, Any

import numpy as np
import pyarrow as pa

from ..models.label_checker import LabelChecker
from ..models.word_encoder import WordEncoder, load_embedder
from ..schemas.options import Recipe
from ..transforms.encoders import Inspection
from .cache import key_of, open_cache
from .inspection.files import PictureFiles
from .networks import Network
from .runtime.progress import LISTENER

if TYPE_CHECKING:
    from ..models.picture_encoder import PictureEncoder


def public_name(model: str) -> str:
    """A model's name without the folders above it, as a manifest is published."""
    path, colon, member = model.partition(":")  # a plug-in is `FILE.py:NAME`
    for local, rest in ((model, ""), (path, colon + member)):
        if os.path.exists(local) or (local == path and os.path.isabs(local)):
            return os.path.basename(os.path.abspath(local)) + rest
    return model


@dataclass(frozen=True)
class LocalEncoders:
    recipe: Recipe
    files: PictureFiles
    device: str | None
    build: str  # a network is loaded once for each build, as its files may change between them
    inputs: bytes = b""  # a key of the input files' names and sizes

    def warm_up(self) -> None:
        """Load the networks that will probably be needed, while other workers read."""
        with open_cache("words") as cache:
            if not cache.get(self._embedded_before):
                self._embedder.load()
        if self.recipe.pictures:
            self.picture_provenance()

    def embed_words(self, terms: Sequence[str]) -> np.ndarray:
        """Cached as a whole, since a vector's last digits depend on the terms beside it."""
        with open_cache("words") as cache:
            key = key_of(self._embedder.identity(cache), terms)
            if known := cache.get(key):
                vectors = np.frombuffer(known, np.float32).reshape(len(terms), -1).copy()
            else:
                vectors = self._embedder.load().embed(terms)
                cache.put(key, vectors.tobytes())
            cache.put(self._embedded_before, key)
        return vectors

    def word_provenance(self) -> dict[str, str]:
        with open_cache("words") as cache:
            return _named("embedder", self.recipe.embedder, self._embedder.provenance(cache))

    def inspect(self, pictures: pa.Table, labels: pa.Table) -> Inspection:
        from .inspection.inspector import inspect

        on_picture = partial(LISTENER.get(), 1 / max(1, len(pictures)))
        with open_cache("pictures") as cache:
            return inspect(pictures, labels, self.files, self._encoder, self._checker, cache, on_picture)

    def picture_provenance(self) -> dict[str, str]:
        with open_cache("pictures") as cache:
            found = _named("picture_encoder", self.recipe.picture_encoder, self._encoder.provenance(cache))
            if self._checker and self.recipe.check_labels:
                found |= _named("checker", self.recipe.check_labels, self._checker.provenance(cache))
        return found

    @property
    def _embedded_before(self) -> bytes:
        return key_of(self.inputs, self.recipe.embedder, self.device)

    @property
    def _embedder(self) -> Network[WordEncoder]:
        return _network(self.build, load_embedder, self.recipe.embedder, self.device)

    @property
    def _encoder(self) -> "Network[PictureEncoder]":
        return _network(self.build, _load_picture_encoder, self.recipe.picture_encoder, self.device)

    @property
    def _checker(self) -> Network[LabelChecker] | None:
        name = self.recipe.check_labels
        return _network(self.build, LabelChecker, name, self.device) if name else None


@lru_cache(maxsize=3)
def _network(
    build: str, load: Callable[[str, str | None], Any], name: str, device: str | None
) -> Network[Any]:
    return Network(load, name, device)


def _load_picture_encoder(name: str, device: str | None) -> "PictureEncoder":
    from ..models.picture_encoder import PictureEncoder

    return PictureEncoder(name, device)


def _named(role: str, name: str, provenance: dict[str, str]) -> dict[str, str]:
    facts = {
        f"{role}_{key}": provenance[key] for key in ("family", "device", "sha256") if provenance.get(key)
    }
    return {role: public_name(name), **facts}
