"""On macOS the networks run in a process of their own.

There the wheels of FAISS and torch each bring an OpenMP library, and a process that loads both aborts.
"""

import sys
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache, partial
from typing import TypeVar

import numpy as np
import pyarrow as pa

from ..transforms.encoders import Inspection
from .encoders import LocalEncoders
from .runtime.pool import Call, Pool

Result = TypeVar("Result")


def keeps_torch_apart() -> bool:
    return sys.platform == "darwin"


@dataclass(frozen=True)
class ChildEncoders:
    """Passes each call on to a child process, which ends with the process that calls."""

    encoders: LocalEncoders
    setup: Sequence[Call]

    def warm_up(self) -> None:
        self._ask(self.encoders.warm_up)

    def embed_words(self, terms: Sequence[str]) -> np.ndarray:
        return self._ask(partial(self.encoders.embed_words, terms))

    def word_provenance(self) -> Mapping[str, str]:
        return self._ask(self.encoders.word_provenance)

    def inspect(self, pictures: pa.Table, labels: pa.Table) -> Inspection:
        return self._ask(partial(self.encoders.inspect, pictures, labels))

    def picture_provenance(self) -> Mapping[str, str]:
        return self._ask(self.encoders.picture_provenance)

    def _ask(self, call: Callable[[], Result]) -> Result:
        for step in self.setup:
            _child().submit(step).result()
        return _child().submit(call).result()


@cache
def _child() -> Pool:
    return Pool(1, {})
