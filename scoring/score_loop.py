"""Feed a model each picture once with all of its questions, while threads decode the next pictures."""

import os
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from itertools import accumulate, chain, pairwise, repeat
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
            answers = [view.prepared() for view in views] if send else _ask(scorer, views)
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
    flat = list(chain.from_iterable(answers))
    starts = accumulate(map(len, answers), initial=0)
    subjects = [
        (view.subject, start) for view, start in zip(views, starts, strict=False) if view.cover is None
    ]
    if not subjects:
        return questionnaire.scores([], repeat(np.empty(0))), {}
    ids = [row["id"] for subject, _ in subjects for row in subject.rows]
    places = np.hstack(
        [np.where(subject.places < 0, -1, subject.places + start) for subject, start in subjects]
    )
    unanswered: dict[str, Unanswered] = {}
    for place in [place for place, answer in enumerate(flat) if isinstance(answer, Unanswered)]:
        unanswered |= {ids[row]: flat[place] for row in np.flatnonzero((places == place).any(axis=0))}
        flat[place] = np.nan
    scores = questionnaire.scores(ids, np.array([*flat, np.nan])[places])
    return scores.filter([row not in unanswered for row in ids]) if unanswered else scores, unanswered


def _ask(scorer: Scorer, views: list[_View]) -> list[list[float]]:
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
        row = view.subject.asker(view.cover, error.caption_index)
        remedy = (
            "Mend that cause, or wait for it to pass, and give the same command again"
            if isinstance(error, PluginFailure)
            else "A model must give one finite number for each image and caption"
        )
        raise VlfoilError(
            f"row {row['id']} (image {row['image']}, caption {question!r}): {error.problem}. {remedy}."
        ) from error.__cause__
    return [answer.tolist() for answer in answers]
