"""Local paths and remote addresses as folders."""

import os
import re
from pathlib import Path

from ..storage.folders import Folder, LocalFolder

_SCHEME = re.compile(r"[a-zA-Z][-a-zA-Z0-9+.]*://")


def folder_at(address: str | os.PathLike[str]) -> Folder:
    """A local folder needs no Beam, which spares each pool worker its import."""
    if is_remote(address):
        from .cloud.remote import RemoteFolder

        return RemoteFolder(os.fspath(address).rstrip("/"))
    return LocalFolder(Path(address).expanduser().resolve())


def is_remote(address: object) -> bool:
    return isinstance(address, str) and bool(_SCHEME.match(address))


def is_local(folder: Folder) -> bool:
    return isinstance(folder, LocalFolder)
