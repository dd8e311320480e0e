"""Where one build's workers find their input and leave their output."""

import pickle
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

from ..schemas.commit import Draft
from ..schemas.folders import Folder, read_file


@dataclass(frozen=True)
class Scratch:
    """The one address under which stages share files. `home` is new for each build."""

    folder: Folder
    home: str

    def write(self, name: str, data: bytes) -> None:
        self.folder.write(f"{self.home}/{name}", data)

    def read(self, name: str, offset: int, size: int) -> bytes:
        with self.folder.open(f"{self.home}/{name}") as stream:
            stream.seek(offset)
            return stream.read(size)

    def save(self, name: str, value: object) -> None:
        self.write(name, pickle.dumps(value, pickle.HIGHEST_PROTOCOL))

    def load(self, name: str) -> Any:
        """What `save` stored. A process reads it once."""
        return _load(self, name)


@lru_cache(maxsize=4)
def _load(scratch: Scratch, name: str) -> Any:
    return pickle.loads(read_file(scratch.folder, f"{scratch.home}/{name}"))


@dataclass(frozen=True)
class Site:
    """Small enough to travel with every task; all that is large lies in `scratch`."""

    data: Folder
    scratch: Scratch
    draft: Draft
    shards: int
    spills: bool  # whether a shuffle carries the addresses of parcels in place of their bytes
