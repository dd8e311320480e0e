"""What the launcher reads by itself: the input folder's listing, and the user's lists."""

import os
from dataclasses import dataclass
from hashlib import sha256
from pathlib import Path

from ..schemas.errors import InputError, OptionError
from ..storage.folders import Folder, read_file
from .addresses import folder_at, is_local

_PACKED = (".zip", ".gz")
_UNPACKS_TO = 10  # times its size, roughly


def list_input(data: Folder, out: Folder) -> dict[str, int]:
    """The size of each file in `DATA` and in its folders, but for the corpus."""
    if data.address() == out.address():
        raise OptionError("--out is DATA itself. Give the corpus a folder of its own.")
    found = data.entries()
    if not found:
        path = Path(data.address())
        problem = "there is no such folder, or it is empty"
        if is_local(data) and path.is_file():
            problem = "this is a file, not a folder"
        remedy = "Give the folder that holds vg/, swig/, vaw/ or hake/; `vlfoil download` fills one"
        raise InputError(data.address(), "", problem, remedy)
    listing = {}
    for name, size in found.items():
        if size is not None:
            listing[name] = size
        elif not name.startswith(".") and name != "lost+found" and data.address(name) != out.address():
            files = data.entries(name).items()
            listing.update({f"{name}/{file}": size for file, size in files if size is not None})
    return listing


def unpacked_size(name: str, size: int) -> int:
    return size * _UNPACKS_TO if name.endswith(_PACKED) else size


@dataclass(frozen=True)
class UserList:
    """The file that `--exclude` or `--exclude-images` names."""

    path: str
    text: str

    @classmethod
    def read(cls, address: str | os.PathLike[str]) -> "UserList":
        path = os.fspath(address)
        parent, name = os.path.split(path)
        try:
            text = read_file(folder_at(parent), name).decode("utf-8-sig")
        except (OSError, UnicodeDecodeError) as error:
            problem = f"this list can't be read ({getattr(error, 'strerror', None) or error})"
            raise InputError(path, "", problem, "Give a UTF-8 text file with one entry a line") from None
        return cls(path, text)

    @property
    def sha256(self) -> str:
        return sha256(self.text.encode()).hexdigest()
