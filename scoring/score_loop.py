"""Feed a model each picture once with all of its captions, while threads decode the next pictures."""

import os
from collections.abc import Callable, Generator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from itertools import chain, groupby, islice, pairwise
from operator import itemgetter
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa

from ..models.interface import BadScores, Picture, Scorer
from ..schemas.errors import InputError, VlfoilError

_PICTURES_AT_ONCE = 4  # unless the model asks for more; few, so that a slow model shows progress
_MAX_DECODERS = 8

Row = dict[str, Any]


class Step(NamedTuple):
    rows: int  # dealt with, scored or not
    scores: pa.Table
    unreadable: dict[str, InputError]  # by image


class _Task(NamedTuple):
    rows: list[Row]  # of one picture
    captions: list[str]
    prepared: Future[Any]


def score_rows(
    rows: pa.Table, scorer: Scorer, load: Callable[[str, str], Picture], columns: Sequence[str]
) -> Generator[Step, None, None]:
    """Score the captions in these columns. `load` takes a row's `image` and `image_key`."""
    rows = rows.select(["id", "image", "image_key", *columns]).sort_by(
        [("image", "ascending"), ("id", "ascending")]
    )
    records = chain.from_iterable(batch.to_pylist() for batch in rows.to_batches(4096))
    pool = ThreadPoolExecutor(min(_MAX_DECODERS, os.cpu_count() or 1))

    def start(rows: list[Row]) -> _Task:
        captions = dict.fromkeys(row[column] for row in rows for column in columns if row[column] is not None)
        prepared = pool.submit(lambda: scorer.prepare(load(rows[0]["image"], rows[0]["image_key"])))
        return _Task(rows, list(captions), prepared)

    tasks = (start(list(group)) for _, group in groupby(records, itemgetter("image")))
    size = getattr(scorer, "pictures_at_once", _PICTURES_AT_ONCE)
    chunks = iter(lambda: list(islice(tasks, size)), [])
    try:
        for chunk, _decoding in pairwise(chain(chunks, [[]])):
            yield _score_chunk(chunk, scorer, columns)
    finally:
        pool.shutdown(cancel_futures=True)


def _score_chunk(chunk: list[_Task], scorer: Scorer, columns: Sequence[str]) -> Step:
    ready, unreadable = [], {}
    for task in chunk:
        try:
            task.prepared.result()
            ready.append(task)
        except InputError as error:
            unreadable[task.rows[0]["image"]] = error
    scores: dict[str, list[Any]] = {"id": [], **{f"{column}_score": [] for column in columns}}
    for task, answer in zip(ready, _ask(scorer, ready, columns), strict=True):
        by_caption = dict(zip(task.captions, answer.tolist(), strict=True))
        scores["id"] += [row["id"] for row in task.rows]
        for column in columns:
            scores[f"{column}_score"] += [by_caption.get(row[column]) for row in task.rows]
    schema = pa.schema([(name, pa.string() if name == "id" else pa.float64()) for name in scores])
    return Step(sum(len(task.rows) for task in chunk), pa.table(scores, schema), unreadable)


def _ask(scorer: Scorer, tasks: list[_Task], columns: Sequence[str]) -> list[np.ndarray]:
    if not tasks:
        return []
    try:
        answers = scorer.score([task.prepared.result() for task in tasks], [task.captions for task in tasks])
        if len(answers) != len(tasks):
            raise BadScores(f"the model answered for {len(answers)} pictures, not {len(tasks)}")
        for number, (task, answer) in enumerate(zip(tasks, answers, strict=True)):
            if answer.shape != (len(task.captions),):
                raise BadScores(
                    f"the model gave {answer.size} scores for {len(task.captions)} captions", number
                )
            if len(faulty := np.flatnonzero(~np.isfinite(answer))):
                value = str(answer[faulty[0]]).replace("nan", "NaN")
                raise BadScores(f"the model's score is {value}", number, faulty[0])
    except BadScores as error:
        task = tasks[error.picture_index]
        caption = task.captions[error.caption_index]
        row = next(row for row in task.rows if any(row[column] == caption for column in columns))
        raise VlfoilError(
            f"row {row['id']} (image {row['image']}, caption {caption!r}): {error.problem}."
            " A model must give one finite number for each image and caption."
        ) from None
    return answers
