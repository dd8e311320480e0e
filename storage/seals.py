"""The line by which a page, table or heatmap shows that vlfoil wrote it, and that nobody has edited it."""

import re
import zlib
from collections.abc import Iterable
from hashlib import sha256
from typing import NamedTuple

# A page, Markdown or LaTeX file opens with the first mark, and a PNG has it as its `Software`.
# A CSV file's header ends with the second.
MARK = "Written by vlfoil"
CSV_MARK = "corpus_fingerprint,rows_fingerprint"
_PNG = b"\x89PNG"
# A mark further down proves nothing: a user may have pasted our table into a file of their own.
_START = rb"(?s:(?:<!doctype html>\n)?(?:<!--|%) |\x89PNG.{,200}?tEXtSoftware\0)"
_MARKED = re.compile(_START + MARK.encode())
_SEAL = MARK + " {}, which replaces this file unless it has been edited [{}]"
_SEALED = re.compile(_START + rf"({MARK} (\w+), which [^[]*\[([0-9a-f ]+)\])".encode())
_MARKED_CSV = re.compile(rf'([^"\n]|"[^"]*")*,{CSV_MARK}\r\n'.encode())


class Seal(NamedTuple):
    command: str
    intact: bool
    companions: list[str]  # the digests of the files beside it that have no room for a seal


def digest(data: bytes) -> str:
    return sha256(data).hexdigest()[:12]


def takes_seal(data: bytes) -> bool:
    return bool(_MARKED.match(data))


def is_marked(data: bytes) -> bool:
    return takes_seal(data) or bool(_MARKED_CSV.match(data, endpos=1 << 16))


def sealed(data: bytes, command: str, companions: Iterable[bytes] = ()) -> bytes:
    """Turn a file's mark into a seal."""
    seal = _SEAL.format(command, " ".join(dict.fromkeys(map(digest, (data, *companions)))))
    return _reworded(data, MARK.encode(), seal.encode()) if takes_seal(data) else data


def read_seal(data: bytes) -> Seal | None:
    if not (found := _SEALED.match(data)):
        return None
    own, *companions = found[3].decode().split(" ")
    return Seal(found[2].decode(), digest(_reworded(data, found[1], MARK.encode())) == own, companions)


def _reworded(data: bytes, old: bytes, new: bytes) -> bytes:
    if data.startswith(_PNG):
        old, new = _software_chunk(old), _software_chunk(new)
    return data.replace(old, new, 1)


def _software_chunk(text: bytes) -> bytes:
    chunk = b"tEXtSoftware\0" + text
    return (len(chunk) - 4).to_bytes(4) + chunk + zlib.crc32(chunk).to_bytes(4)
