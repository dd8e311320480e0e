"""Keep what each reply came to as it arrives, so that no request is paid for twice."""

import secrets
from contextlib import suppress
from pathlib import Path
from threading import Lock

import msgspec

from ..interface import Unanswered, Usage


class _Entry(msgspec.Struct, array_like=True):
    """None of the server's own words: they could hold the key."""

    request: str  # a hash
    margin: float | Unanswered
    usage: Usage


class Journal:
    """Each process appends to a file of its own. Without a folder, nothing is written."""

    def __init__(self, folder: Path | None = None) -> None:
        self.usage = Usage()
        self.margins: dict[str, float | Unanswered] = {}
        self._lock = Lock()
        self._path = folder / f"{secrets.token_hex(8)}.jsonl" if folder else None
        decoder = msgspec.json.Decoder(_Entry)
        for path in sorted(folder.glob("*.jsonl")) if folder else ():
            for line in path.read_bytes().splitlines():
                with suppress(msgspec.DecodeError, UnicodeDecodeError):  # a kill may cut the last line
                    self._note(decoder.decode(line))

    def add(self, request: str, margin: float | Unanswered, usage: Usage) -> None:
        entry = _Entry(request, margin, usage)
        with self._lock:
            self._note(entry)
            if self._path:
                self._path.parent.mkdir(parents=True, exist_ok=True)
                with self._path.open("ab") as file:
                    file.write(msgspec.json.encode(entry) + b"\n")

    def _note(self, entry: _Entry) -> None:
        self.margins[entry.request] = entry.margin
        self.usage = Usage(*map(sum, zip(self.usage, entry.usage, strict=True)))
