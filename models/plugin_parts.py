"""Find the networks and arrays that a plug-in holds, also through a trainer or a dictionary."""

import re
from collections.abc import Iterator
from logging import Logger
from types import MethodType, ModuleType
from typing import Any

_DEPTH = 4
_LONGEST = 4096  # a longer collection is data, not a model's parts
# What a plug-in keeps under such names changes as it scores, or is no part of the model.
_STATE = re.compile(r"cache|memo|seen|last|history|calls|^_?(optim|data|.*loader|.*dataset)", re.IGNORECASE)
# Where a PyTorch module keeps what its `state_dict` has, and its hooks.
_IN_STATE_DICT = re.compile(r"_(parameters|buffers|modules|\w*hooks\w*)$")


def parts_of(plugin: Any, kinds: type | tuple[type, ...], state: bool = True) -> list[Any]:
    """Each object of these kinds that the plug-in is or reaches; without `state`, not those in its caches."""
    found, level = [], [plugin]
    seen: set[int] = set()
    for _ in range(_DEPTH + 1):
        level = list({id(part): part for part in level if id(part) not in seen}.values())
        seen.update(map(id, level))
        found += [part for part in level if isinstance(part, kinds)]
        level = [inner for part in level if not isinstance(part, kinds) for inner in _held(part, state)]
    return found


def _held(part: Any, state: bool) -> Iterator[Any]:
    if isinstance(part, MethodType):
        yield part.__self__
    elif isinstance(part, list | tuple):
        yield from part if len(part) <= _LONGEST else ()
    elif not isinstance(part, type | ModuleType | Logger):
        named = part if isinstance(part, dict) else getattr(part, "__dict__", {})
        for name, inner in list(named.items()) if len(named) <= _LONGEST else ():
            if not _IN_STATE_DICT.match(str(name)) and (state or not _STATE.search(str(name))):
                yield inner
