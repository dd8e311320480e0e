"""A user's list as records: typed, or saved by pandas, a spreadsheet or a dataset's authors."""

import csv
import io
import os
import re
from collections.abc import Callable, Collection, Iterable, Iterator
from dataclasses import dataclass
from hashlib import sha256
from itertools import chain, islice
from pathlib import Path
from typing import Any, NamedTuple

import msgspec

from ..schemas.errors import InputError

_NOTES = re.compile(r"reasons?(_\w+)?|\w+_reason|why|notes?|comments?|remarks?|explanation|split")
_INDEX = re.compile(r"|index|idx|unnamed_0(_\d+)?")
_COMMENT = re.compile(r"(?:^#(?![,;\t])|\s#).*")  # a sheet may head its index with "#"
_DELIMITERS = "\t;,|"
_BLANK = f"{_DELIMITERS} \r\n"
_TITLE_LINES = 10  # that a sheet may have above its header
_QUOTED = 5  # of the entries that match nothing


class Record(NamedTuple):
    place: str
    cells: list[str]
    columns: tuple[str, ...] = ()  # in lower case, with `_` between words; empty without a header

    def cell(self, names: Iterable[str]) -> str:
        """The first of these columns that is filled."""
        named = dict(zip(self.columns, self.cells, strict=False))
        return next(filter(None, map(named.get, names)), "")

    def unlabelled(self) -> list[str]:
        """The filled cells, but for those that a header shows to be an index or a note."""
        columns = self.columns or ("entry",) * len(self.cells)
        named = zip(columns, self.cells, strict=False)
        return [cell for name, cell in named if cell and not _is_aside(name)]


@dataclass(frozen=True)
class UserList:
    """The file that `--exclude` or `--exclude-images` names, as `FILE` or `FILE#SPLIT[,SPLIT]`."""

    path: str
    text: str
    splits: tuple[str, ...] = ()

    @classmethod
    def read(
        cls,
        address: str | os.PathLike[str],
        read_bytes: Callable[[str], bytes] = lambda path: Path(path).expanduser().read_bytes(),
    ) -> "UserList":
        path, splits = os.fspath(address), ""
        if not os.path.exists(path) and (found := re.fullmatch(r"(.+)#([\w,+-]+)", path)):
            path, splits = found.groups()
        try:
            text = read_bytes(path).decode("utf-8-sig")
        except OSError as error:
            problem = f"this list can't be read ({error.strerror or error})"
            raise InputError(path, "", problem, "Give the path of a UTF-8 text, CSV or JSON file") from None
        except UnicodeDecodeError as error:
            problem = f"this list can't be read, as byte {error.start} is not UTF-8"
            raise InputError(path, "", problem, 'Save it as UTF-8 text, or as "CSV UTF-8"') from None
        return cls(path, text, tuple(sorted(filter(None, re.split("[,+]", splits.lower())))))

    @property
    def sha256(self) -> str:
        return sha256("#".join((self.text, *self.splits)).encode()).hexdigest()

    def records(self, columns: Collection[str]) -> tuple[list[Record], str]:
        """The chosen splits' records, and a remark on the others. `columns` are names that mark a header."""
        if re.match(r'\s*(\{|\[\s*["\[\]{\d])', self.text) or self.path.lower().endswith(".json"):
            records = list(self._json_records())
        elif (table := self._table_records(columns)) is not None:
            records = table
        else:
            records = list(self._line_records())
        splits = [record.cell(["split"]).lower() for record in records]
        known = sorted(set(splits) - {""})
        if unknown := [split for split in self.splits if split not in known]:
            remedy = f"Choose from {', '.join(known)}" if known else f"Leave out #{unknown[0]}"
            raise InputError(self.path, "", f"it has no split {unknown[0]!r}", remedy)
        if self.splits:
            records = [record for record, split in zip(records, splits, strict=True) if split in self.splits]
        if not self.splits and len(known) > 1:
            return records, f" All its splits were taken ({', '.join(known)}); write FILE#{known[0]} for one."
        others = [split for split in known if self.splits and split not in self.splits]
        return records, f" Its other splits ({', '.join(others)}) were not taken." if others else ""

    def _table_records(self, known: Collection[str]) -> list[Record] | None:
        """None if the text has no header."""
        is_sheet = self.path.lower().endswith((".csv", ".tsv"))
        lines = list(io.StringIO(self.text, newline=""))
        filled = (number for number, line in enumerate(lines) if _COMMENT.sub("", line).strip(_BLANK))
        for titles, start in enumerate(islice(filled, _TITLE_LINES if is_sheet else 1)):
            rows = self._rows(lines[start:], max(_DELIMITERS, key=lines[start].count))
            names = next(rows)[1]
            header = tuple(map(_column_name, names))
            first = list(islice(rows, 1))
            is_indexed = not header[0] and any(cells[0].isdecimal() for _, cells in first if cells)
            if is_indexed or _is_header(header, known, trust_one=is_sheet and not titles):
                return [
                    Record(f"line {start + number}", cells, header)
                    for number, cells in chain(first, rows)
                    if any(cells) and cells != names and not cells[0].startswith("# ")
                ]
        return None

    def _line_records(self) -> Iterator[Record]:
        for number, line in enumerate(self.text.splitlines(), 1):
            if line := _COMMENT.sub("", line).strip():
                if delimiter := next(
                    (sign for sign in _DELIMITERS if sign in re.sub('"[^"]*"', "", line)), ""
                ):
                    cells = next(self._rows([line], delimiter))[1]
                else:
                    cells = [_cell(line)]
                if any(cells):
                    yield Record(f"line {number}", cells)

    def _rows(self, lines: list[str], delimiter: str) -> Iterator[tuple[int, list[str]]]:
        reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True)
        try:
            for cells in reader:
                yield reader.line_num, list(map(_cell, cells))
        except csv.Error as error:
            raise InputError(self.path, "", f"it is not CSV ({error})", "Check its quotes") from None

    def _json_records(self) -> Iterator[Record]:
        try:
            documents = msgspec.json.Decoder(dict[str, msgspec.Raw] | list[msgspec.Raw]).decode_lines(
                self.text
            )
            items = (
                _items(documents[0]) if len(documents) == 1 else (("", _decoded(one)) for one in documents)
            )
            for number, (split, item) in enumerate(items, 1):
                yield _json_record(f"entry {number}", item, split)
        except (msgspec.DecodeError, RecursionError) as error:
            remedy = "Give a whole JSON list, or COCO's or Karpathy's file"
            raise InputError(self.path, "", f"it is not a JSON list ({error})", remedy) from None


