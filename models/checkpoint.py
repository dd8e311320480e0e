"""A checkpoint in its authors' key layout, read without running any code in it."""

import argparse
import pickle
import re
import warnings
import zipfile
from collections import Counter, OrderedDict
from collections.abc import Mapping
from pathlib import Path, PosixPath
from typing import Any

import numpy as np
import torch
from safetensors.torch import load_file

from ..schemas.errors import InputError
from .weights import NEVER_NEEDED, refuse_misfits

_FILES_IN_A_FOLDER = ("model.safetensors", "pytorch_model.bin")
_CONTAINERS = ("state_dict", "model_state_dict", "model", "module")
_TRAINING_STATE = re.compile(r"optim|sched|scaler|rng|random|loss|metric|score|(^|_)ema($|_)")
_WRAPPERS = re.compile(r"^(?:module\.|_orig_mod\.)+")
_THIRDS = ("query", "key", "value")


class _Ignored:
    """Stands in for a training framework's class that a checkpoint names."""


def _plain_types() -> list[Any]:
    """Values that training scripts save beside the weights. Building them runs nothing from the file."""
    scalar, array = np.float64(0).__reduce__()[0], np.empty(0).__reduce__()[0]
    numbers = {type(np.dtype(code)) for code in np.typecodes["AllInteger"] + np.typecodes["Float"] + "?"}
    return [
        *(scalar, array, np.dtype, np.ndarray, *numbers, argparse.Namespace, PosixPath),
        (scalar, "numpy.core.multiarray.scalar"),  # their names in NumPy 1
        (array, "numpy.core.multiarray._reconstruct"),
        (OrderedDict, "pytorch_lightning.utilities.parsing.AttributeDict"),
        (_Ignored, "pytorch_lightning.callbacks.model_checkpoint.ModelCheckpoint"),
        (_Ignored, "pytorch_lightning.callbacks.early_stopping.EarlyStopping"),
    ]


class Checkpoint:
    def __init__(self, path: str | Path, model: str) -> None:
        """`model` names what the file should hold, for messages."""
        files = (Path(path, name) for name in _FILES_IN_A_FOLDER)
        self.path = next(filter(Path.is_file, files), Path(path))
        self.model = model
        self.contents = _read(self.path)
        self.tensors = {_plain_key(key): tensor for key, tensor in _tensors(self.contents).items()}
        if not self.tensors:
            raise InputError(str(self.path), "", "it holds no weights", "Save the model's state_dict()")

    def __contains__(self, prefix: str) -> bool:
        return any(key.startswith(prefix) for key in self.tensors)

    def size(self, ending: str, axis: int) -> int:
        """The commonest length of an axis among keys that end so. One misshapen layer doesn't set it."""
        found = [tensor for key, tensor in self.tensors.items() if re.search(f"{ending}$", key)]
        sizes = Counter(tensor.shape[axis] for tensor in found if tensor.ndim > axis)
        if not sizes:
            refuse_misfits(str(self.path), self.model, missing=[ending])
        return sizes.most_common(1)[0][0]

    def layers(self, pattern: str) -> list[int]:
        """The layer numbers that stand for the N of a key's pattern, in order."""
        matches = (re.search(pattern.replace("N", r"(\d+)"), key) for key in self.tensors)
        if not (numbers := sorted({int(match[1]) for match in matches if match})):
            refuse_misfits(str(self.path), self.model, missing=[pattern])
        return numbers

    def depth(self, pattern: str) -> int:
        return self.layers(pattern)[-1] + 1

    def load_into(self, module: torch.nn.Module, keys: Mapping[str, str], spare: str) -> None:
        """Fill every weight of the module, and use every weight of the file that doesn't match `spare`.

        `keys` rewrites a module's key into the file's: regular expressions, applied in order.
        """
        loaded, used, missing, misshapen = {}, set(), set(), set()
        for name, needed in module.state_dict().items():
            key = name
            for ours, theirs in keys.items():
                key = re.sub(ours, theirs, key)
            used.add(key)
            parts = [part for part in _THIRDS if f".{part}." in name and ".qkv." in key]
            shape = (3 * len(needed), *needed.shape[1:]) if parts else tuple(needed.shape)
            if (tensor := self.tensors.get(key)) is None:
                missing.add(key)
            elif tensor.shape != shape and not tensor.numel() == needed.numel() == 1:
                misshapen.add((key, tuple(tensor.shape), shape))
            else:
                loaded[name] = tensor.chunk(3)[_THIRDS.index(parts[0])] if parts else tensor.reshape(shape)
        unused = [key for key in self.tensors.keys() - used if not re.search(f"{NEVER_NEEDED}|{spare}", key)]
        refuse_misfits(str(self.path), self.model, missing, misshapen, unused)
        module.load_state_dict(loaded)


def _read(path: Path) -> Any:
    if not path.is_file():
        raise InputError(str(path), "", "no such checkpoint file", "Check --checkpoint")
    try:
        if path.suffix == ".safetensors":
            return load_file(path)
        with torch.serialization.safe_globals(_plain_types()), warnings.catch_warnings(action="ignore"):
            return torch.load(path, map_location="cpu", weights_only=True, mmap=zipfile.is_zipfile(path))
    except Exception as error:  # a damaged pickle can raise anything
        raise InputError(str(path), "", *_diagnose(error)) from error


def _diagnose(error: Exception) -> tuple[str, str]:
    resave = "If you trust the file, load it yourself and save its state_dict() alone"
    if "TorchScript" in str(error):
        return "it is a TorchScript program, not plain weights", (
            f"For OpenAI's own CLIP, give --model openai/clip-vit-base-patch32 or its like. {resave}"
        )
    if isinstance(error, pickle.UnpicklingError) and (named := re.search(r"GLOBAL (\S+)", str(error))):
        return f"loading it would run code ({named[1]})", resave
    return (
        f"it is cut short, or is no PyTorch checkpoint ({type(error).__name__})",
        "Fetch it again, and unpack it if it is an archive",
    )


def _tensors(contents: Any) -> dict[str, torch.Tensor]:
    """The model's weights. Those stored beside them keep a prefix, and so count as unused."""
    if not isinstance(contents, Mapping):
        return {}
    container = next((name for name in _CONTAINERS if isinstance(contents.get(name), Mapping)), None)
    tensors = _tensors(contents[container]) if container else {}
    for name, value in contents.items():
        if name == container or (container and _TRAINING_STATE.search(str(name))):
            continue
        if isinstance(value, torch.Tensor) and (value.ndim or not container):
            tensors[str(name)] = value
        elif not _TRAINING_STATE.search(str(name)):
            tensors |= {f"{name}/{key}": tensor for key, tensor in _tensors(value).items() if tensor.ndim}
    return tensors


def _plain_key(key: str) -> str:
    """Undo what parallel training, torch.compile and TensorFlow's names for layer norms do to a key."""
    key = _WRAPPERS.sub("", key).replace("._orig_mod.", ".")
    return key.replace("LayerNorm.gamma", "LayerNorm.weight").replace("LayerNorm.beta", "LayerNorm.bias")
