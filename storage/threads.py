"""Read or decode many pictures side by side."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from itertools import islice
from typing import TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")

_THREADS = 8  # also on few cores: a network disk answers slowly, but many at once


def in_threads(work: Callable[[Item], Result], items: Iterable[Item], batch: int = 4) -> Iterator[Result]:
    """Results in order, with few held at once. A thread takes a batch, as each handover has a cost."""
    left = iter(items)
    with ThreadPoolExecutor(_THREADS) as pool:
        waiting: deque[Future[list[Result]]] = deque()
        while part := list(islice(left, batch)):
            waiting.append(pool.submit(list, map(work, part)))
            if len(waiting) > _THREADS:
                yield from waiting.popleft().result()
        for future in waiting:
            yield from future.result()
