"""Decode a chunk into typed records, and set aside those that do not fit."""

import gc
import typing
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache
from itertools import compress
from typing import Any, Generic, TypeVar

import msgspec
import numpy as np
from numpy.typing import ArrayLike

from .splitter import ARRAY, Chunk
from .tally import Tally

T = TypeVar("T")
Origins = Sequence[tuple[str, bytes]]  # each record's place and text


class _Key:
    """A key of a JSON object. No two are equal, so a repeated one hides no record."""

    def __init__(self, text: str) -> None:
        self.text = text


@cache
def decoder_of(shape: Any) -> msgspec.json.Decoder[Any]:
    """Not strict, so that "12" is a number."""
    return msgspec.json.Decoder(shape, strict=False, dec_hook=lambda _, text: _Key(text))


@contextmanager
def collector_paused() -> Iterator[None]:
    """Records hold no cycles, and searching them for some costs a quarter of the reading time."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


@dataclass
class Records(Generic[T]):
    file: str
    items: list[T]
    keys: list[str]  # where the file is an object
    find_origins: Callable[[], Origins]  # slow, so called only for a rejection
    tally: Tally

    def keep(self, usable: ArrayLike, reason: str) -> None:
        """Reject the records that are not marked usable."""
        marks = np.asarray(usable, bool)
        if marks.all():
            return
        origins = self.find_origins()
        for place, text in compress(origins, ~marks):
            self.tally.reject(self.file, place, reason, text)
        self.items, self.keys = list(compress(self.items, marks)), list(compress(self.keys, marks))
        self.find_origins = list(compress(origins, marks)).copy


def decode_records(file: str, shape: Any, brackets: bytes, chunk: Chunk) -> Records[Any]:
    """Decode the chunk in one call if all of its records fit `shape`, else one by one."""

    def find_origins() -> Origins:
        return [(place, text) for _, place, text in _entries(chunk, brackets)]

    try:
        if brackets == ARRAY:
            items = decoder_of(list[shape]).decode(chunk.text)
            return Records(file, items, [], find_origins, Tally(len(items)))
        keyed = decoder_of(dict[_Key, shape]).decode(chunk.text)
        keys = [key.text for key in keyed]
        return Records(file, list(keyed.values()), keys, find_origins, Tally(len(keyed)))
    except msgspec.ValidationError:
        decoder_of(msgspec.Raw).decode(chunk.text)  # the JSON may be broken further on
    origins: list[tuple[str, bytes]] = []
    records: Records[Any] = Records(file, [], [], origins.copy, Tally())
    for key, place, text in _entries(chunk, brackets):
        records.tally.read += 1
        try:
            records.items.append(_decode_leniently(text, shape, records.tally))
        except msgspec.ValidationError as error:
            records.tally.reject(file, place, str(error), text)
        else:
            records.keys.append(key)
            origins.append((place, text))
    return records


def _entries(chunk: Chunk, brackets: bytes) -> Iterator[tuple[str, str, bytes]]:
    """Each record's key, place and text."""
    if brackets == ARRAY:
        at = 1
        for text in map(bytes, decoder_of(list[msgspec.Raw]).decode(chunk.text)):
            at = chunk.text.index(text, at)
            yield "", f"byte {chunk.offset + at}", text
            at += len(text)
    else:
        for key, raw in decoder_of(dict[_Key, msgspec.Raw]).decode(chunk.text).items():
            yield key.text, f"key {key.text}", bytes(raw)


def _decode_leniently(text: bytes, shape: Any, tally: Tally) -> Any:
    try:
        return decoder_of(shape).decode(text)
    except msgspec.ValidationError as error:
        try:
            record, lost = _salvage(msgspec.json.decode(text), shape)
        except msgspec.ValidationError:
            raise error from None
    tally.note("malformed_value", lost)
    return record


@cache
def _fields(shape: type[msgspec.Struct]) -> tuple[msgspec.structs.FieldInfo, ...]:
    return msgspec.structs.fields(shape)


def _salvage(value: Any, shape: Any) -> tuple[Any, int]:
    """Convert a value without the list items and optional fields that do not fit, and count those."""
    try:
        return msgspec.convert(value, shape, strict=False), 0
    except msgspec.ValidationError as error:
        misfit = error
    pieces: list[tuple[Any, Any, Any]]
    if isinstance(value, list) and typing.get_origin(shape) is list:
        pieces = [(index, item, typing.get_args(shape)[0]) for index, item in enumerate(value)]
    elif isinstance(value, dict) and isinstance(shape, msgspec.StructMeta):
        pieces = [(f.name, value[f.name], f.type) for f in _fields(shape) if f.name in value]
    else:
        raise misfit
    kept, lost = {}, 0
    for name, piece, piece_shape in pieces:
        try:
            kept[name], lost_within = _salvage(piece, piece_shape)
            lost += lost_within
        except msgspec.ValidationError:
            lost += 1
    if not kept:
        raise misfit
    return msgspec.convert(kept if isinstance(value, dict) else list(kept.values()), shape), lost
