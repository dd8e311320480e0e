"""Turn one range of an annotation file into tables of facts."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import IO, Any, NamedTuple

import pyarrow as pa

from . import hake, scenes, swig, vaw, vg
from .archives import read_members
from .context import Context
from .lines import read_lines
from .plan import FileRange, InputFile
from .records import Records, collector_paused, decode_records
from .splitter import ARRAY, OBJECT, read_chunks
from .table import FactTable
from .tally import Tally

BATCH_ROWS = 250_000


class FactBatch(NamedTuple):
    facts: pa.Table
    tally: Tally  # of this batch's records alone


class _Reader(NamedTuple):
    brackets: bytes | None  # None for JSON Lines
    shape: type
    read: Callable[[Records[Any], Context, FactTable], None]


_READERS = {
    "vg/objects.json": _Reader(ARRAY, vg.Objects, vg.read_objects),
    "vg/attributes.json": _Reader(ARRAY, vg.Attributes, vg.read_attributes),
    "vg/relationships.json": _Reader(ARRAY, vg.Relations, vg.read_relations),
    "vaw": _Reader(ARRAY, vaw.Instance, vaw.read_instances),
    "swig": _Reader(OBJECT, swig.Situation, swig.read_situations),
    "hake": _Reader(OBJECT, hake.Image, hake.read_images),
}
_SCENES = _Reader(None, scenes.Scene, scenes.read_scenes)


def read_range(stream: IO[bytes], piece: FileRange, context: Context) -> Iterator[FactBatch]:
    """Read a range from its file's raw, seekable stream, which stands at the file's start."""
    file = piece.file
    reader = _reader_of(file)

    def decode(opened: IO[bytes], name: str) -> Iterator[Records[Any]]:
        if reader.brackets is None:
            return read_lines(opened, name, reader.shape, piece.start, piece.stop)
        to_records = partial(decode_records, name, reader.shape, reader.brackets)
        return read_chunks(opened, name, reader.brackets, to_records, piece.start, piece.stop)

    chunks = read_members(stream, file.name, file.role, decode, file.skip)
    while True:
        facts, tally = FactTable(file.source), Tally()
        with collector_paused():
            for records in chunks:
                if records.items:
                    reader.read(records, context, facts)
                tally.add(records.tally)
                tally.check_start(file.name)
                records.items.clear()  # so that the next chunk reuses memory that is still in the cache
                if facts.rows >= BATCH_ROWS:
                    break
        yield FactBatch(facts.finish(tally), tally)
        if facts.rows < BATCH_ROWS:
            return


def _reader_of(file: InputFile) -> _Reader:
    return _READERS.get(f"{file.source}/{file.role}") or _READERS.get(file.source, _SCENES)
