"""Make Ctrl-C and a scheduler's SIGTERM stop a command, even where a library swallows the first interrupt."""

import signal
import sys
from typing import Any, NoReturn

from ..storage.interrupts import ASKED_TO_STOP

_RETRY_SECONDS = 0.1


class _Interrupt(KeyboardInterrupt):
    def __del__(self) -> None:
        """`main` exits while it holds the interrupt, so one that is let go has been swallowed."""
        signal.setitimer(signal.ITIMER_REAL, _RETRY_SECONDS)


def stop_on_signals() -> None:
    signal.signal(signal.SIGTERM, _interrupt)
    if signal.getsignal(signal.SIGINT) is not signal.SIG_IGN:
        signal.signal(signal.SIGINT, _interrupt)


def _interrupt(*_: Any) -> NoReturn:
    ASKED_TO_STOP.set()
    sys.unraisablehook = lambda unraisable: None  # a finaliser would print the interrupt's traceback
    signal.signal(signal.SIGALRM, _interrupt_again)
    raise _Interrupt


def _interrupt_again(*_: Any) -> None:
    if sys.exception() is None:
        raise _Interrupt
    signal.setitimer(signal.ITIMER_REAL, _RETRY_SECONDS)  # the command may be tidying up
