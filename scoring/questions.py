"""What a model is asked about each picture, and how its answers become a row's scores."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import chain, groupby
from operator import itemgetter
from typing import Any, NamedTuple

import pyarrow as pa

from ..models.interface import Pair, Question
from . import hiding
from .hiding import Cover

Row = dict[str, Any]


class Subject(NamedTuple):
    """One picture's rows, and its distinct questions: of the whole picture (None), and under each cover."""

    rows: list[Row]
    questions: dict[Cover | None, list[Question]]


@dataclass(frozen=True)
class Questionnaire:
    paraphrases: bool = False
    hide_object: bool = False
    choice: bool = False

    @property
    def schema(self) -> pa.Schema:
        names = ["positive", "negative", *["paraphrase"] * self.paraphrases]
        names += ["hidden_positive", "hidden_negative"] * self.hide_object
        return pa.schema([("id", pa.string()), *((f"{name}_score", pa.float64()) for name in names)])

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
            questions: dict[Cover | None, list[Question]] = {}
            for cover, question in dict.fromkeys(asked for row in own for asked in self.asked(row).values()):
                questions.setdefault(cover, []).append(question)
            yield Subject(own, questions)

    def asked(self, row: Row) -> dict[str, tuple[Cover | None, Question]]:
        """By the column that takes the answer."""
        cover = hiding.cover_of(row) if self.hide_object else None
        asked: dict[str, tuple[Cover | None, Question]] = {}
        for prefix, shown in {"": None, **({"hidden_": cover} if cover else {})}.items():
            asked[f"{prefix}positive_score"] = shown, self._about(row["positive"], row)
            if not self.choice:
                asked[f"{prefix}negative_score"] = shown, row["negative"]
        if self.paraphrases and row["paraphrase"] is not None:
            asked["paraphrase_score"] = None, self._about(row["paraphrase"], row)
        return asked

    def scores(self, answers: Mapping[str, float]) -> dict[str, float]:
        """Under `choice`, the false caption takes the points that the true one missed."""
        missed = {name: 1 - points for name, points in answers.items() if self.choice and "positive" in name}
        return {**answers, **{name.replace("positive", "negative"): rest for name, rest in missed.items()}}

    def _about(self, true_caption: str, row: Row) -> Question:
        return Pair(true_caption, row["negative"]) if self.choice else true_caption
