"""This machine's cores, for the in-process runner: a pool, and a process for the embedder."""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future
from contextlib import contextmanager
from importlib import import_module
from typing import Any

from .pool import Call, Pool, thread_limits, wait_for_any
from .progress import LISTENER, Listener
from .worker import keep_arrow_from_pandas

Progress = Callable[[float, float | None, str], None]  # work done, work in all, and the current step

# Freed buffers are kept for the next batch, which halves the time that a reader spends in page faults.
_REUSE_MEMORY = {
    "ARROW_DEFAULT_MEMORY_POOL": "system",
    "MALLOC_MMAP_THRESHOLD_": str(32 << 20),
    "MALLOC_TRIM_THRESHOLD_": str(64 << 20),
}
_RUNNING: dict[str, "Cores"] = {}


class Cores:
    """With one worker there are no processes, and calls run in this one."""

    def __init__(self, workers: int, first_tasks: int, warm_up: Call, setup: Sequence[Call]) -> None:
        self.workers, self._setup = workers, setup
        self.on_progress: Callable[[str, int], None] = lambda step, finished_tasks: None
        self.on_picture: Listener = lambda share: None
        self._pool: Pool | None = None
        self._embedding: Pool | None = None
        self._loading: Future[Any] | None = None
        self._pool_has_worked = False
        if workers > 1:
            # The model loads while the others read.
            self._loading = self._embedding_pool().submit(warm_up)
            self._renew_pool(first_tasks)

    def submit(self, call: Call, embeds: bool) -> Future[Any]:
        listening = LISTENER.set(self.on_picture)
        try:
            return self._submit(call, embeds)
        finally:
            LISTENER.reset(listening)

    def _submit(self, call: Call, embeds: bool) -> Future[Any]:
        if not self._pool:
            done: Future[Any] = Future()
            done.set_result(call())
            return done
        if embeds and self._pool_has_worked:  # memory peaks now, and idle workers hold what they last took
            self._renew_pool(0)
        self._pool_has_worked = not embeds
        if self._loading and (embeds or self._loading.done()):
            wait_for_any([self._loading]).pop().result()  # a model that can't be had stops the build early
        return (self._embedding_pool() if embeds else self._pool).submit(call)

    def _renew_pool(self, tasks: int) -> None:
        """Start workers ahead of their tasks, so that their imports overlap with other work."""
        if self._pool:
            self._pool.close()
        environment = {**thread_limits(1), **_REUSE_MEMORY}
        self._pool = Pool(self.workers, environment, [*self._setup, keep_arrow_from_pandas])
        for _ in range(min(tasks, self.workers)):
            self._pool.submit(_import_tasks)

    def _embedding_pool(self) -> Pool:
        if not self._embedding or self._embedding.closed:
            self._embedding = Pool(1, thread_limits(self.workers), self._setup)
        return self._embedding

    def release_embedder(self) -> None:
        """Give back the model's memory, which is more than any other process holds."""
        self._loading = None
        if self._embedding:
            self._embedding.close()

    def close(self) -> None:
        self.release_embedder()
        if self._pool:
            self._pool.close()

    @contextmanager
    def serving(self, build: str) -> Iterator[None]:
        """Let a build's transforms, which Beam copies, find these cores."""
        _RUNNING[build] = self
        try:
            yield
        finally:
            del _RUNNING[build]


def cores_of(build: str) -> Cores | None:
    """None on any other runner, whose workers do the work themselves."""
    return _RUNNING.get(build)


def _import_tasks() -> None:
    import_module("..reading", __package__)
    import_module("polars")
