"""Import a plug-in by its name, and record which one it was."""

import hashlib
import importlib
import inspect
import json
import os
import sys
import traceback
from pathlib import Path
from types import ModuleType
from typing import Any

from ..schemas.errors import InputError, OptionError, SetupError
from .interface import BadScores, ModelOptions
from .plugin_weights import file_hashes, plugin_weights_hash
from .provenance import describe, full_path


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
        code="+".join(file_hashes(sources)) or None,
        weights=plugin_weights_hash(plugin, options.checkpoint),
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
