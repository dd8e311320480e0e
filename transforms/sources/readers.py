"""Readers for the usual shapes of a JSON file, made from a function that takes decoded records."""

from collections.abc import Callable, Iterable, Iterator
from functools import partial
from typing import Any

from .context import Context
from .records import Records, decode_records
from .source import Opened, Reader
from .splitter import ARRAY, OBJECT, read_chunks
from .table import FactTable
from .tally import Tally

AddFacts = Callable[[Records[Any], Context, FactTable], None]


def reader(decode: Callable[[Opened], Iterable[Records[Any]]], add: AddFacts) -> Reader:
    def read(file: Opened, facts: FactTable) -> Iterator[Tally]:
        for records in decode(file):
            if records.items:
                add(records, file.context, facts)
            records.items.clear()  # so that the next chunk reuses memory that is still in the cache
            yield records.tally

    return Reader(read)


def _bracketed(brackets: bytes, shape: type, add: AddFacts) -> Reader:
    def decode(file: Opened) -> Iterable[Records[Any]]:
        to_records = partial(decode_records, file.name, shape, brackets)
        return read_chunks(file.stream, file.name, brackets, to_records, file.piece.start, file.piece.stop)

    return reader(decode, add)


json_array = partial(_bracketed, ARRAY)
json_object = partial(_bracketed, OBJECT)
