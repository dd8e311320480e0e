"""Worker processes over pipes.

Unlike `multiprocessing`'s pools, this one imports no `__main__`, needs no shared memory or helper
processes, and leaves nothing behind when the launcher is killed.
"""

import os
import pickle
import signal
import subprocess
import sys
import threading
from collections.abc import Callable, Collection, Mapping, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from contextlib import suppress
from multiprocessing.connection import Connection
from typing import Any

from ...schemas.errors import VlfoilError
from .progress import LISTENER, Listener

Call = Callable[[], Any]

_THREAD_LIMITS = (
    "OMP_NUM_THREADS",  # Arrow, torch and FAISS
    "OPENBLAS_NUM_THREADS",
    "MKL_NUM_THREADS",
    "POLARS_MAX_THREADS",
    "RAYON_NUM_THREADS",
)
_START = f"import sys; sys.path[:] = sys.argv[1:]; from {__package__}.worker import serve; serve()"


def thread_limits(threads: int) -> dict[str, str]:
    """The environment that holds the numerical libraries to this many threads."""
    # A thread that spins while it waits takes its core from the others when the machine is shared.
    return {**dict.fromkeys(_THREAD_LIMITS, str(threads)), "OMP_WAIT_POLICY": "PASSIVE"}


def thread_count() -> int:
    """The threads that this process may use."""
    limit = os.environ.get(_THREAD_LIMITS[0], "")
    return int(limit) if limit.isdecimal() and int(limit) else usable_cores()


def usable_cores() -> int:
    """Unlike `os.cpu_count`, this knows a container's quota and a batch job's affinity."""
    from joblib import cpu_count

    return cpu_count()


def wait_for_any(futures: Collection[Future[Any]]) -> set[Future[Any]]:
    """Wakes now and then, as a Ctrl-C that the system gave to another thread would not end the wait."""
    while not (finished := wait(futures, timeout=0.2, return_when=FIRST_COMPLETED).done):
        pass
    return finished


class _Worker:
    def __init__(self, environment: Mapping[str, str]) -> None:
        their_input, our_output = os.pipe()
        our_input, their_output = os.pipe()
        self._requests = Connection(our_output, readable=False)
        self._replies = Connection(our_input, writable=False)
        # Inherited from this thread, so that Ctrl-C reaches only the launcher, even during start-up.
        signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT})
        try:
            self.process = subprocess.Popen(
                [sys.executable, "-c", _START, *map(str, sys.path)],
                stdin=their_input,
                stdout=their_output,
                env={**os.environ, **environment},
            )
        finally:
            os.close(their_input)
            os.close(their_output)

    def run(self, call: Call, listener: Listener) -> Any:
        with suppress(OSError):  # a dead worker shows when its reply is read
            self._requests.send_bytes(pickle.dumps(call, pickle.HIGHEST_PROTOCOL))
        while isinstance(reply := self._receive(), float):
            listener(reply)
        result, error = reply
        if error:
            raise error
        return result

    def _receive(self) -> Any:
        try:
            reply = self._replies.recv_bytes()
        except (EOFError, OSError):
            status = self.process.wait()
            if status in (-signal.SIGABRT, -signal.SIGSEGV, -signal.SIGILL):
                cause = (
                    f"A library crashed ({signal.Signals(-status).name}); any message of its own is above."
                )
            else:
                cause = "If memory ran out, build with fewer --workers."
            raise VlfoilError(f"a worker process ended with status {status}. {cause}") from None
        return pickle.loads(reply)


class Pool:
    """Up to `size` processes, started as calls need them. Each first runs the calls in `setup`."""

    def __init__(self, size: int, environment: Mapping[str, str], setup: Sequence[Call] = ()) -> None:
        self._environment, self._setup = environment, setup
        self._callers = ThreadPoolExecutor(size, thread_name_prefix="vlfoil-pool")
        self._own = threading.local()
        self._workers: list[_Worker] = []
        self._starting = threading.Lock()
        self.closed = False

    def submit(self, call: Call) -> Future[Any]:
        """What the call tells of its progress goes to the caller's listener, on another thread."""
        return self._callers.submit(self._run, call, LISTENER.get())

    def _run(self, call: Call, listener: Listener) -> Any:
        if not hasattr(self._own, "worker"):
            with self._starting:
                if self.closed:
                    return None
                self._own.worker = _Worker(self._environment)
                self._workers.append(self._own.worker)
            for step in self._setup:
                self._own.worker.run(step, listener)
        return self._own.worker.run(call, listener)

    def close(self) -> None:
        """End the processes now, whatever they are doing."""
        with self._starting:
            self.closed = True
        for worker in self._workers:
            worker.process.kill()
        self._callers.shutdown(wait=False, cancel_futures=True)
        while self._workers:
            self._workers.pop().process.wait()
