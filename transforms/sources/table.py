"""Collect what readers find, column by column, into a table of facts."""

from collections.abc import Callable, Iterable, Mapping, Sequence, Sized
from hashlib import sha256
from itertools import chain
from pathlib import PurePosixPath
from typing import NamedTuple, TypeAlias

import numpy as np
import pyarrow as pa
from numpy.typing import ArrayLike, NDArray

from ...schemas.facts import FACTS, Fact, Mark
from .boxes import Boxes, clip, wrong_sizes
from .names import noun, phrase
from .tally import Tally

Words: TypeAlias = Sequence[str] | pa.Array
Owners = NDArray[np.intp]
Things = NDArray[np.intp]  # the numbers that `add_things` gave; -1 for none
_Columns: TypeAlias = Sequence[pa.Array | None]  # subject, word and object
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
    sides = np.array(list(chain.from_iterable(sizes)), np.float64).reshape(-1, 2).round()
    sides[~((sides >= 1) & (sides <= _MAX_SIDE)).all(axis=1)] = np.nan
    columns = {"image": strings(paths), "key": strings(keys), "width": sides[:, 0], "height": sides[:, 1]}
    return pa.record_batch(columns)


class _Part(NamedTuple):
    """Some rows of one kind."""

    fact: Fact
    owners: Owners
    words: _Columns
    about: Sequence[Things | None]  # what the subject and the object name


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
        self._things: list[tuple[Owners, pa.Array, Boxes, ArrayLike]] = []
        self._thing_count = 0
        self._others: list[_Part] = []

    def start(self, images: pa.RecordBatch) -> None:
        self._first_image += len(self._images[-1]) if self._images else 0
        self._images.append(images)

    def add_things(self, owners: Owners, names: Words, boxes: Boxes, marks: ArrayLike = Mark.NONE) -> Things:
        self._things.append((owners + self._first_image, strings(names), boxes, marks))
        self.rows += len(owners)
        self._thing_count += len(owners)
        return np.arange(self._thing_count - len(owners), self._thing_count)

    def add(self, fact: Fact, owners: Owners, *words: Words | None, about: Sequence[Things] = ()) -> None:
        """Add facts from their subjects, words and objects; `about` has the things that those name.

        A subject or object of None is its thing's own name.
        """
        columns = [None if column is None else strings(column) for column in (*words, None, None)[:3]]
        self._others.append(_Part(fact, owners + self._first_image, columns, (*about, None, None)[:2]))
        self.rows += len(owners)

    def add_attributes(self, owners: Owners, things: Things, groups: Sequence[Sequence[str]]) -> None:
        """Add each thing's group of attributes."""
        bearers, words = owners_of(groups), list(chain.from_iterable(groups))
        self.add(Fact.ATTRIBUTE, owners[bearers], None, words, about=[things[bearers]])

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
        marks[: len(owners)] = _joined(given_marks, thing_owners, Mark.NONE) | lost * Mark.BOX_LOST.value

        things = _Part(
            Fact.THING, owners, (pa.concat_arrays(names), None, None), (np.arange(len(owners)), None)
        )
        kinds, groups, words, about = zip(things, *self._others, strict=True)
        ends = [_joined(end, groups, -1) for end in zip(*about, strict=True)]
        texts = self._texts(groups, words, ends, denies=Fact.DENIAL in kinds)

        rows = pa.array(np.concatenate(groups))
        unboxed = np.isnan(placed[0])
        table = pa.table(
            [
                pa.DictionaryArray.from_arrays(np.zeros(self.rows, np.int32), [self.source]),
                *(images[name].dictionary_encode().take(rows) for name in ("image", "key")),
                *(pa.array(side, mask=np.isnan(side)).cast(pa.int32()).take(rows) for side in sizes.T),
                np.repeat(np.array(kinds, np.int8), list(map(len, groups))),
                *(pa.DictionaryArray.from_arrays(codes, labels, mask=codes < 0) for codes, labels in texts),
                *ends,
                marks,
                *(pa.array(side, mask=unboxed) for side in placed),
            ],
            schema=FACTS,
        )
        empty = [codes == code for codes, labels in texts if (code := labels.index("").as_py()) >= 0]
        if empty:
            table = table.filter(~np.any(empty, axis=0))
        tally.note("empty_label", self.rows - len(table))
        return table

    def _texts(
        self, groups: Sequence[Owners], words: Sequence[_Columns], ends: Sequence[np.ndarray], denies: bool
    ) -> list[tuple[NDArray[np.int32], pa.Array]]:
        """The subjects, words and objects, each as numbers and their labels. The first group is the things.

        The objects are nouns, or in a source that `denies` the attributes that its things lack.
        """
        (subjects, predicates, objects), none = zip(*words, strict=True), [None] * len(groups)
        nouns, given = _spelled(self.noun, groups, subjects, none if denies else objects)
        phrases, (word, denied) = _spelled(phrase, groups, predicates, objects if denies else none)
        names = np.append(given[0][: len(groups[0])], np.int32(-1))
        subject, target = (
            np.where(codes < 0, names.take(things), codes) for codes, things in zip(given, ends, strict=True)
        )
        return [(subject, nouns), (word, phrases), (denied, phrases) if denies else (target, nouns)]


def _place(boxes: Boxes, owners: Owners, sizes: NDArray[np.float64], tally: Tally) -> Boxes:
    """Clip the boxes, after taking the wrong sizes out of `sizes`."""
    with np.errstate(invalid="ignore", over="ignore"):
        wrong = wrong_sizes(boxes, owners, sizes)
        tally.note("wrong_image_size", len(wrong))
        sizes[wrong] = np.nan
        return clip(boxes, sizes[:, 0][owners], sizes[:, 1][owners], tally)


def _joined(pieces: Sequence[ArrayLike | None], groups: Sequence[Sized], blank: int) -> NDArray[np.int32]:
    """A number for each item of the groups. A group's piece may be one number, or None for `blank`."""
    joined, start = np.empty(sum(map(len, groups)), np.int32), 0
    for piece, group in zip(pieces, groups, strict=True):
        joined[start : start + len(group)] = blank if piece is None else piece
        start += len(group)
    return joined


def _spelled(
    spell: Callable[[str], str], groups: Sequence[Sized], *columns: Sequence[pa.Array | None]
) -> tuple[pa.Array, list[NDArray[np.int32]]]:
    """The distinct labels of some columns, each spelled once, and each column as their numbers, or -1."""
    given = [piece for column in columns for piece in column if piece is not None]
    encoded = pa.chunked_array(given, pa.string()).combine_chunks().dictionary_encode()
    cleaned = strings(list(map(spell, encoded.dictionary.to_pylist()))).dictionary_encode()
    codes = cleaned.indices.take(encoded.indices).fill_null(-1).to_numpy()
    pieces = iter(np.split(codes, np.cumsum(list(map(len, given)), dtype=np.intp)))
    return cleaned.dictionary, [
        _joined([None if piece is None else next(pieces) for piece in column], groups, -1)
        for column in columns
    ]
