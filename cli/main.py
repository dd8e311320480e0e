"""The `vlfoil` program. It imports next to nothing until it can answer Ctrl-C."""

import atexit
import errno
import gc
import os
import sys
from collections.abc import Sequence

from ..pipeline.runtime.collector import collect_garbage_rarely
from ..schemas.errors import VlfoilError
from ..storage.interrupts import ASKED_TO_STOP, stop_if_asked
from .signals import stop_on_signals

COMMANDS = {
    "download": "fetch the official annotation files",
    "build": "turn annotations into a corpus",
    "audit": "test whether a corpus can be solved from its text",
    "review": "write a page of sample rows to read",
    "why": "say what a build made of a word",
    "filter": "write a corpus without failed or listed rows",
    "score": "score a model on a corpus",
    "models": "list the model families",
    "report": "write the analysis of one or more runs",
    "explain": "draw where a model looks for a word",
    "export": "write a corpus in another layout",
    "import": "read another benchmark as a corpus",
}
_INTERRUPTED = 130


def main(argv: Sequence[str] | None = None) -> int:
    """Run a command, and turn each expected failure into one message and an exit code."""
    if argv is not None:
        return _run(argv)
    try:
        stop_on_signals()
        collect_garbage_rarely()
        atexit.register(gc.freeze)
        return _run(sys.argv[1:])
    except BaseException:
        if not ASKED_TO_STOP.is_set():  # libraries turn an interrupt into all kinds of errors
            raise
        _fail("interrupted.", _INTERRUPTED)
        os._exit(_INTERRUPTED)  # a normal exit would wait for busy threads


def _run(argv: Sequence[str]) -> int:
    from .arguments import parse

    try:
        module, arguments = parse(list(argv), COMMANDS)
        status = module.run(arguments) or 0
        sys.stdout.flush()
        return status
    except VlfoilError as error:
        stop_if_asked()
        return _fail(str(error), error.exit_code)
    except BrokenPipeError:  # such as `vlfoil models | head`
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 1
    except OSError as error:
        stop_if_asked()
        return _fail(_describe(error), 1)


def _describe(error: OSError) -> str:
    place = f"{error.filename}: " if error.filename else ""
    is_full = error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
    remedy = " Free some space, and run the command again." if is_full else ""
    return f"{place}{str(error.strerror or error).rstrip('.')}.{remedy}"


def _fail(message: str, exit_code: int) -> int:
    print(f"vlfoil: {message}", file=sys.stderr, flush=True)
    return exit_code
