"""The model-labelled word lists in `data/`."""

import tomllib
from functools import cache
from typing import Any

from .wordnet import DATA


@cache
def load(name: str) -> dict[str, Any]:
    return tomllib.loads((DATA / f"{name}.toml").read_text(encoding="utf-8"))


@cache
def split(text: str) -> tuple[str, ...]:
    return tuple(" ".join(item.split()) for item in text.split(",") if item.strip())


@cache
def listed(name: str, *keys: str) -> frozenset[str]:
    """The words under a key of a list; none if it has no such key."""
    entry = load(name)
    for key in keys[:-1]:
        entry = entry[key]
    return frozenset(split(entry.get(keys[-1], "")))
