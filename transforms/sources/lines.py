"""Read a byte range of a JSON Lines file. A line belongs to the range in which it starts."""

from collections.abc import Iterator
from typing import IO, Any

import msgspec

from . import faults
from .records import Records, decoder_of
from .tally import Tally

_BLOCK_BYTES = 1 << 20


def read_lines(
    stream: IO[bytes], name: str, shape: Any, start: int, stop: int | None
) -> Iterator[Records[Any]]:
    """Decode each line as `shape`. A broken line is rejected, unless it shows that the file was cut off."""
    decoder = decoder_of(shape)
    for lines in _line_blocks(stream, name, start, stop):
        origins: list[tuple[str, bytes]] = []
        records: Records[Any] = Records(name, [], [], origins.copy, Tally(len(lines)))
        for place, line in lines:
            try:
                records.items.append(decoder.decode(line))
                origins.append((place, line))
            except RecursionError:
                raise faults.too_deep(name, place) from None
            except (msgspec.DecodeError, UnicodeDecodeError) as error:
                if faults.is_cut_off(error) and not line.endswith(b"\n"):
                    raise faults.cut_off(name, place) from None
                records.tally.reject(name, place, str(error), line.strip())
        yield records


def _line_blocks(
    stream: IO[bytes], name: str, start: int, stop: int | None
) -> Iterator[list[tuple[str, bytes]]]:
    """The lines that are not blank, each with its place. Only the first range knows line numbers."""
    pending = stream.read(faults.HEAD_BYTES)
    offset = faults.start_of_text(name, pending)
    pending, number = pending[offset:], 0
    if start:
        stream.seek(start - 1)
        offset, pending = start - 1, b""
    while True:
        more = stream.read(_BLOCK_BYTES)
        *whole, pending = (pending + more).split(b"\n")
        lines = []
        for line in [line + b"\n" for line in whole] + ([] if more else [pending]):
            number += 1
            place = f"byte {offset}" if start else f"line {number}"
            if len(line) > faults.MAX_RECORD_BYTES:
                raise faults.too_large(name, place)
            if start <= offset and (stop is None or offset < stop) and not line.isspace() and line:
                faults.check_utf8(name, line, offset)
                lines.append((place, line))
            offset += len(line)
        yield lines
        if not more or (stop is not None and offset >= stop):
            return
        if len(pending) > faults.MAX_RECORD_BYTES:
            raise faults.too_large(name, f"byte {offset}")
