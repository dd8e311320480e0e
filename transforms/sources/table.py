"""Collect what readers find, column by column, into a table of facts."""

from collections.abc import Callable, Iterable, Mapping, Sequence, Sized
from hashlib import sha256
from pathlib import PurePosixPath
from typing import TypeAlias

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import ArrayLike, NDArray

from ...schemas.facts import FACTS, Fact, Mark
from .boxes import Boxes, clip, wrong_sizes
from .names import noun, phrase
from .tally import Tally

Words: TypeAlias = Sequence[str] | pa.Array
Owners = NDArray[np.intp]
Things = NDArray[np.intp]  # the numbers that `add_things` gave; -1 for none
BAD_PATH = "the image's path is empty or leaves the images folder"
_MAX_SIDE = 1 << 24


def stays_inside(path: str) -> bool:
    """Whether a path names a file below the folder that it is joined to."""
    if not path or path[0] == "/" or path[1:3] == ":/" or "\0" in path:
        return False
    return ".." not in path or ".." not in PurePosixPath(path.replace("\\", "/")).parts


def owners_of(groups: Iterable[Sized]) -> Owners:
    """For each item of the groups laid end to end, the number of its group."""
    lengths = np.fromiter(map(len, groups), np.intp)
    return np.repeat(np.arange(len(lengths)), lengths)


def strings(words: Words) -> pa.Array:
    return words if isinstance(words, pa.Array) else pa.array(words, pa.string())


def image_table(
    paths: Words, keys: Words, sizes: Sequence[tuple[float | None, float | None]]
) -> pa.RecordBatch:
    """Images with their sizes; a size that no picture can have becomes NaN."""
    sides = np.array(sizes, np.float64).reshape(-1, 2).round()
    sides[~((sides >= 1) & (sides <= _MAX_SIDE)).all(axis=1)] = np.nan
    columns = {"image": strings(paths), "key": strings(keys), "width": sides[:, 0], "height": sides[:, 1]}
    return pa.record_batch(columns)


