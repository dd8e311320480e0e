"""This machine's cores, for the in-process runner: a pool, and a process for the networks."""

import os
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future
from contextlib import contextmanager
from importlib import import_module
from typing import Any

from .pool import Call, Pool, thread_limits, wait_for_any
from .progress import LISTENER, Listener
from .worker import keep_arrow_from_pandas

Progress = Callable[[float, float | None, str], None]  # work done, work in all, and the current step

_RETURN_MEMORY = {"ARROW_DEFAULT_MEMORY_POOL": "system"}  # Arrow's own allocator holds on to large buffers
# Freed buffers are kept for the next batch, which halves the time that a reader spends in page faults.
_REUSE_MEMORY = {
    **_RETURN_MEMORY,
    "_RJEM_MALLOC_CONF": "dirty_decay_ms:5000",  # for Polars
    "MALLOC_MMAP_THRESHOLD_": str(32 << 20),
    "MALLOC_TRIM_THRESHOLD_": str(64 << 20),
}
_RUNNING: dict[str, "Cores"] = {}


class Cores:
    """Calls run in this process, but for those whose processes have been started."""

    def __init__(self, workers: int, setup: Sequence[Call]) -> None:
        self.workers, self._setup = workers, setup
        self.on_progress: Callable[[str, int], None] = lambda step, finished_tasks: None
        self.on_picture: Listener = lambda share: None
        self.network_steps: set[str] = set()  # that are still to end
        self._pool: Pool | None = None
        self._networks: Pool | None = None
        self._network_threads = workers
        self._loading: Future[Any] | None = None
        self._pool_has_worked = False

    def start_networks(self, warm_up: Call, threads: int) -> None:
        """They load while the others read."""
        self._network_threads = threads
        self._loading = self._network_pool().submit(warm_up)
        self._network_pool().submit(_load_lexicon)

    def submit(self, call: Call, embeds: bool) -> Future[Any]:
        listening = LISTENER.set(self.on_picture)
        try:
            return self._submit(call, embeds)
        finally:
            LISTENER.reset(listening)

    def _submit(self, call: Call, embeds: bool) -> Future[Any]:
        if embeds and self._pool_has_worked:  # memory peaks now, and idle workers hold what they last took
            self.start_pool(0)
        self._pool_has_worked = bool(self._pool) and not embeds
        if self._loading and (embeds or self._loading.done()):
            wait_for_any([self._loading]).pop().result()  # a model that can't be had stops the build early
        if pool := self._network_pool() if embeds and self._networks else self._pool:
            return pool.submit(call)
        done: Future[Any] = Future()
        done.set_result(call())
        return done

    def start_pool(self, tasks: int) -> None:
        """Start workers ahead of their tasks, so that their imports overlap with other work."""
        if self._pool:
            self._pool.close()
        environment = {**thread_limits(1), **_REUSE_MEMORY, **_without_avx512()}
        self._pool = Pool(self.workers, environment, [*self._setup, keep_arrow_from_pandas])
        for _ in range(min(tasks, self.workers)):
            self._pool.submit(_import_tasks)

    def _network_pool(self) -> Pool:
        if not self._networks or self._networks.closed:
            self._networks = Pool(1, {**thread_limits(self._network_threads), **_RETURN_MEMORY}, self._setup)
        return self._networks

    def end_step(self, step: str) -> None:
        """After the networks' last step, give back their memory: more than any other process holds."""
        self.network_steps.discard(step)
        if self._networks and not self.network_steps:
            self._loading = None
            self._networks.close()

    def close(self) -> None:
        for pool in (self._networks, self._pool):
            if pool:
                pool.close()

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


def _without_avx512() -> dict[str, str]:
    """On AMD's Zen 4, NumPy sorts four times as fast with AVX2. Its BLAS chooses for itself."""
    import numpy as np

    if {"NPY_ENABLE_CPU_FEATURES", "NPY_DISABLE_CPU_FEATURES"} & os.environ.keys():
        return {}
    found = np.show_config("dicts")["SIMD Extensions"].get("found", ())
    return {
        "NPY_DISABLE_CPU_FEATURES": " ".join(name for name in found if name.startswith(("AVX512", "X86_V4")))
    }


def _import_tasks() -> None:
    import_module("..reading", __package__)
    import_module("polars")


def _load_lexicon() -> None:
    from ...transforms.stages.vocabulary import warm_up

    warm_up()
