"""Feed a model each picture once with all of its questions, while threads decode the next pictures."""

import os
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from itertools import chain, pairwise
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa

from ..models.interface import BadScores, Picture, Scorer, ServedScorer, Unanswered
from ..models.plugin_loading import PluginFailure
from ..schemas.errors import InputError, VlfoilError
from .hiding import Cover, painted
from .questions import Questionnaire, Subject

_PICTURES_AT_ONCE = 4  # unless the model asks for more; few, so that a slow model shows progress
_MAX_DECODERS = 8

Load = Callable[[str, str], Picture]  # from a row's `image` and `image_key`


class Step(NamedTuple):
    rows: int  # dealt with, scored or not
    scores: pa.Table
    unreadable: dict[str, InputError]  # by image
    unanswered: dict[str, Unanswered]  # by row id


class _Task(NamedTuple):
    subject: Subject
    prepared: Future[list[Any]]  # for each of the subject's covers


class _View(NamedTuple):
    """One version of one picture, ready for the model."""

    subject: Subject
    cover: Cover | None
    prepared: Any

    @property
    def questions(self) -> list[Any]:
        return self.subject.questions[self.cover]


def score_rows(
    rows: pa.Table, scorer: Scorer, load: Load, questionnaire: Questionnaire
) -> Generator[Step, None, None]:
    """Score the rows, a few pictures a step. A served model must be in its session."""
    send = scorer.send if isinstance(scorer, ServedScorer) else None

    def prepare(subject: Subject) -> list[Any]:
        picture = load(subject.rows[0]["image"], subject.rows[0]["image_key"])
        # All are painted first, as a model may change the picture that it is given.
        versions = [painted(picture, cover) if cover else picture for cover in subject.questions]
        prepared = list(map(scorer.prepare, versions))
        return list(map(send, prepared, subject.questions.values())) if send else prepared

    pool = ThreadPoolExecutor(min(_MAX_DECODERS, os.cpu_count() or 1))
    tasks = (_Task(subject, pool.submit(prepare, subject)) for subject in questionnaire.subjects(rows))
    chunks = _chunks(tasks, getattr(scorer, "pictures_at_once", _PICTURES_AT_ONCE))
    try:
        for chunk, _decoding in pairwise(chain(chunks, [[]])):
            views, unreadable = _ready(chunk)
            answers = [view.prepared() for view in views] if send else _ask(scorer, views, questionnaire)
            scores, unanswered = _collect(views, answers, questionnaire)
            yield Step(sum(len(task.subject.rows) for task in chunk), scores, unreadable, unanswered)
    finally:
        pool.shutdown(cancel_futures=True)


def _chunks(tasks: Iterable[_Task], size: int) -> Iterator[list[_Task]]:
    chunk, views = [], 0
    for task in tasks:
        chunk.append(task)
        views += len(task.subject.questions)
        if views >= size:
            yield chunk
            chunk, views = [], 0
    if chunk:
        yield chunk


def _ready(chunk: list[_Task]) -> tuple[list[_View], dict[str, InputError]]:
    views, unreadable = [], {}
    for subject, prepared in chunk:
        try:
            views += [_View(subject, *own) for own in zip(subject.questions, prepared.result(), strict=True)]
        except InputError as error:
            unreadable[subject.rows[0]["image"]] = error
    return views, unreadable


def _collect(
    views: list[_View], answers: Sequence[Sequence[Any]], questionnaire: Questionnaire
) -> tuple[pa.Table, dict[str, Unanswered]]:
    found = {
        (id(view.subject), view.cover, question): answer
        for view, own in zip(views, answers, strict=True)
        for question, answer in zip(view.questions, own, strict=True)
    }
    scored, unanswered = [], {}
    for subject in (view.subject for view in views if view.cover is None):
        for row in subject.rows:
            own = {name: found[id(subject), *asked] for name, asked in questionnaire.asked(row).items()}
            if reasons := [answer for answer in own.values() if isinstance(answer, Unanswered)]:
                unanswered[row["id"]] = reasons[0]
            else:
                scored.append({"id": row["id"], **questionnaire.scores(own)})
    return pa.Table.from_pylist(scored, questionnaire.schema), unanswered


def _ask(scorer: Scorer, views: list[_View], questionnaire: Questionnaire) -> list[list[float]]:
    if not views:
        return []
    try:
        answers = scorer.score([view.prepared for view in views], [view.questions for view in views])
        if len(answers) != len(views):
            raise BadScores(f"the model answered for {len(answers)} pictures, not {len(views)}")
        for number, (view, answer) in enumerate(zip(views, answers, strict=True)):
            if answer.shape != (len(view.questions),):
                problem = f"the model gave {answer.size} scores for {len(view.questions)} captions"
                raise BadScores(problem, number)
            if len(faulty := np.flatnonzero(~np.isfinite(answer))):
                value = str(answer[faulty[0]]).replace("nan", "NaN")
                raise BadScores(f"the model's score is {value}", number, faulty[0])
    except BadScores as error:
        view = views[error.picture_index]
        question = view.questions[error.caption_index]
        row = next(
            row for row in view.subject.rows if (view.cover, question) in questionnaire.asked(row).values()
        )
        remedy = (
            "Mend that cause, or wait for it to pass, and give the same command again"
            if isinstance(error, PluginFailure)
            else "A model must give one finite number for each image and caption"
        )
        raise VlfoilError(
            f"row {row['id']} (image {row['image']}, caption {question!r}): {error.problem}. {remedy}."
        ) from error.__cause__
    return [answer.tolist() for answer in answers]
