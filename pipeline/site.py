"""Where one build's workers find their input and leave their output."""

import pickle
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, BinaryIO

from ..storage.commit import Draft
from ..storage.folders import Folder
from ..transforms.encoders import Encoders


@dataclass(frozen=True)
class Scratch:
    """The one address under which stages share files. `home` is new for each build."""

    folder: Folder
    home: str

    def write(self, name: str, data: bytes) -> None:
        self.folder.write(f"{self.home}/{name}", data)

    def open(self, name: str) -> BinaryIO:
        return self.folder.open(f"{self.home}/{name}")

    def save(self, name: str, value: object) -> None:
        self.write(name, pickle.dumps(value, pickle.HIGHEST_PROTOCOL))

    def load(self, name: str) -> Any:
        """What `save` stored. A process reads it once."""
        return _load(self, name)


@lru_cache(maxsize=4)
def _load(scratch: Scratch, name: str) -> Any:
    with scratch.open(name) as stream:
        return pickle.load(stream)


@dataclass(frozen=True)
class Site:
    """Small enough to travel with every task; all that is large lies in `scratch`."""

    data: Folder
    scratch: Scratch
    draft: Draft
    encoders: Encoders
    shards: int
    excludes_images: bool
    spills: bool  # whether a shuffle carries the addresses of batches in place of their bytes
