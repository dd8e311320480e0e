"""A small file that is read whole, before the large ones."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import IO, Any, TypeVar

import msgspec

from ...schemas.errors import InputError
from . import faults
from .records import decoder_of
from .tally import Tally

T = TypeVar("T")
_MAX_BYTES = 64 << 20


@dataclass
class SideFile:
    stream: IO[bytes]
    name: str
    source: str  # "" if it is for every source
    tally: Tally

    def whole(self) -> tuple[bytes, int]:
        """Its text, and where that starts."""
        text = self.stream.read(_MAX_BYTES + 1)
        start = faults.start_of_text(self.name, text[: faults.HEAD_BYTES])
        if len(text) > _MAX_BYTES:
            problem = f"the file is larger than {_MAX_BYTES >> 20} MB"
            raise InputError(self.name, "", problem, faults.WRONG_FILE)
        faults.check_utf8(self.name, text)
        return text[start:], start

    def document(self, shape: Any, remedy: str = faults.WRONG_FILE) -> Any:
        text, start = self.whole()
        self.tally.read += 1
        try:
            return decoder_of(shape).decode(text)
        except msgspec.ValidationError as error:
            raise InputError(self.name, "", f"the content is not as expected ({error})", remedy) from None
        except (msgspec.DecodeError, UnicodeDecodeError, RecursionError) as error:
            raise faults.unreadable_json(self.name, text, start, error) from None

    def lines(self, parse: Callable[[str], T | None]) -> list[T]:
        entries = []
        for number, line in enumerate(self.whole()[0].splitlines(), 1):
            if text := line.decode(errors="replace").strip():
                self.tally.read += 1
                if (entry := parse(text)) is None:
                    self.tally.reject(
                        self.name, f"line {number}", "the line is not in this file's form", line
                    )
                else:
                    entries.append(entry)
        return entries
