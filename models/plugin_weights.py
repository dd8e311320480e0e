"""Name a plug-in's weights by a hash, wherever it keeps them."""

import hashlib
import os
import re
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np

from .plugin_parts import parts_of

_LARGEST_ARRAY = 1 << 30  # bytes; a larger one, such as features mapped from disk, is sampled
_BOOKKEEPING = re.compile(r"(^|/)(\.|__pycache__)")  # files that change while the weights don't
_before_scoring: dict[str, str] = {}  # the hash of a plug-in's arrays, by what scoring turned it into


def plugin_weights_hash(plugin: Any, checkpoint: str | None) -> str | None:
    """Of the plug-in's arrays, and of its networks or else the checkpoint's files."""
    hashes = []
    if (torch := sys.modules.get("torch")) and (networks := parts_of(plugin, torch.nn.Module)):
        from .weights import weights_hash

        hashes.append(weights_hash(torch.nn.ModuleList(networks)))
    elif checkpoint is not None:
        below = sorted(Path(checkpoint).rglob("*")) if os.path.isdir(checkpoint) else []
        files = [path for path in below if not _BOOKKEEPING.search(path.relative_to(checkpoint).as_posix())]
        hashes += file_hashes([checkpoint, *files])
    arrays = _arrays_hash(plugin)
    return _joined([*hashes, _before_scoring.get(arrays, arrays)]) or None


@contextmanager
def keeping_identity(plugin: Any) -> Iterator[None]:
    """Arrays that a plug-in stores while it scores are no new weights: the same object must still resume."""
    before = _arrays_hash(plugin)
    try:
        yield
    finally:
        if (after := _arrays_hash(plugin)) not in ("", before):
            _before_scoring[after] = _before_scoring.get(before, before)


def file_hashes(paths: Iterable[str | Path | None]) -> list[str]:
    hashes = []
    for path in paths:
        if path and os.path.isfile(path):
            with open(path, "rb") as file:
                hashes.append(hashlib.file_digest(file, "sha256").hexdigest())
    return hashes


def _arrays_hash(plugin: Any) -> str:
    torch = sys.modules.get("torch")
    return _joined(map(_array_hash, parts_of(plugin, (np.ndarray, torch.Tensor) if torch else np.ndarray)))


def _array_hash(array: Any) -> str:
    if not isinstance(array, np.ndarray):
        from .weights import tensor_bytes

        return hashlib.sha256(tensor_bytes(array)).hexdigest()
    if array.dtype.hasobject:
        return ""
    sample = np.atleast_1d(array)[:: 1 + array.nbytes // _LARGEST_ARRAY]
    return hashlib.sha256(np.ascontiguousarray(sample).view(np.uint8).data).hexdigest()


def _joined(hashes: Iterable[str]) -> str:
    found = list(filter(None, hashes))
    return hashlib.sha256("+".join(found).encode()).hexdigest() if len(found) > 1 else "".join(found)
