"""Read and merge reviewers' CSV files, as a page saved them or as a spreadsheet saved them again."""

import math
import os
import re
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from charset_normalizer import from_path

from ..schemas.answers import ANSWERS, MISSED_BY, PAGE, Answer
from ..schemas.errors import InputError
from .lists import UserList, quoted

AnswerFiles = str | os.PathLike[str] | Iterable[str | os.PathLike[str]] | None

_NUMBER = re.compile(r"(\d+(?:[.,]\d+)?)(e[+-]?\d+)?")
_EXCELS_ENCODINGS = ["utf_8", "utf_16", "cp1252"]


@dataclass(frozen=True)
class Answers:
    given: list[Answer]
    other_rows: list[str]  # the id in each answer that is not for one of the rows
    changed: int  # answers that the same reviewer overruled further on
    blank: int  # lines with an id and no answer

    @property
    def fair(self) -> list[Answer]:
        return [answer for answer in self.given if answer.is_fair]

    def remarks(self) -> Iterator[str]:
        if self.other_rows:
            ids = quoted(dict.fromkeys(self.other_rows))
            yield f"Answers for other rows, left out: {len(self.other_rows):,} ({ids})."
        if self.changed:
            yield f"Answers that their reviewer changed: {self.changed:,}. The last one given counts."
        if self.blank:
            yield f"Lines without an answer: {self.blank:,}."
        if apart := len(self.given) - len(self.fair):
            yield (
                f"Answers from an open page, or on a sample drawn by models' mistakes: {apart:,}."
                " They can fail a row, and enter no figure."
            )


def read_answers(files: AnswerFiles, ids: Collection[str]) -> Answers:
    """Merge the files' answers for these rows. A reviewer without a name takes the file's."""
    paths = [Path(file) for file in ([files] if isinstance(files, str | os.PathLike) else files or ())]
    known = set(ids)
    number_like = cache(lambda: [row_id for row_id in known if _NUMBER.fullmatch(row_id)])
    latest: dict[tuple[object, ...], Answer] = {}
    spellings: dict[str, str] = {}
    other_rows, changed, blank = [], 0, 0
    for path in paths:
        for place, answer in _read_file(path):
            if not answer.answer:
                blank += 1
                continue
            fitting = [answer.id] if answer.id in known else _before_rounding(answer.id, number_like())
            if len(fitting) > 1:
                problem = f"a spreadsheet has rounded the id to {answer.id}, which fits several rows"
                raise InputError(str(path), place, problem, f"Write {' or '.join(sorted(fitting))}")
            if not fitting:
                other_rows.append(answer.id)
                continue
            reviewer = spellings.setdefault(answer.reviewer.casefold(), answer.reviewer)
            answer = answer._replace(id=fitting[0], reviewer=reviewer)
            key = answer._replace(answer="")
            changed += latest.get(key, answer) != answer
            latest[key] = answer
    if not latest:
        problem = "no answer is for one of these rows" if other_rows else "there are no answers"
        examples = f" ({len(other_rows):,} are for others, such as {other_rows[0]})" if other_rows else ""
        remedy = "Give the file that the review page of this corpus saved"
        raise InputError(", ".join(map(str, paths)), "", problem + examples, remedy)
    return Answers(sorted(latest.values()), other_rows, changed, blank)


def _read_file(path: Path) -> Iterator[tuple[str, Answer]]:
    if not path.is_file():
        raise InputError(str(path), "", "there is no such file", "Give the CSV file that a review page saved")
    text = from_path(path, cp_isolation=_EXCELS_ENCODINGS, threshold=1).best()
    records, _ = UserList(str(path), str(text)).records({"id", "reviewer", "answer"})
    for record in records:
        if not {"id", "answer"} <= set(record.columns):
            remedy = "Give a CSV file whose header is id,reviewer,answer"
            raise InputError(str(path), "", "no header names the columns id and answer", remedy)
        row_id, reviewer, answer, *marks = (
            record.cell([name]) for name in ("id", "reviewer", "answer", PAGE, MISSED_BY)
        )
        if answer and answer.lower() not in ANSWERS:
            remedy = f"Write {', '.join(ANSWERS)}, or nothing"
            raise InputError(str(path), record.place, f"{answer!r} is no answer", remedy)
        if answer and not row_id:
            raise InputError(str(path), record.place, "this answer has no id", "Give its row's, or remove it")
        if row_id:
            yield record.place, Answer(row_id.lower(), reviewer or str(path), answer.lower(), *marks)


def _before_rounding(written: str, ids: list[str]) -> list[str]:
    """The ids that a spreadsheet could have read as a number, and saved as `written`."""
    if not (number := _NUMBER.fullmatch(written)):
        return []
    value = float(written.replace(",", "."))
    digits = min(15, len(re.sub(r"\D", "", number[1]).lstrip("0")))
    close = (row_id for row_id in ids if math.isclose(float(row_id), value, rel_tol=10.0 ** (1 - digits)))
    return list(close) if 0 < value < math.inf else []
