"""Replace a corpus. Its manifest leaves first and arrives last, and readers refuse a folder without one.

A file shows by itself that vlfoil wrote it: a shard by its name, the card by its seal and the manifest by
its `written_by` key. So a commit can tidy up after a killed one, and needs no record of it.
"""

import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from hashlib import sha256

from ..schemas.errors import InputError
from ..schemas.manifest import MANIFEST, WRITER, Manifest, StoredFile, encode_manifest
from .card import CARD, dataset_card, is_untouched_card
from .folders import WORK, Folder, read_file
from .replacing import Stage, in_the_way, staging

_SUBFOLDERS = ("data", "rejected", "images", "why")
_OWN_NAME = re.compile(rf".+-{WRITER}-[0-9a-f]{{12}}\.(parquet|jsonl)")
_OWN_MANIFEST = re.compile(rf'"written_by":\s*"{WRITER}"'.encode())


class Draft(Stage):
    """A corpus in the making."""

    def add(self, stem: str, extension: str, data: bytes, rows: int) -> StoredFile:
        """Stage a file. Its name holds its hash, so a retried task writes the same file again."""
        digest = sha256(data).hexdigest()
        path = f"{stem}-{WRITER}-{digest[:12]}.{extension}"
        self.write(path, data)
        return StoredFile(path, rows, len(data), digest)

    def commit(self, manifest: Manifest) -> None:
        """Put the manifest's files in place of the folder's corpus. On failure, put the old one back."""
        self.write(CARD, dataset_card(manifest).encode())
        self.write(MANIFEST, encode_manifest(manifest))
        _refuse_foreign_files(self.folder)
        self.swap(*self._leaving_and_arriving(manifest))

    def _leaving_and_arriving(self, manifest: Manifest) -> tuple[list[str], list[str]]:
        present = self.folder.entries()
        leaving = [name for name in (MANIFEST, CARD) if name in present]
        arriving = []
        paths = [
            file.path for file in (*manifest.shards, *manifest.rejected, *manifest.images, *manifest.why)
        ]
        for sub in _SUBFOLDERS:
            found = self.folder.entries(sub)
            old = [f"{sub}/{name}" for name in found if _OWN_NAME.fullmatch(name)]
            new = [path for path in paths if path.startswith(f"{sub}/")]
            staged = {f"{sub}/{name}" for name in self.folder.entries(self.staged(sub))}
            if lost := set(new) - staged:
                problem = "this staged file is gone, so the corpus was left as it was"
                remedy = "Build again, into a folder that every worker can reach"
                raise InputError(self.folder.address(self.staged(min(lost))), "", problem, remedy)
            # Moved whole, a subfolder is never seen in part by programs that ignore the manifest.
            whole = self.folder.moves_whole(sub) and len(old) == len(found) and staged == set(new)
            leaving += [sub] if whole and old else old
            arriving += [sub] if whole and new else new
        return leaving, [*arriving, CARD, MANIFEST]


@contextmanager
def open_draft(folder: Folder) -> Iterator[Draft]:
    """Lock a folder for a new corpus, and clear away what killed builds left in it."""
    _refuse_foreign_files(folder)
    with folder.lock(), staging(folder) as stage:
        yield Draft(folder, stage.home)


def _refuse_foreign_files(folder: Folder) -> None:
    """Stop before a user's file would be overwritten, or be read as a shard."""
    present = folder.entries()
    foreign = [name for name in (*_SUBFOLDERS[:2], WORK) if present.get(name) is not None]
    for name, is_own in ((MANIFEST, _OWN_MANIFEST.search), (CARD, is_untouched_card)):
        with suppress(FileNotFoundError):  # another build's commit is moving it
            if name in present and (present[name] is None or not is_own(read_file(folder, name))):
                foreign.append(name)
    foreign += [f"data/{name}" for name in visible_names(folder, "data") if not _OWN_NAME.fullmatch(name)]
    if foreign:
        raise in_the_way(folder.address(foreign[0]))


def visible_names(folder: Folder, subfolder: str) -> list[str]:
    """What Parquet readers take from a subfolder."""
    names = folder.entries(subfolder)
    return sorted(name for name in names if not name.startswith("."))
