"""Carry a worker's error through a runner, which keeps only its text."""

import json
import re

from ..schemas.errors import InputError, OptionError, SetupError, VlfoilError

_KINDS = (InputError, OptionError, SetupError, VlfoilError, OSError)
_SEALED = re.compile(r"\[vlfoil error ([0-9a-f]+)\]")


class WorkerFailure(Exception):
    """Reads as the error in a runner's console, and ends with a copy for the launcher."""


def seal(error: VlfoilError | OSError) -> WorkerFailure:
    kind = next(kind for kind in _KINDS if isinstance(error, kind))
    arguments: tuple[object, ...] = (str(error),)
    if isinstance(error, InputError):
        arguments = error.args
    elif isinstance(error, OSError) and error.strerror:
        arguments = (error.errno, error.strerror, error.filename)
    copy = json.dumps([kind.__name__, *arguments], default=str).encode().hex()
    return WorkerFailure(f"{error} [vlfoil error {copy}]")


def unseal(failure: BaseException) -> Exception | None:
    """The error that a runner's exception carries, if any."""
    if not (found := _SEALED.search(str(failure))):
        return None
    name, *arguments = json.loads(bytes.fromhex(found[1]))
    return next(kind for kind in _KINDS if kind.__name__ == name)(*arguments)
