"""Find the networks and arrays that a plug-in holds, also through a trainer or a dictionary."""

import re
from collections.abc import Iterator
from logging import Logger
from types import MethodType, ModuleType
from typing import Any

_DEPTH = 4
_LONGEST = 4096  # a longer collection is data, not a model's parts
# A trainer's parts that change, or are large, and move no score.
_NO_WEIGHTS = re.compile(r"_?(optim\w*|\w*loader|\w*dataset|\w*cache)$")
# Where a PyTorch module keeps what its `state_dict` has, and its hooks.
_IN_STATE_DICT = re.compile(r"_(parameters|buffers|modules|\w*hooks\w*)$")


def parts_of(plugin: Any, kinds: type | tuple[type, ...]) -> list[Any]:
    """Each object of these kinds that the plug-in is or reaches."""
    found, level = [], [plugin]
    seen: set[int] = set()
    for _ in range(_DEPTH + 1):
        level = list({id(part): part for part in level if id(part) not in seen}.values())
        seen.update(map(id, level))
        found += [part for part in level if isinstance(part, kinds)]
        level = [inner for part in level if not isinstance(part, kinds) for inner in _held(part)]
    return found


def _held(part: Any) -> Iterator[Any]:
    if isinstance(part, MethodType):
        yield part.__self__
    elif isinstance(part, list | tuple):
        yield from part if len(part) <= _LONGEST else ()
    elif not isinstance(part, type | ModuleType | Logger):
        named = part if isinstance(part, dict) else getattr(part, "__dict__", {})
        for name, inner in list(named.items()) if len(named) <= _LONGEST else ():
            if not (_IN_STATE_DICT.match(str(name)) or _NO_WEIGHTS.match(str(name))):
                yield inner
