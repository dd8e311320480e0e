"""Work out something from shared tables once in a process, and let it go with them."""

from collections.abc import Callable
from functools import wraps
from typing import Concatenate, ParamSpec, TypeVar
from weakref import WeakKeyDictionary

from .batches import Shared

Rest = ParamSpec("Rest")
Derived = TypeVar("Derived")


def once_for_tables(
    derive: Callable[Concatenate[Shared, Rest], Derived],
) -> Callable[Concatenate[Shared, Rest], Derived]:
    """The tables alone are the key. A result that refers to their `Shared` would keep both for ever."""
    known: WeakKeyDictionary[Shared, Derived] = WeakKeyDictionary()

    @wraps(derive)
    def cached(tables: Shared, /, *rest: Rest.args, **named: Rest.kwargs) -> Derived:
        if tables not in known:
            known[tables] = derive(tables, *rest, **named)
        return known[tables]

    return cached
