"""What reviewers' answers say of a corpus: the share of sound rows, the failures, and their agreement."""

import msgspec
import numpy as np
import pyarrow as pa

from ...schemas.answers import ANSWERS, SOUND, model_names
from ...schemas.manifest import Manifest
from ...scoring.intervals import Estimate
from ...scoring.readings import Readings
from ...storage.answer_files import Answers
from ..groups import group_label, row_groups


class Soundness(msgspec.Struct, kw_only=True):
    """Shares from 0 to 1. A row counts once, and its reviewers share it equally."""

    sound: Estimate
    failures: dict[str, float]  # by answer
    coverage: float  # the share of the rows that are of a kind that was read
    rows_read_twice: int
    agreement: float | None  # how often two reviewers of one row gave the same answer
    alpha: float | None  # Krippendorff's


class Review(msgspec.Struct, kw_only=True):
    """The figures come from blind answers on random samples alone, and are None or empty without any."""

    people: int
    models: list[str]  # the reviewers that are no people
    rows_read: int
    overall: Soundness | None
    groups: dict[str, Soundness]
    reviewers: dict[str, int]  # answers by name
    answers_set_apart: int  # from an open page, or on a sample drawn by models' mistakes
    other_rows: list[str]  # the id in each answer that is not for a row of this corpus
    remarks: list[str]


def merge_reviewers(rows: pa.Table, answers: Answers, manifest: Manifest) -> Review:
    readings = Readings(rows, answers.fair)
    groups = row_groups(rows, imported=manifest.origin != "build")
    found = {group_label(*key): _soundness(readings, members) for key, members in groups.items()}
    remarks = list(answers.remarks())
    if filtered_by(answers, manifest):
        remarks.append(
            "These answers filtered this corpus, so their failures are gone and the share of sound rows is"
            " too high. Audit the parent with them, or review this corpus with another --seed."
        )
    names, counts = np.unique([answer.reviewer for answer in answers.given], return_counts=True)
    models = model_names(names.tolist())
    return Review(
        people=len(names) - len(models),
        models=models,
        rows_read=len({answer.id for answer in answers.given}),
        overall=_soundness(readings, np.arange(len(rows))),
        groups={name: group for name, group in found.items() if group},
        reviewers=dict(zip(names.tolist(), counts.tolist(), strict=True)),
        answers_set_apart=len(answers.given) - len(answers.fair),
        other_rows=answers.other_rows,
        remarks=remarks,
    )


def filtered_by(answers: Answers, manifest: Manifest) -> bool:
    """Whether some of the answers are for rows that a filter has removed as failed."""
    record = manifest.filtered
    while record and record.get("failed", {}).keys().isdisjoint(answers.other_rows):
        record = record.get("earlier", {})
    return bool(record)


def _soundness(readings: Readings, members: np.ndarray) -> Soundness | None:
    read, weights = readings.weights(members)
    if not len(read):
        return None
    shares = dict(zip(ANSWERS, np.average(readings.shares[read], 0, weights).tolist(), strict=True))
    votes = readings.votes[read]
    votes = votes[votes.sum(1) > 1]
    agreement, alpha = _agreement(votes) if len(votes) else (None, None)
    return Soundness(
        sound=readings.estimate(read, weights),
        failures={answer: share for answer, share in shares.items() if answer != SOUND},
        coverage=round(float(weights.sum()) / len(members), 12),
        rows_read_twice=len(votes),
        agreement=agreement,
        alpha=alpha,
    )


def _agreement(votes: np.ndarray) -> tuple[float, float | None]:
    """Of rows by answers. Alpha is undefined where every answer is the same."""
    readers, totals = votes.sum(1), votes.sum(0)
    observed = float(((votes * (votes - 1)).sum(1) / (readers - 1)).sum() / readers.sum())
    expected = float((totals * (totals - 1)).sum() / (totals.sum() * (totals.sum() - 1)))
    return observed, (observed - expected) / (1 - expected) if expected < 1 else None
