"""What earlier builds worked out, by content, in the user's cache folder."""

import logging
import os
import sqlite3
import threading
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from hashlib import sha256
from pathlib import Path

import msgspec
from platformdirs import user_cache_path

_LOG = logging.getLogger("vlfoil")
_ENTRIES_A_COMMIT = 1024
_WAIT_SECONDS = 60  # for another build's commit
_SETTLED_NANOSECONDS = 2 * 10**9  # the coarsest clock of a file system


def key_of(*parts: object) -> bytes:
    return sha256(msgspec.msgpack.encode(parts)).digest()[:16]


def file_stamp(path: Path) -> tuple[str, int, int, int, int] | None:
    """What changes whenever the file does; None while a change could still go unseen."""
    found = path.stat()
    if time.time_ns() - found.st_ctime_ns < _SETTLED_NANOSECONDS:
        return None
    return ascii(str(path)), found.st_ino, found.st_size, found.st_mtime_ns, found.st_ctime_ns


class Cache:
    """Threads and builds may share it. One that can't be read or written only costs time."""

    def __init__(self, name: str) -> None:
        self._path = Path(os.environ.get("VLFOIL_CACHE") or user_cache_path("vlfoil"), f"{name}.sqlite")
        self._lock = threading.Lock()
        self._unsaved: dict[bytes, bytes] = {}
        self._database: sqlite3.Connection | None = None
        with self._giving_up_on_faults():
            self._path.parent.mkdir(parents=True, exist_ok=True)
            # The default journal, as a write-ahead log does not work on a network disk.
            self._database = sqlite3.connect(self._path, timeout=_WAIT_SECONDS, check_same_thread=False)
            self._database.execute("CREATE TABLE IF NOT EXISTS entries (key BLOB PRIMARY KEY, value BLOB)")

    def get(self, key: bytes) -> bytes | None:
        with self._lock, self._giving_up_on_faults():
            if key not in self._unsaved and self._database:
                found = self._database.execute("SELECT value FROM entries WHERE key = ?", (key,)).fetchall()
                return found[0][0] if found else None
        return self._unsaved.get(key)

    def put(self, key: bytes, value: bytes) -> None:
        with self._lock:
            self._unsaved[key] = value
            if len(self._unsaved) >= _ENTRIES_A_COMMIT:  # so that an interrupted build keeps its work
                self._commit()

    def close(self) -> None:
        with self._lock:
            self._commit()
            self._disconnect()

    def _commit(self) -> None:
        entries, self._unsaved = self._unsaved, {}
        if self._database and entries:
            with self._giving_up_on_faults(), self._database:
                self._database.executemany("INSERT OR REPLACE INTO entries VALUES (?, ?)", entries.items())

    def _disconnect(self) -> None:
        if self._database:
            self._database.close()
        self._database = None

    @contextmanager
    def _giving_up_on_faults(self) -> Iterator[None]:
        try:
            yield
        except (sqlite3.Error, OSError) as error:
            _LOG.warning(
                "Going on without the cache %s (%s). Delete it, or set VLFOIL_CACHE.", self._path, error
            )
            self._disconnect()


def open_cache(name: str) -> "closing[Cache]":
    return closing(Cache(name))
