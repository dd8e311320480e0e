"""A lock for stores that have none: a file that its holder keeps fresh."""

import os
import socket
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from hashlib import sha256
from typing import Any, Protocol

from ...storage.folders import WORK, BusyError, Folder

_LEASES = f"{WORK}/leases"
_RENEW_SECONDS = 20
_STALE_SECONDS = 120


class Store(Folder, Protocol):
    def walk(self, name: str) -> dict[str, Any]:
        """Beam's metadata of every file below a subfolder."""


@contextmanager
def lease(folder: Store) -> Iterator[None]:
    """Each writer announces itself before it looks for others, so of two, at least one sees the other."""
    holder = f"{_machine()}-{os.getpid()}-{os.urandom(4).hex()}"
    released = threading.Event()

    def renew() -> None:
        folder.write(f"{_LEASES}/{holder}/lease", b"held")

    def keep_fresh() -> None:
        while not released.wait(_RENEW_SECONDS):
            with suppress(OSError):
                renew()

    renew()
    keeper = threading.Thread(target=keep_fresh, daemon=True)
    keeper.start()
    try:
        # The store's own clock dates every lease, so the machines' clocks need not agree.
        renewed = {
            name.partition("/")[0]: file.last_updated_in_seconds
            for name, file in folder.walk(_LEASES).items()
        }
        now = renewed.pop(holder)
        for other, then in renewed.items():
            if now - then < _STALE_SECONDS and not _has_died_here(other):
                raise BusyError(folder.address())
            folder.remove(f"{_LEASES}/{other}")
        yield
    finally:
        released.set()
        keeper.join()
        with suppress(OSError):
            folder.remove(f"{_LEASES}/{holder}")


def _machine() -> str:
    return sha256(socket.gethostname().encode()).hexdigest()[:12]


def _has_died_here(holder: str) -> bool:
    machine, process, _ = holder.split("-")
    if machine == _machine():
        try:
            os.kill(int(process), 0)
        except OSError as error:
            return isinstance(error, ProcessLookupError)
    return False