def _items(document: dict[str, msgspec.Raw] | list[msgspec.Raw]) -> Iterator[tuple[str, Any]]:
    """A JSON file's entries, each with the name of its list. A dataset's annotations are never decoded."""
    if isinstance(document, list):
        yield from (("", msgspec.json.decode(item)) for item in document)
    elif "images" in document:
        yield from _items(msgspec.json.decode(document["images"], type=list[msgspec.Raw]))
    else:
        values = _decoded(document)
        lists = {name: items for name, items in values.items() if isinstance(items, list)}
        if any(map(_NOTES.fullmatch, lists)):  # a table's columns
            yield from (
                ("", dict(zip(lists, row, strict=True))) for row in zip(*lists.values(), strict=False)
            )
        elif lists:
            yield from ((name, item) for name, items in lists.items() for item in items)
        elif all(isinstance(cells, dict) and "".join(cells).isdecimal() for cells in values.values()):
            for index in next(iter(values.values()), ()):  # pandas writes a table column by column
                yield "", {name: cells.get(index) for name, cells in values.items()}
        else:  # a reason or a scene for each entry
            yield from (("", key) for key in values)


def _decoded(document: dict[str, msgspec.Raw] | list[msgspec.Raw]) -> Any:
    return msgspec.json.decode(msgspec.json.encode(document))


def _json_record(place: str, item: Any, split: str) -> Record:
    if isinstance(item, list):
        item = (
            dict(zip(("first", "second"), item, strict=False))
            if len(item) == 2
            else ", ".join(map(str, item))
        )
    fields = item if isinstance(item, dict) else {"entry": item}
    fields = {name: value for name, value in fields.items() if isinstance(value, str | int | float)}
    if split:
        fields.setdefault("split", split)
    return Record(place, [_cell(str(value)) for value in fields.values()], tuple(map(_column_name, fields)))


def _cell(text: str) -> str:
    text = " ".join(text.split()).strip("\"'“”‘’ ")  # noqa: RUF001
    return text[:-2] if text.endswith(".0") and text[:-2].isdecimal() else text  # pandas' ids, beside a gap


def _column_name(header: str) -> str:
    return re.sub(r"\W+", "_", header.lower()).strip("_")


def _is_header(names: tuple[str, ...], known: Collection[str], trust_one: bool) -> bool:
    """ "label" and "word" may be entries too, so one plain name heads only the first line of a sheet."""
    named = [name for name in names if name in known or _NOTES.fullmatch(name) or name == "index"]
    if trust_one:
        return bool(named) or names == ("0",)  # pandas' name for a lone column
    return len(named) > 1 or any("_" in name and name in known for name in named)


def _is_aside(column: str) -> bool:
    return bool(_INDEX.fullmatch(column) or _NOTES.fullmatch(column))


def match_message(path: str, entries: Collection[str], matched: Collection[str], effect: str = "") -> str:
    """How many of a list's entries matched, with the first few that did not."""
    message = f"{len(matched):,} of {len(entries):,} entries of {path} matched{effect}."
    if unmatched := [entry for entry in entries if entry not in matched]:
        message += f" Not matched: {quoted(unmatched)}."
    return message


def quoted(entries: Collection[str]) -> str:
    first = ", ".join(repr(entry[:80]) for entry in islice(entries, _QUOTED))
    return first + (f" and {len(entries) - _QUOTED:,} more" if len(entries) > _QUOTED else "")
