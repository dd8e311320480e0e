"""Networks that load only when a result is not in the cache."""

import os
import threading
from collections.abc import Callable
from functools import cache
from glob import glob
from importlib.metadata import version
from pathlib import Path
from typing import Generic, Protocol, TypeVar

import msgspec

from .cache import Cache, file_stamp, key_of

_LIBRARIES = ("vlfoil", "torch", "transformers", "sentence-transformers", "pillow")


class Described(Protocol):
    @property
    def provenance(self) -> dict[str, str]:
        """All that moves its results, with `device` and, if they are known, the `sha256` of its weights."""


Model = TypeVar("Model", bound=Described)


class Network(Generic[Model]):
    def __init__(self, load: Callable[[str, str | None], Model], name: str, device: str | None) -> None:
        self._load, self._name, self._device = load, name, device
        self._model: Model | None = None
        self._provenance: dict[str, str] | None = None
        self._loading = threading.Lock()

    def load(self) -> Model:
        with self._loading:
            self._model = self._model or self._load(self._name, self._device)
            return self._model

    def provenance(self, results: Cache) -> dict[str, str]:
        """The model's, from the cache if these very files have been loaded on such a machine before."""
        if self._provenance is None:
            if (key := self._files_key()) and not self._model and (known := results.get(key)):
                self._provenance = msgspec.msgpack.decode(known)
            else:
                self._provenance = self.load().provenance
                if key := self._files_key():  # a first load may have downloaded them
                    results.put(key, msgspec.msgpack.encode(self._provenance))
        assert self._provenance is not None
        return self._provenance

    def identity(self, results: Cache) -> bytes | None:
        """The start of its results' keys. None if they can't be kept, as its weights are not known."""
        provenance = self.provenance(results)
        return key_of(provenance, _versions()) if provenance.get("sha256") else None

    def _files_key(self) -> bytes | None:
        folder = _model_folder(self._name)
        stamps = [file_stamp(path) for path in sorted(folder.rglob("*")) if path.is_file()] if folder else []
        if not stamps or None in stamps:
            return None
        # Which device is chosen can't be asked without torch, but these decide it.
        machine = os.uname().nodename, nvidia_cards(), os.environ.get("CUDA_VISIBLE_DEVICES")
        return key_of(self._load.__name__, stamps, self._device, machine, _versions())


def nvidia_cards() -> list[str]:
    return sorted(glob("/dev/nvidia[0-9]*"))


@cache
def _versions() -> list[str]:
    return [version(name) for name in _LIBRARIES]


def _model_folder(name: str) -> Path | None:
    """The folder that holds a model, or the hub's copy of it on this machine."""
    if os.path.isdir(name):
        return Path(name).resolve()
    from huggingface_hub import try_to_load_from_cache

    try:
        config = try_to_load_from_cache(name, "config.json")
    except ValueError:  # no name on the hub, but a plug-in's for instance
        return None
    return Path(config).parent if isinstance(config, str) else None
