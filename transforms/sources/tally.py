"""The account of a file's records: each one read is used or rejected."""

import re
from collections import Counter
from dataclasses import dataclass, field
from typing import NamedTuple, SupportsInt

from ...schemas.errors import InputError
from ...schemas.taxonomy import SOURCES
from .faults import WRONG_FILE

_MEND_RECORDS = "Mend those records, if this is the right file"
_ONE_A_LINE = ", and keep each scene on one line"
_HOPELESS = 5000
_HAKE_LARGE = "hake/hake_large"  # any share of its images may have only ids past the published list


class Rejected(NamedTuple):
    file: str
    place: str
    reason: str
    record: str  # its beginning


@dataclass
class Tally:
    read: int = 0
    rejected: list[Rejected] = field(default_factory=list)
    notes: Counter[str] = field(default_factory=Counter)  # pieces of used records, left out or mended
    digest: int = 0  # of a folder's small files, in any order

    @property
    def used(self) -> int:
        return self.read - len(self.rejected)

    def reject(self, file: str, place: str, reason: str, record: bytes) -> None:
        self.rejected.append(Rejected(file, place, reason, record[:300].decode(errors="replace")))

    def note(self, reason: str, amount: SupportsInt = 1) -> None:
        if amount:
            self.notes[reason] += int(amount)

    def add(self, other: "Tally") -> None:
        self.read += other.read
        self.digest ^= other.digest
        self.rejected += other.rejected
        self.notes += other.notes

    def check_start(self, name: str) -> None:
        """Stop at once when thousands of records have given nothing, to spare reading a wrong file whole."""
        if self.read >= _HOPELESS and not self.used and _HAKE_LARGE not in name:
            check_rejections(name, self.read, self.read, self.rejected[0])


def check_rejections(name: str, read: int, rejected: int, example: Rejected | None) -> None:
    """Stop when over half of a file's records were rejected, or over a quarter and at least 100."""
    if _HAKE_LARGE in name:
        too_many = rejected > 0.95 * read
    else:
        too_many = rejected > read / 2 or rejected > max(read / 4, 99)
    if too_many:
        place, why = (example.place, f", as here: {example.reason}") if example else ("", "")
        problem = f"{rejected:,} of the {read:,} records read were rejected{why}"
        remedy = WRONG_FILE if name.partition("/")[0] in SOURCES else _MEND_RECORDS
        if ".jsonl" in name and re.search("JSON is malformed|truncated", why):
            remedy += _ONE_A_LINE
        raise InputError(example.file if example and "*" in name else name, place, problem, remedy)
