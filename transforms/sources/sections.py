"""Stream the arrays of one large JSON object, such as COCO's `images` and `annotations`."""

import re
from collections.abc import Callable, Iterator
from typing import IO, TypeVar

import msgspec

from ...schemas.errors import InputError
from . import faults
from .splitter import ARRAY, OBJECT, SIZES, Chunk, Cutter, Sizes, after_opening

T = TypeVar("T")
_KEY = re.compile(rb'\s*"((?:[^"\\]|\\.)*)"\s*:\s*(?=\S)')
_ARRAY_END, _SEPARATOR = re.compile(rb"\s*]"), re.compile(rb"\s*([,}])")
_RECORDS = re.compile(rb"\[\s*[{\]]")
_TRAILING = re.compile(r"trailing characters \(byte (\d+)\)")


def read_sections(
    stream: IO[bytes], name: str, decode: Callable[[str, Chunk], T], sizes: Sizes = SIZES
) -> Iterator[tuple[str, T]]:
    """Decode, a chunk at a time, each value that is an array of objects. Other values are passed over."""
    head = stream.read(faults.HEAD_BYTES)
    opening = after_opening(name, head, OBJECT)
    text = Cutter(name, ARRAY, opening, opening, head[opening:])

    def fill(least: int) -> bool:
        more = stream.read(max(least - len(text.pending), 0))
        text.pending += more
        return bool(more)

    def expect(pattern: re.Pattern[bytes], what: str) -> bytes:
        fill(faults.HEAD_BYTES)
        if not (found := pattern.match(text.pending)):
            if len(text.pending) < 40 and not text.pending.rstrip().endswith(b"}"):
                raise faults.cut_off(name, f"byte {text.offset + len(text.pending)}")
            raise InputError(
                name, f"byte {text.offset}", f"the JSON is broken (expected {what})", faults.MEND
            )
        text.skip(found.end())
        return found[1]

    def records(key: str) -> Iterator[tuple[str, T]]:
        text.skip(1)
        text.opening = text.offset
        fill(sizes.chunk)
        while not (end := _ARRAY_END.match(text.pending)):
            before = text.offset
            yield from (
                (key, one) for one in text.take_whole_records(lambda chunk: decode(key, chunk), sizes)
            )
            stuck = text.offset == before
            if not fill(min(2 * len(text.pending) + 1, sizes.record + 1) if stuck else sizes.chunk) and stuck:
                text.refuse_pending(sizes.record)
        text.skip(end.end())

    while True:
        key = expect(_KEY, "a key").decode(errors="replace")
        fill(sizes.chunk)
        if _RECORDS.match(text.pending):
            yield from records(key)
        else:
            fill(sizes.record)
            text.skip(_length_of_value(text))
        if expect(_SEPARATOR, "a comma") == b"}":
            break
    fill(faults.HEAD_BYTES)
    if text.pending.strip() or stream.read(sizes.record).strip():
        raise InputError(name, f"byte {text.offset}", "more follows the end of the JSON", faults.MEND)


def _length_of_value(text: Cutter) -> int:
    try:
        msgspec.json.decode(text.pending, type=msgspec.Raw)
    except (msgspec.DecodeError, RecursionError) as error:
        if found := _TRAILING.search(str(error)):
            return int(found[1]) - 1
        raise faults.unreadable_json(text.name, text.pending, text.offset, error) from None
    return len(text.pending)
