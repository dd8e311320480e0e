"""The `--exclude` list: words, pairs of words and row ids."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

from ..schemas.errors import InputError
from ..schemas.taxonomy import CONVERSES
from .lists import Record, UserList, match_message

_ROW_ID = re.compile(r"[0-9a-f]{20}(-\d+)?")  # an import numbers its rows' repeats
_BETWEEN_WORDS = re.compile(r"<?[-=]>|[/,;|→↔]")
_IDS = ("id", "ids", "row_id", "row_ids", "row")
_WORDS = (
    *("entry", "word", "words", "pair", "pairs", "exclude", "term", "noun", "attribute", "predicate"),
    *("label", "class", "category", "object", "name"),
)
_FIRSTS = ("original", "first", "word1", "word_1", "word_a", "a", "from")
_SECONDS = ("replacement", "second", "word2", "word_2", "word_b", "b", "to", "foil", "other")


class ExclusionMatch(NamedTuple):
    counts: dict[str, int]  # for `manifest.excluded`
    message: str


@dataclass(frozen=True)
class ExclusionList:
    """A pair counts in both orders, and a spatial word as its converse too."""

    path: str
    words: frozenset[str]
    pairs: frozenset[tuple[str, str]]
    ids: frozenset[str]
    _spellings: dict[str, set[str]]  # of each entry, in the file's order
    _remark: str

    @classmethod
    def parse(cls, file: UserList) -> "ExclusionList":
        records, remark = file.records({*_IDS, *_WORDS, *_FIRSTS, *_SECONDS})
        words, pairs, ids = set(), set(), set()
        spellings: dict[str, set[str]] = {}
        for record in records:
            match _parts(record):
                case []:
                    pass
                case [first, *_] as parts if _ROW_ID.fullmatch(first):
                    listed = list(filter(_ROW_ID.fullmatch, parts))  # the rest is a note
                    ids.update(listed)
                    spellings |= {row_id: {row_id} for row_id in listed}
                case [word]:
                    spellings[word] = {word, CONVERSES.get(word, word)}
                    words |= spellings[word]
                case [first, second]:
                    both = {(first, second), (CONVERSES.get(first, first), CONVERSES.get(second, second))}
                    both |= {pair[::-1] for pair in both}
                    if (first, second) not in pairs:
                        spellings[f"{first}/{second}"] = set(map("/".join, both))
                    pairs |= both
                case parts:
                    remedy = (
                        "Write one word, one pair such as red/green, or one row id on each line,"
                        " or head the columns word,reason or original,replacement,reason"
                    )
                    problem = f"{', '.join(parts)!r} has more than two parts"
                    raise InputError(file.path, record.place, problem, remedy)
        return cls(file.path, frozenset(words), frozenset(pairs), frozenset(ids), spellings, remark)

    def match(self, found: Iterable[str]) -> ExclusionMatch:
        """`found` has the `words` and `ids` that matched, and the `pairs` as `first/second`."""
        found = set(found)
        matched = {entry for entry, spellings in self._spellings.items() if spellings & found}
        message = match_message(self.path, self._spellings, matched)
        if any("/" in entry for entry in self._spellings.keys() - matched):
            message += " Two words on a line are a pair, unless a header such as word,reason says otherwise."
        counts = {"entries": len(self._spellings), "matched": len(matched)}
        return ExclusionMatch(counts, message + self._remark)


def _parts(record: Record) -> list[str]:
    """A record's words or ids, without its index and notes."""
    row_id, word, second = record.cell(_IDS), record.cell((*_FIRSTS, *_WORDS)), record.cell(_SECONDS)
    if _ROW_ID.fullmatch(row_id.lower()):
        cells = [row_id]
    elif word:
        cells = [word, second]
    else:
        cells = record.unlabelled()
        cells = [cell for cell in cells if not cell.isdecimal()] or cells  # an index, or a count
    parts = [[part.strip("\"' ") for part in _BETWEEN_WORDS.split(cell.lower())] for cell in cells]
    if parts and len(parts[0]) == 2:  # a whole pair, so what follows is a note
        parts = parts[:1]
    return [part for cell in parts for part in cell if part]
