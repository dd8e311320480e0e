"""Read `--model`, without importing torch or reaching the network."""

import os
import re
from difflib import get_close_matches
from pathlib import Path
from typing import Any, NamedTuple

from ..schemas.errors import InputError, OptionError
from .families import FAMILIES, Family
from .interface import ModelOptions
from .prompts import given_ask
from .served.address import check_served

_PLUGIN_NAME = re.compile(r"(.+\.py|\w+(\.\w+)*):\w+")
ACTIVATIONS = ("gelu", "quickgelu")


class Choice(NamedTuple):
    family: Family | None  # None until the configuration of a Hugging Face name or folder is read
    target: Any  # what the family's loader takes


def choose(model: str | object, options: ModelOptions) -> Choice:
    choice = _read(os.fspath(model) if isinstance(model, os.PathLike) else model, options)
    if options.heads is not None and (type(options.heads) is not int or options.heads < 1):
        raise OptionError(f"--heads is a whole number from 1, not {options.heads!r}.")
    if options.activation not in (None, *ACTIVATIONS):
        raise OptionError(f"--activation is gelu or quickgelu, not {options.activation!r}.")
    given_ask(options)
    if choice.family:
        choice.family.check(options)
        if choice.family.name == "served":
            check_served(choice.target, options)
    elif options.base_url is not None:
        raise OptionError(f"--base-url goes with a served model: --model openai:{model}.")
    elif options.checkpoint is not None:
        names = [name for name, family in FAMILIES.items() if "heads" in family.takes]
        raise OptionError(
            f"--checkpoint goes with a family ({', '.join(names)}, open_clip:ARCH) or a plug-in, "
            f"and {model} is read as a Hugging Face name or folder.{_suggestion(str(model))}"
        )
    return choice


def names_plugin(model: str) -> bool:
    return bool(_PLUGIN_NAME.fullmatch(model)) and not model.startswith(("open_clip:", "openai:"))


def _read(model: str | object, options: ModelOptions) -> Choice:
    if not isinstance(model, str):
        return Choice(FAMILIES["plugin"], model)
    if options.checkpoint is None and Path(model, "config.json").is_file():
        return Choice(None, model)
    if model.startswith("open_clip:"):
        return Choice(FAMILIES["open_clip"], model.removeprefix("open_clip:"))
    if model.startswith("openai:"):
        return Choice(FAMILIES["served"], model.removeprefix("openai:"))
    if names_plugin(model):
        return Choice(FAMILIES["plugin"], model)
    if family := FAMILIES.get(model.lower()):
        return _with_checkpoint(family, options)
    if model.endswith(".py"):
        raise OptionError(f"Name the plug-in's class too: --model {model}:Name.")
    if os.path.isfile(model):
        raise OptionError(f"{model} is a file. Give its family too: --model FAMILY --checkpoint {model}.")
    if os.path.isdir(model):
        remedy = "Give a folder written by save_pretrained, or --model FAMILY --checkpoint FILE"
        raise InputError(model, "", "the folder has no config.json", remedy)
    if not re.fullmatch(r"\w[\w.-]*/[\w.-]+", model):
        raise OptionError(
            f"--model {model} is no folder, family, plug-in or Hugging Face name (OWNER/NAME)."
            f"{_suggestion(model)} `vlfoil models` lists the choices."
        )
    return Choice(None, model)


def _with_checkpoint(family: Family, options: ModelOptions) -> Choice:
    if options.checkpoint is None or "heads" not in family.takes:
        forms = ", or ".join(f"--model {form}" for form in family.usage)
        raise OptionError(f"Give {family.name} as {forms}. Weights: {', '.join(family.weights)}")
    if not os.path.exists(options.checkpoint):
        raise InputError(str(options.checkpoint), "", "no such file", f"Fetch it from {family.weights[0]}")
    return Choice(family, family.name)


def _suggestion(model: str) -> str:
    return "".join(f" Did you mean {name}?" for name in get_close_matches(model.lower(), FAMILIES, 1))
