"""Import a plug-in by its name, and record which one it was."""

import hashlib
import importlib
import inspect
import json
import os
import re
import sys
import traceback
from pathlib import Path
from types import ModuleType
from typing import Any

import numpy as np

from ..schemas.errors import InputError, OptionError, SetupError
from .interface import BadScores, ModelOptions
from .plugin_parts import parts_of
from .provenance import describe, full_path

_LARGEST_ARRAY = 1 << 30  # bytes; a larger one, such as features mapped from disk, is sampled


class PluginFailure(BadScores):
    """The plug-in's own code raised an exception, perhaps a server's."""


def load_plugin(model: str | object, checkpoint: str | None) -> Any:
    """A class or function is called, with the checkpoint if there is one. Anything else is the plug-in."""
    found: Any = _find(model) if isinstance(model, str) else model
    makes_one = inspect.isclass(found) or inspect.isfunction(found)
    if not makes_one:
        if checkpoint is not None:
            raise OptionError("--checkpoint goes to a plug-in's class or function, and this is an object.")
        return found
    try:
        return found() if checkpoint is None else found(os.fspath(checkpoint))
    except Exception as error:
        raise SetupError(f"Can't create the plug-in {model}: {describe_failure(error)}") from error


def _find(model: str) -> Any:
    home, name = model.rsplit(":", 1)
    if home.endswith(".py") and not os.path.isfile(home):
        raise InputError(home, "", "no such file", "Check --model")
    # As under `python FILE` and `python -m`, the plug-in can import what lies beside it.
    folder = os.path.abspath(os.path.dirname(home))
    if folder not in sys.path:
        sys.path.insert(0, folder)
    try:
        module = (
            _import_file(Path(home).absolute()) if home.endswith(".py") else importlib.import_module(home)
        )
    except Exception as error:
        raise SetupError(f"Can't import the plug-in {home}: {describe_failure(error)}") from error
    if not hasattr(module, name):
        classes = [
            key for key, value in vars(module).items() if getattr(value, "__module__", "") == module.__name__
        ]
        raise OptionError(f"{home} has no {name}. It defines: {', '.join(classes) or 'no class'}.")
    return getattr(module, name)


def _import_file(path: Path) -> ModuleType:
    module = ModuleType(f"vlfoil_plugin_{path.stem}")
    module.__file__ = str(path)
    sys.modules[module.__name__] = module  # dataclasses and pickle look it up
    # From the source that is hashed: cached bytecode can miss an edit made within a second.
    exec(compile(path.read_bytes(), path, "exec"), vars(module))
    return module


def describe_failure(error: Exception) -> str:
    """An exception on one line, with the place in the user's code that led to it."""
    frames = traceback.extract_tb(error.__traceback__)
    theirs = [frame for frame in frames if frame.filename != frames[0].filename and frame.line]
    theirs = [frame for frame in theirs if "importlib" not in frame.filename]
    place = f" ({theirs[0].filename}, line {theirs[0].lineno})" if theirs else ""
    return f"{type(error).__name__}: {error}{place}"


def plugin_provenance(model: str | object, plugin: Any, options: ModelOptions) -> dict[str, Any]:
    settings = getattr(plugin, "provenance", None)
    homes = [type(plugin).__module__]
    if isinstance(model, str):
        home, member = model.rsplit(":", 1)
        name = f"{full_path(home)}:{member}" if home.endswith(".py") else model
        homes.append(f"vlfoil_plugin_{Path(home).stem}" if home.endswith(".py") else home)
    else:
        name = type(plugin).__name__
        settings = settings or _settings_hash(plugin)
    sources = [getattr(sys.modules.get(home), "__file__", None) for home in dict.fromkeys(homes)]
    return describe(
        name,
        "plugin",
        options,
        precision=None,
        code=_files_hash(sources),
        weights=_weights_hash(plugin, options.checkpoint),
        settings=json.loads(json.dumps(settings, default=str)) or None,
    )


def _attributes(plugin: Any) -> dict[str, Any]:
    return getattr(plugin, "__dict__", {})


def _settings_hash(plugin: Any) -> str | None:
    """Two objects of one class may be two models. Only a hash, as an attribute may be a secret."""
    settings = sorted(
        (key, str(value))
        for key, value in _attributes(plugin).items()
        if not key.startswith("_") and isinstance(value, str | int | float | os.PathLike)
    )
    return hashlib.sha256(repr(settings).encode()).hexdigest() if settings else None


def _files_hash(paths: list[str | None]) -> str | None:
    digests = []
    for path in paths:
        if path and os.path.isfile(path):
            with open(path, "rb") as file:
                digests.append(hashlib.file_digest(file, "sha256").hexdigest())
    return "+".join(digests) or None


def _weights_hash(plugin: Any, checkpoint: str | None) -> str | None:
    """Of the networks and arrays that the plug-in holds, or else of the checkpoint's files."""
    hashes: list[str | None] = []
    if (torch := sys.modules.get("torch")) and (networks := parts_of(plugin, torch.nn.Module)):
        from .weights import weights_hash

        hashes.append(weights_hash(torch.nn.ModuleList(networks)))
    elif checkpoint is not None:
        below = sorted(Path(checkpoint).rglob("*")) if os.path.isdir(checkpoint) else []
        # Hidden files are those of a version control system or a download, and change by themselves.
        files = [
            str(path)
            for path in below
            if not re.search(r"(^|/)(\.|__pycache__)", path.relative_to(checkpoint).as_posix())
        ]
        hashes.append(_files_hash([checkpoint, *files]))
    hashes += map(
        _array_hash, parts_of(plugin, (np.ndarray, *([torch.Tensor] if torch else [])), state=False)
    )
    found = list(filter(None, hashes))
    if len(found) == 1 and "+" not in found[0]:
        return found[0]
    return hashlib.sha256("+".join(found).encode()).hexdigest() if found else None


def _array_hash(array: Any) -> str | None:
    if not isinstance(array, np.ndarray):
        from .weights import tensor_bytes

        return hashlib.sha256(tensor_bytes(array)).hexdigest()
    if array.dtype.hasobject:
        return None
    sample = np.atleast_1d(array)[:: 1 + array.nbytes // _LARGEST_ARRAY]
    return hashlib.sha256(np.ascontiguousarray(sample).view(np.uint8).data).hexdigest()
