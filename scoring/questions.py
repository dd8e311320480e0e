"""What a model is asked about each picture, and how its answers become a row's scores."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import chain, groupby, takewhile
from operator import itemgetter
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa

from ..models.interface import Pair, Question
from . import hiding
from .hiding import Cover

Row = dict[str, Any]
Asked = tuple[Cover | None, Question]


class Subject(NamedTuple):
    """One picture's rows, and its distinct questions: of the whole picture (None), and under each cover."""

    rows: list[Row]
    questions: dict[Cover | None, list[Question]]
    # For each column that takes an answer and each row: the answer's place among all of those, or -1.
    places: np.ndarray

    def asker(self, cover: Cover | None, number: int) -> Row:
        """The first row that needs this one of the cover's questions."""
        earlier = takewhile(lambda other: other != cover, self.questions)
        place = number + sum(len(self.questions[other]) for other in earlier)
        return self.rows[int((self.places == place).any(axis=0).argmax())]


@dataclass(frozen=True)
class Questionnaire:
    paraphrases: bool = False
    hide_object: bool = False
    choice: bool = False

    @property
    def extra_columns(self) -> list[str]:
        """The columns that move a row's scores, though not its id."""
        return [*["paraphrase"] * self.paraphrases, *hiding.COLUMNS * self.hide_object]

    def subjects(self, rows: pa.Table) -> Iterator[Subject]:
        rows = rows.select(["id", "image", "image_key", "positive", "negative", *self.extra_columns])
        rows = rows.sort_by([("image", "ascending"), ("id", "ascending")])
        records = chain.from_iterable(batch.to_pylist() for batch in rows.to_batches(4096))
        for _, group in groupby(records, itemgetter("image")):
            own = list(group)
            columns = self._asked(own)
            questions: dict[Cover | None, list[Question]] = {}
            for cover, question in filter(
                None, dict.fromkeys(chain.from_iterable(zip(*columns, strict=True)))
            ):
                questions.setdefault(cover, []).append(question)
            in_order = ((cover, question) for cover in questions for question in questions[cover])
            places: dict[Asked | None, int] = {asked: place for place, asked in enumerate(in_order)}
            yield Subject(
                own, questions, np.array([[places.get(asked, -1) for asked in column] for column in columns])
            )

    def scores(self, ids: list[str], answers: Iterable[np.ndarray]) -> pa.Table:
        """`answers` are laid out as a subject's `places`, with NaN where nothing was asked."""
        lines, columns = iter(answers), {"id": pa.array(ids, pa.string())}
        names = ["positive", "negative", *["paraphrase"] * self.paraphrases]
        line = np.empty(0)
        for name in names + ["hidden_positive", "hidden_negative"] * self.hide_object:
            # Under `choice`, the false caption takes the points that the true one missed.
            line = 1 - line if self.choice and name.endswith("negative") else next(lines)
            columns[f"{name}_score"] = pa.array(line, pa.float64(), mask=np.isnan(line))
        return pa.table(columns)

    def _asked(self, rows: list[Row]) -> list[list[Asked | None]]:
        def about(row: Row, column: str) -> Question:
            return Pair(row[column], row["negative"]) if self.choice else row[column]

        captions = ["positive"] if self.choice else ["positive", "negative"]
        columns: list[list[Asked | None]] = [
            [None if row[column] is None else (None, about(row, column)) for row in rows]
            for column in captions + ["paraphrase"] * self.paraphrases
        ]
        if self.hide_object:
            covered = [(hiding.cover_of(row), row) for row in rows]
            columns += [
                [cover and (cover, about(row, column)) for cover, row in covered] for column in captions
            ]
        return columns
