"""Whether the user has asked to stop. Imports and finalisers can swallow the `KeyboardInterrupt` itself."""

import threading

ASKED_TO_STOP = threading.Event()


def stop_if_asked() -> None:
    if ASKED_TO_STOP.is_set():
        raise KeyboardInterrupt