class FactTable:
    """Call `start` with a chunk's images, one for each record; `owners` then count from its first."""

    def __init__(self, source: str, renames: Mapping[str, str]) -> None:
        self.source = source
        self._renames = renames
        self._clear()

    def _clear(self) -> None:
        self._class_lists: set[str] = set()
        self.rows = 0
        self._images: list[pa.RecordBatch] = []
        self._first_image = 0
        self._things: list[tuple[Owners, pa.Array, Boxes, np.ndarray]] = []
        self._thing_count = 0
        self._others: list[tuple[Fact, Owners, list[pa.Array], list[Things]]] = []

    def start(self, images: pa.RecordBatch) -> None:
        self._first_image += len(self._images[-1]) if self._images else 0
        self._images.append(images)

    def add_things(self, owners: Owners, names: Words, boxes: Boxes, marks: ArrayLike = Mark.NONE) -> Things:
        each = np.broadcast_to(np.asarray(marks, np.int8), len(owners))
        self._things.append((owners + self._first_image, strings(names), boxes, each))
        self.rows += len(owners)
        self._thing_count += len(owners)
        return np.arange(self._thing_count - len(owners), self._thing_count)

    def add(self, fact: Fact, owners: Owners, *words: Words | None, about: Sequence[Things] = ()) -> None:
        """Add facts from their subjects, words and objects; `about` has the things that those name."""
        blank = pa.nulls(len(owners), pa.string())
        columns = [blank if column is None else strings(column) for column in (*words, None, None)[:3]]
        things = [*about, *[np.full(len(owners), -1)] * (2 - len(about))]
        self._others.append((fact, owners + self._first_image, columns, things))
        self.rows += len(owners)

    def add_complete(self, owners: Owners, classes: Sequence[str]) -> None:
        """Say that these images list every instance of these classes."""
        names = {name: label for label in classes if (name := self.noun(label))}
        if not (len(owners) and names):
            return
        title = sha256("\n".join(sorted(names)).encode()).hexdigest()[:16]
        if title not in self._class_lists:
            self._class_lists.add(title)
            self.add(Fact.CLASS, np.full(len(names), owners[0]), list(names.values()), [title] * len(names))
        self.add(Fact.COMPLETE, owners, None, [title] * len(owners))

    def noun(self, label: str) -> str:
        name = noun(label)
        return self._renames.get(name, name)

    def finish(self, tally: Tally) -> pa.Table:
        """Spell the words and clip the boxes. The table then starts anew."""
        table = self._table(tally) if self.rows else FACTS.empty_table()
        self._clear()
        return table

    def _table(self, tally: Tally) -> pa.Table:
        if not self._things:
            self.add_things(np.zeros(0, np.intp), [], np.zeros((0, 4)))
        images = pa.concat_batches(self._images)
        sizes = np.column_stack([images["width"], images["height"]])
        thing_owners, names, boxes, given_marks = zip(*self._things, strict=True)
        owners, given = np.concatenate(thing_owners), np.concatenate(boxes)
        placed = np.full((4, self.rows), np.nan, np.float32)
        placed[:, : len(owners)] = _place(given, owners, sizes, tally)
        lost = np.isnan(placed[0, : len(owners)]) & ~np.isnan(given[:, 0])
        marks = np.zeros(self.rows, np.int8)
        marks[: len(owners)] = np.concatenate(given_marks) | lost * np.int8(Mark.BOX_LOST)

        no_words = pa.nulls(len(owners), pa.string())
        numbers = [np.arange(len(owners)), np.full(len(owners), -1)]
        parts = [(Fact.THING, owners, [pa.concat_arrays(names), no_words, no_words], numbers), *self._others]
        owners = np.concatenate([part[1] for part in parts])
        # A source's `object` column holds nouns, or else the attributes that its things lack.
        denies = any(part[0] == Fact.DENIAL for part in parts)
        spellers: tuple[Callable[[str], str], ...] = (self.noun, phrase, phrase if denies else self.noun)
        words = [
            _spelled(pa.concat_arrays([part[2][n] for part in parts]), spell)
            for n, spell in enumerate(spellers)
        ]
        rows = pa.array(owners)
        table = pa.table(
            [
                pa.DictionaryArray.from_arrays(np.zeros(self.rows, np.int32), [self.source]),
                *(images[name].dictionary_encode().take(rows) for name in ("image", "key")),
                *(pa.array(side, mask=np.isnan(side)).cast(pa.int32()).take(rows) for side in sizes.T),
                np.repeat(np.array([part[0] for part in parts], np.int8), [len(part[1]) for part in parts]),
                *words,
                *(np.concatenate([part[3][n] for part in parts], dtype=np.int32) for n in range(2)),
                marks,
                *(pa.array(side, mask=np.isnan(side)) for side in placed),
            ],
            schema=FACTS,
        )
        for name in ("subject", "word", "object"):
            column = table[name].combine_chunks()
            if (empty := column.dictionary.index("").as_py()) >= 0:
                table = table.filter(pc.not_equal(column.indices, empty).fill_null(True))
        tally.note("empty_label", self.rows - len(table))
        return table


def _place(boxes: Boxes, owners: Owners, sizes: NDArray[np.float64], tally: Tally) -> Boxes:
    """Clip the boxes, after taking the wrong sizes out of `sizes`."""
    with np.errstate(invalid="ignore", over="ignore"):
        wrong = wrong_sizes(boxes, owners, sizes)
        tally.note("wrong_image_size", len(wrong))
        sizes[wrong] = np.nan
        return clip(boxes, sizes[:, 0][owners], sizes[:, 1][owners], tally)


def _spelled(labels: pa.Array, spell: Callable[[str], str]) -> pa.DictionaryArray:
    encoded = labels.dictionary_encode()
    written = encoded.dictionary.to_numpy(zero_copy_only=False).tolist()  # far faster than `to_pylist`
    cleaned = strings(list(map(spell, written))).dictionary_encode()
    return cleaned.take(encoded.indices)
