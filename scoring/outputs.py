"""Write pages and tables without harm to a user's own files."""

from collections.abc import Iterable
from pathlib import Path

from ..schemas.errors import InputError
from ..schemas.folders import LocalFolder

# A page, Markdown or LaTeX file has the first mark near its start, and a CSV file the second in its header.
MARK = "Written by vlfoil"
CSV_MARK = "corpus_fingerprint,rows_fingerprint"
_START = 8192


def foreign_file(path: Path) -> InputError:
    problem = "vlfoil did not write this, or it has been edited since, and it is in the way"
    return InputError(str(path), "", problem, "Move it, or choose another --out")


def is_own(path: Path) -> bool:
    if not path.is_file():
        return False
    with path.open("rb") as stream:
        start = stream.read(_START)
    return not start or MARK.encode() in start or CSV_MARK.encode() in start


def check_free(paths: Iterable[Path]) -> None:
    """Stop, before any work is done, if writing these would overwrite what vlfoil did not write."""
    for path in paths:
        if path.is_dir():
            raise InputError(str(path), "", "this is a folder", "Give --out a file name, such as page.html")
        if path.parent.is_file():
            raise foreign_file(path.parent)
        if path.exists() and not is_own(path):
            raise foreign_file(path)


def write_text(path: Path, text: str, encoding: str = "utf-8") -> None:
    LocalFolder(path.parent).write(path.name, text.encode(encoding))
