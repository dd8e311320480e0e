"""Write pages and tables without harm to a user's own files."""

import re
from collections.abc import Iterable
from pathlib import Path

from ..schemas.errors import InputError
from .folders import LocalFolder

# A page, Markdown or LaTeX file opens with the first mark, and a CSV file's header ends with the second.
# A mark further down proves nothing: a user may have pasted our table into a file of their own.
MARK = "Written by vlfoil"
CSV_MARK = "corpus_fingerprint,rows_fingerprint"
_OWN_START = re.compile(rf'(<!doctype html>\n)?(<!--|%) {MARK}|([^"\n]|"[^"]*")*,{CSV_MARK}\r\n|\Z'.encode())


def foreign_file(path: Path) -> InputError:
    problem = "vlfoil did not write this, or it has been edited since, and it is in the way"
    return InputError(str(path), "", problem, "Move it, or choose another --out")


def is_own(path: Path) -> bool:
    if not path.is_file():
        return False
    with path.open("rb") as stream:
        return bool(_OWN_START.match(stream.read(1 << 16)))


def check_free(paths: Iterable[Path]) -> None:
    """Stop, before any work is done, if writing these would overwrite what vlfoil did not write."""
    for path in paths:
        if path.is_dir():
            raise InputError(str(path), "", "this is a folder", "Give --out a file name, such as page.html")
        if path.parent.is_file():
            raise foreign_file(path.parent)
        if path.exists() and not is_own(path):
            raise foreign_file(path)


def write_text(path: Path, text: str) -> None:
    LocalFolder(path.parent).write(path.name, text.encode())
