"""What can be wrong with a whole file, and how to say so."""

import codecs
import re
from collections.abc import Iterator
from contextlib import contextmanager

from ...schemas.errors import InputError

MAX_RECORD_BYTES = 8 << 20
HEAD_BYTES = 4096
MEND = "Mend the file, or export or copy it again"
_PULL = "Run `git lfs pull` where it came from"
WRONG_FILE = "It is probably another file under this name; put the right one in its place"
_SAVE_AS_UTF8 = "Save the file as UTF-8"
_SIGNATURES = (
    (rb"\s*\Z", "the file is empty", MEND),
    (rb"version https://git-lfs", "the file is a Git LFS pointer, not the data", _PULL),
    (rb"(?i)\s*<[!?a-z]", "the file is a web page, not the data", MEND),
    (rb"PK\x03\x04", "the file is a zip archive", "Unpack it, or add .zip to its name"),
    (rb"\x1f\x8b", "the file is compressed with gzip", "Unpack it, or add .gz to its name"),
    (rb"\0{8}", "the file holds only zero bytes here", MEND),
    (rb"(?s)\xff\xfe|\xfe\xff|.?\0", "the text is UTF-16 or UTF-32, not UTF-8", _SAVE_AS_UTF8),
)


@contextmanager
def reading(name: str) -> Iterator[None]:
    """Say which input could not be opened or read."""
    try:
        yield
    except OSError as error:
        problem = f"it can't be read ({error.strerror or error})"
        raise InputError(
            str(error.filename or name), "", problem, "Check that it is there, and that you may read it"
        ) from None


def of_published_file(error: InputError) -> InputError:
    """The same finding, with the remedy that only a published file has."""
    path, place, problem, remedy = error.args
    mend = {MEND: "Mend the file", _PULL: _PULL}.get(remedy)
    return (
        InputError(path, place, problem, f"{mend}, or delete it and fetch it again with `vlfoil download`")
        if mend
        else error
    )


def start_of_text(name: str, head: bytes) -> int:
    """Refuse a file whose first bytes show that it is no annotation file; else skip its byte order mark."""
    text = head.removeprefix(codecs.BOM_UTF8)
    for signature, problem, remedy in _SIGNATURES:
        if re.match(signature, text):
            raise InputError(name, "byte 0", problem, remedy)
    return len(head) - len(text)


def check_utf8(name: str, text: bytes, offset: int = 0) -> None:
    """Refuse other encodings; `text` starts at `offset` in its file, and may stop within a character."""
    if not text.isascii():
        try:
            codecs.utf_8_decode(text, "strict", False)
        except UnicodeDecodeError as error:
            place = f"byte {offset + error.start}"
            raise InputError(name, place, "the text is not UTF-8", _SAVE_AS_UTF8) from None


def cut_off(name: str, place: str) -> InputError:
    return InputError(name, place, "the file is truncated: it stops before its JSON ends", MEND)


def too_large(name: str, place: str) -> InputError:
    problem = f"a record is larger than the limit of {MAX_RECORD_BYTES >> 20} MB"
    return InputError(name, place, problem, WRONG_FILE)


def too_deep(name: str, place: str) -> InputError:
    return InputError(name, place, "a record is nested deeper than the limit of 500 levels", WRONG_FILE)


def is_cut_off(error: Exception) -> bool:
    return "truncated" in str(error)


def unreadable_json(name: str, text: bytes, offset: int, error: Exception) -> InputError:
    """Explain why decoding failed; `text` starts at `offset` in its file."""
    check_utf8(name, text, offset)
    if isinstance(error, RecursionError):
        return too_deep(name, f"after byte {offset}")
    if is_cut_off(error):
        return cut_off(name, f"byte {offset + len(text)}")
    found = re.fullmatch(r"JSON is malformed: (.*) \(byte (\d+)\)", str(error))
    problem, place = (found[1], int(found[2])) if found else (str(error), 0)
    near = text[place : place + 20].decode(errors="replace")
    return InputError(name, f"byte {offset + place}", f"the JSON is broken at {near!r} ({problem})", MEND)
