"""A pool worker: runs the calls that arrive on standard input, and dies when that pipe closes."""

import gc
import os
import pickle
import queue
import sys
import threading
import traceback
from multiprocessing.connection import Connection

from ...schemas.errors import VlfoilError
from .collector import collect_garbage_rarely
from .progress import LISTENER


def serve() -> None:
    collect_garbage_rarely()
    sys.setswitchinterval(2e-4)  # a network's thread waits this long for Python's lock after each operation
    requests = Connection(os.dup(0), writable=False)
    replies = Connection(os.dup(1), readable=False)
    os.dup2(2, 1)  # a library's print must not land among the replies
    LISTENER.set(replies.send)
    calls: queue.SimpleQueue[bytes] = queue.SimpleQueue()
    threading.Thread(target=_listen, args=(requests, calls), daemon=True).start()
    while True:
        reply = _answer(calls.get())
        try:
            replies.send_bytes(reply)
        except OSError:
            os._exit(0)
        gc.collect(1)  # a cycle may hold large arrays


def _listen(requests: Connection, calls: "queue.SimpleQueue[bytes]") -> None:
    """Reads during a call too, so the launcher's death, even by SIGKILL, ends the work at once."""
    try:
        while True:
            calls.put(requests.recv_bytes())
    finally:
        os._exit(0)


def _answer(call: bytes) -> bytes:
    try:
        return pickle.dumps((pickle.loads(call)(), None), pickle.HIGHEST_PROTOCOL)
    except (VlfoilError, OSError) as error:
        return pickle.dumps((None, error))
    except BaseException:  # a panic in a Rust library is no Exception
        return pickle.dumps((None, RuntimeError(f"in a worker:\n{traceback.format_exc()}")))


class _NoPandas:
    @staticmethod
    def find_spec(name: str, *_: object) -> None:
        if name == "pandas":
            raise ModuleNotFoundError(name)


def keep_arrow_from_pandas() -> None:
    """Arrow imports pandas if it can, at a cost of 0.2 seconds and 30 MB. It tries only once."""
    import pyarrow as pa

    sys.meta_path.insert(0, _NoPandas)
    try:
        pa.array([0])
    finally:
        sys.meta_path.remove(_NoPandas)
