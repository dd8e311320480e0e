"""This machine's cores, for the in-process runner: a pool, and a process for the embedder."""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future
from contextlib import contextmanager
from functools import partial
from importlib import import_module
from typing import Any

from .pool import Call, Pool
from .worker import keep_arrow_from_pandas

Progress = Callable[[float, float | None, str], None]  # work done, work in all, and the current step

_RUNNING: dict[str, "Cores"] = {}


class Cores:
    """With one worker there are no processes, and calls run in this one."""

    def __init__(self, workers: int, embedder: str, setup: Sequence[Call]) -> None:
        self.workers, self._setup = workers, setup
        self.on_task_done: Callable[[str], None] = lambda step: None
        self._pool = self._embedding = self._loading = None
        if workers > 1:
            self._pool = Pool(workers, threads=1, setup=[*setup, keep_arrow_from_pandas])
            # The model loads while the others read.
            self._loading = self._embedding_pool().submit(partial(_load_embedder, embedder))

    def warm_up(self, tasks: int, module: str) -> None:
        """Have workers start and import a module while the launcher imports Beam."""
        if self._pool:
            for _ in range(min(tasks, self.workers)):
                self._pool.submit(partial(_import, module))

    def submit(self, call: Call, embeds: bool) -> Future[Any]:
        if not self._pool:
            done: Future[Any] = Future()
            done.set_result(call())
            return done
        if self._loading and (embeds or self._loading.done()):
            self._loading.result()  # a model that can't be had stops the build early
        return (self._embedding_pool() if embeds else self._pool).submit(call)

    def _embedding_pool(self) -> Pool:
        if not self._embedding or self._embedding.closed:
            self._embedding = Pool(1, threads=self.workers, setup=self._setup)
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


def usable_cores() -> int:
    """Unlike `os.cpu_count`, this knows a container's quota and a batch job's affinity."""
    from joblib import cpu_count

    return cpu_count()


def _import(module: str) -> None:
    import_module(module)


def _load_embedder(name: str) -> None:
    from ..transforms.search.embedder import load_embedder

    load_embedder(name)
