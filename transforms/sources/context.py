"""What the small files say, for the readers of the large ones."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

import pyarrow as pa

from ...schemas.images import image_key, vg_key, vg_number
from ..batches import WordFiles


class Member(NamedTuple):
    """One of a folder's small files, and the picture that it is about."""

    path: str  # "" for a picture without labels
    picture: str


@dataclass
class Context:
    words: WordFiles = field(default_factory=WordFiles)
    renames: dict[str, dict[str, str]] = field(default_factory=dict)  # by source; "" is for all
    vg_images: pa.RecordBatch | None = None  # an `image_table` with an `id`, sorted by it
    coco_ids: Mapping[int, int] = field(default_factory=dict)  # by Visual Genome's id
    vg_folders: set[str] = field(default_factory=set)  # other folders of pictures named by that id
    keys: dict[str, str] = field(default_factory=dict)  # by path, where the path alone does not tell
    named_by_stem: set[str] = field(default_factory=set)  # sources whose paths depend on their format
    members: dict[str, Sequence[Member]] = field(default_factory=dict)  # by the name of their `InputFile`
    kept: dict[str, Any] = field(default_factory=dict)  # what a source keeps for its own readers

    def set_words(self, **words: Any) -> None:
        self.words = replace(self.words, **words)

    def renames_of(self, source: str) -> dict[str, str]:
        return {**self.renames.get("", {}), **self.renames.get(source, {})}

    def key_of(self, path: str) -> str:
        if path in self.keys:
            return self.keys[path]
        if (number := self._vg_number(path)) is not None:
            return vg_key(number, self.coco_ids)
        return image_key(path)

    def is_in_vg(self, path: str) -> bool:
        """Whether Visual Genome's own files decide this picture's key."""
        return (self.vg_images is not None or bool(self.vg_folders)) and self._vg_number(path) is not None

    def _vg_number(self, path: str) -> int | None:
        folder, _, name = path.rpartition("/")
        return vg_number(f"VG_100K/{name}" if folder in self.vg_folders else path)
