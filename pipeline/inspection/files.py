"""The folders of `--images`, on this disk or in a store."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from ...storage.folders import Folder, read_file
from ...storage.pictures import Pictures
from ..addresses import folder_at, is_remote

_PREFIXED = re.compile(r"(?:([^=:]*)=)?(.*)", re.DOTALL)


@dataclass(frozen=True)
class PictureFiles:
    local: tuple[str, ...] = ()  # as `--images` takes them, with absolute paths
    remote: tuple[tuple[str, Folder], ...] = ()  # with their prefixes, the longest first

    @classmethod
    def parse(cls, options: Sequence[str]) -> "PictureFiles":
        local, remote = [], []
        for option in options:
            prefix, address = _PREFIXED.findall(option)[0]
            if is_remote(address):
                remote.append((f"{prefix.strip('/')}/".lstrip("/"), folder_at(address)))
            else:
                local.append(option)
        return cls(tuple(Pictures(local).folders), tuple(sorted(remote, key=lambda pair: -len(pair[0]))))

    @cached_property
    def _on_disk(self) -> Pictures:
        return Pictures(self.local)

    def find(self, image: str) -> Path | bytes | None:
        """The picture's file on this disk, or else its bytes from a store. A store that fails raises."""
        if path := self._on_disk.path(image):
            return path
        for prefix, folder in self.remote:
            if image.startswith(prefix) and ".." not in image.split("/"):
                try:
                    return read_file(folder, image.removeprefix(prefix))
                except FileNotFoundError:
                    continue
        return None
