"""The record of a model: all that moves its scores, and enough to load it again."""

import os
from dataclasses import fields
from typing import Any

from .interface import ModelOptions

_PATHS = ("checkpoint", "features", "tokenizer")


def describe(name: str, family: str, options: ModelOptions, **facts: Any) -> dict[str, Any]:
    given = {field.name: getattr(options, field.name) for field in fields(options)}
    given |= {option: full_path(given[option]) for option in _PATHS if given[option] is not None}
    del given["trust_remote_code"]  # a run's files must not be able to switch it on
    del given["concurrency"]  # it moves no score
    record = {"name": name, "family": family, **given, **facts}
    return {key: value for key, value in record.items() if value is not None}


def options_of(provenance: dict[str, Any]) -> ModelOptions:
    """The options that load a recorded model again, on this machine's device."""
    # A run's files choose neither what code runs nor where a key is sent.
    names = {field.name for field in fields(ModelOptions)} - {"device", "trust_remote_code", "base_url"}
    if "lowered" in provenance:  # no option but `auto` lowers a part of a model
        names.remove("precision")
    return ModelOptions(**{name: provenance[name] for name in names if provenance.get(name) is not None})


def full_path(name: str) -> str:
    """A path from the root, so that it holds in any working folder; any other name as it is."""
    return os.path.abspath(name) if os.path.exists(name) else str(name)
