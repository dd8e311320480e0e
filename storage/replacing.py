"""The one way in which vlfoil replaces files: stage them all, then swap them in, or put the old ones back.

Callers decide which files are theirs to replace, and in what order they move, so that a reader can tell what
a kill in mid-swap has left.
"""

import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from typing import Any

from ..schemas.errors import InputError
from .folders import WORK, Folder
from .interrupts import stop_if_asked


@dataclass(frozen=True)
class Stage:
    """Files that wait below `home`. It can be pickled, so workers on other machines can add to it."""

    folder: Folder
    home: str

    def staged(self, name: str) -> str:
        return f"{self.home}/new/{name}"

    def write(self, name: str, content: Any, *, durable: bool = True) -> None:
        """`content` is whatever the folder's `write` takes."""
        try:
            self.folder.write(self.staged(name), content, durable=durable)
        except OSError as error:
            if error.filename == self.folder.address(self.staged(name)):
                error.filename = self.folder.address(name)
            raise

    def swap(self, leaving: Iterable[str], arriving: Iterable[str]) -> None:
        """Move the old names out and then the staged ones in, each in its order, so old and new never mix."""
        stop_if_asked()
        moves = [(name, f"{self.home}/old/{name}") for name in leaving]
        moves += [(self.staged(name), name) for name in arriving]
        begun = []
        try:
            for name, new_name in moves:
                begun.append((name, new_name))
                self.folder.move(name, new_name)
        except BaseException:
            with suppress(OSError):
                self._undo(begun)
            raise

    def _undo(self, moves: list[tuple[str, str]]) -> None:
        for number, (name, new_name) in enumerate(reversed(moves)):
            parent, _, last = name.rpartition("/")
            if number or last not in self.folder.entries(parent):  # the last move may not have happened
                self.folder.move(new_name, name)


@contextmanager
def staging(folder: Folder, work: str = WORK) -> Iterator[Stage]:
    """A stage that leaves nothing behind, and clears what killed ones left. The caller holds the lock."""
    drafts = f"{work}/drafts"
    folder.remove(drafts)
    try:
        yield Stage(folder, f"{drafts}/{os.urandom(6).hex()}")
    finally:
        with suppress(OSError):  # the next writer tries again
            folder.remove(drafts)


def in_the_way(address: str) -> InputError:
    problem = "vlfoil did not write this, or it has been edited since, and it is in the way"
    return InputError(address, "", problem, "Move it, or choose another --out")
