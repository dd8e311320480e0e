"""Read a byte range of a large JSON array or object, a few records at a time.

Neighbouring ranges meet at `_boundary`, which both work out from the same bytes. The first range starts
at the true start, and each must decode as whole records right up to its boundary, which proves that the next
starts between two records. So broken JSON is always an error, and no record is skipped or read twice.
"""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import IO, NamedTuple, TypeVar

import msgspec

from ...schemas.errors import InputError
from . import faults
from .brackets import STRING_END, record_ends, shallowest_ends

T = TypeVar("T")
ARRAY, OBJECT = b"[]", b"{}"
_COMMA = re.compile(rb"[ \t\r\n]*,(?![ \t\r\n]*[]}])")
_FILE_END = re.compile(rb"[ \t\r\n]*(?:[]}]|,?[ \t\r\n]*\Z)")


class Chunk(NamedTuple):
    """Some neighbouring records, as a JSON document of their own."""

    text: bytes
    offset: int  # of the text's first byte in the file


@dataclass(frozen=True)
class Sizes:
    chunk: int = 1 << 19
    record: int = faults.MAX_RECORD_BYTES


SIZES = Sizes()


def read_chunks(
    stream: IO[bytes],
    name: str,
    brackets: bytes,
    decode: Callable[[Chunk], T],
    start: int = 0,
    stop: int | None = None,
    sizes: Sizes = SIZES,
) -> Iterator[T]:
    """Decode the records of a range. A whole file (`stop` is None) is read without seeking.

    `decode` must raise `msgspec.DecodeError` on broken JSON, and may be called again on a part of that chunk.
    """
    head = stream.read(faults.HEAD_BYTES)
    opening = after_opening(name, head, brackets)
    begin: int | None = opening
    end, pending = None, head[opening:]
    if start or stop is not None:
        begin = _boundary(stream, max(start, opening), sizes) if start else opening
        end = None if stop is None else _boundary(stream, max(stop, opening), sizes)
        if begin == end:
            return
        if begin is None or (end is not None and end < begin):
            raise InputError(name, f"after byte {start}", "the JSON is broken", faults.MEND)
        stream.seek(begin)
        pending = b""
    assert begin is not None
    cutter = Cutter(name, brackets, opening, begin, pending)
    while True:
        wanted = min(max(sizes.chunk, len(cutter.pending)), sizes.record + 1 - len(cutter.pending))
        if end is not None:
            wanted = min(wanted, end - cutter.offset - len(cutter.pending))
        more = stream.read(wanted) if wanted > 0 else b""
        cutter.pending += more
        if cutter.offset + len(cutter.pending) == end:
            yield cutter.take(len(cutter.pending), decode)
            return
        if wanted > 0 and not more:
            yield cutter.take(len(cutter.pending), decode, ends_file=True)
            return
        yield from cutter.take_whole_records(decode, sizes)


def after_opening(name: str, head: bytes, brackets: bytes) -> int:
    text = head[faults.start_of_text(name, head) :].lstrip()
    if text[:1] != brackets[:1]:
        problem = f"the file does not start as a JSON {'array' if brackets == ARRAY else 'object'}"
        raise InputError(name, f"byte {len(head) - len(text)}", problem, faults.WRONG_FILE)
    return len(head) - len(text) + 1


def _boundary(stream: IO[bytes], offset: int, sizes: Sizes) -> int | None:
    """The end of a record soon after `offset`, or None when the file ends first."""
    while True:
        stream.seek(offset)
        block = stream.read(1 << 16)
        if found := STRING_END.search(block):
            break
        if len(block) < 2:
            return None
        offset += len(block) - 1
    offset += found.end()
    stream.seek(offset)
    # No record is longer than this, so one ends here, and nothing but the file's own end is less deep.
    window = stream.read(sizes.record + 1)
    if window.rstrip()[-1:] in b"]}" and not stream.read(sizes.record).strip():
        window = window.rstrip()[:-1]
    ends = shallowest_ends(window)
    return None if ends is None else offset + ends[0]


@dataclass
class Cutter:
    """Bytes that were read and not yet decoded. They start between two records."""

    name: str
    brackets: bytes
    opening: int  # where the file's first record starts
    offset: int
    pending: bytes

    def take_whole_records(self, decode: Callable[[Chunk], T], sizes: Sizes) -> Iterator[T]:
        # A look at the last few bytes nearly always finds a record's end, and decoding proves it.
        anchor = STRING_END.search(self.pending, max(0, len(self.pending) - sizes.chunk // 32))
        if anchor and (guess := shallowest_ends(self.pending[anchor.end() :].rstrip()[:-1])):
            try:
                decoded = self.take(anchor.end() + guess[1], decode)
            except InputError:
                pass
            else:
                yield decoded
                return
        if ends := record_ends(self.pending):
            yield self.take(ends[-1], decode)
        elif len(self.pending) > sizes.record:
            self.refuse_pending(sizes.record)

    def take(self, length: int, decode: Callable[[Chunk], T], ends_file: bool = False) -> T:
        chunk = self._chunk(length, b"" if ends_file else self.brackets[1:])
        faults.check_utf8(self.name, chunk.text, chunk.offset)
        try:
            decoded = decode(chunk)
        except (msgspec.DecodeError, UnicodeDecodeError, RecursionError) as error:
            raise faults.unreadable_json(self.name, chunk.text, chunk.offset, error) from None
        self.skip(length)
        return decoded

    def skip(self, length: int) -> None:
        self.offset += length
        self.pending = self.pending[length:]

    def _chunk(self, length: int, closing: bytes) -> Chunk:
        skipped = 0
        if self.offset > self.opening:
            if comma := _COMMA.match(self.pending, 0, length):
                skipped = comma.end()
            elif not _FILE_END.match(self.pending, 0, length):
                problem = "the JSON is broken (expected a comma and then a record)"
                raise InputError(self.name, f"byte {self.offset}", problem, faults.MEND)
        text = b"".join((self.brackets[:1], memoryview(self.pending)[skipped:length], closing))
        return Chunk(text, self.offset + skipped - 1)

    def refuse_pending(self, limit: int) -> None:
        """No record ends within the limit: it is too large or cut off, or a fault hides its end."""
        chunk = self._chunk(len(self.pending), b"")
        try:
            msgspec.json.decode(chunk.text, type=msgspec.Raw)
        except (msgspec.DecodeError, RecursionError) as error:
            if not faults.is_cut_off(error):
                raise faults.unreadable_json(self.name, chunk.text, chunk.offset, error) from None
        if len(self.pending) <= limit:
            raise faults.cut_off(self.name, f"byte {self.offset + len(self.pending)}")
        raise faults.too_large(self.name, f"byte {self.offset}")
