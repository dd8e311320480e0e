"""`vlfoil filter`: a corpus without the rows that reviewers failed or that lists exclude."""

from collections import Counter
from collections.abc import Callable
from pathlib import Path
from typing import Any

import msgspec
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ...schemas.answers import ANSWERS, BETWEEN_RUNS, SOUND
from ...schemas.errors import OptionError
from ...schemas.manifest import Manifest
from ...scoring.intervals import twin_positions
from ...scoring.readings import Readings
from ...scoring.selection import corpus_folder, listed_keys
from ...storage.answer_files import AnswerFiles, Answers, read_answers
from ...storage.corpus import open_corpus, write_corpus
from ...storage.pictures import Pictures, StrPath
from ..audit.reviewers import filtered_by, merge_reviewers
from ..exchange import hub
from .exclusions import excluded_rows

REASONS = {
    "failed_review": "failed by reviewers",
    "excluded": "listed in --exclude",
    "excluded_images": "on a photo in --exclude-images",
    "unconfirmed": "not confirmed by a reviewer",
    "twin": "twins of those",
}


def filter_corpus(
    corpus: StrPath,
    *,
    out: StrPath,
    answers: AnswerFiles = None,
    exclude: StrPath | None = None,
    exclude_images: StrPath | None = None,
    only_confirmed: bool = False,
    on_message: Callable[[str], None] = lambda message: None,
    on_progress: Callable[[int, int], None] = lambda done, total: None,
) -> Manifest:
    """Write the rows that stay, in whole twins, and record in the manifest's `filtered` what left and why.

    A row is confirmed when over half of its reviewers picked the true caption alone, and failed otherwise.
    With `only_confirmed`, rows that nobody read leave too.
    """
    if only_confirmed and not answers:
        raise OptionError("--only-confirmed needs --answers.")
    if not (answers or exclude or exclude_images):
        raise OptionError("Say which rows leave: give --answers, --exclude or --exclude-images.")
    folder = corpus_folder(corpus)
    if Path(out).resolve() == folder.resolve():
        raise OptionError("--out is the corpus itself, whose rows would be lost. Give another folder.")
    parent = open_corpus(folder)
    rows, before = parent.rows, parent.manifest

    leaving: dict[str, np.ndarray] = {}
    record: dict[str, Any] = {"failed": {}, "favours": before.filtered.get("favours", []), "review": None}
    if answers:
        merged = read_answers(answers, rows["id"].to_pylist())
        for remark in merged.remarks():
            on_message(remark)
        readings = Readings(rows, merged.given)
        leaving["failed_review"] = readings.is_read & (readings.sound <= 0.5)
        leaving["unconfirmed"] = ~readings.is_read & only_confirmed
        record = _review_record(rows, before, merged, readings.votes, leaving["failed_review"])
    if exclude:
        leaving["excluded"] = excluded_rows(rows, exclude, on_message)
    if exclude_images:
        keys = pa.array(list(listed_keys(rows, exclude_images, on_message)), pa.string())
        leaving["excluded_images"] = pc.is_in(rows["image_key"], keys).to_numpy()
    leaving["twin"] = np.logical_or.reduce(list(leaving.values()))[twin_positions(rows)]

    gone, removed = np.zeros(len(rows), bool), {}
    for reason in REASONS:
        if reason in leaving and (count := int((leaving[reason] & ~gone).sum())):
            removed[reason] = count
            gone |= leaving[reason]
    if gone.all():
        counts = ", ".join(f"{count:,} {REASONS[reason]}" for reason, count in removed.items())
        raise OptionError(f"No row would stay ({counts}), so nothing was written.")

    kept = rows.filter(~gone)
    origin = {"parent": before.fingerprint, "parent_rows": len(rows), "removed": removed}
    manifest = _recounted(before, kept)
    manifest.filtered = origin | record | {"earlier": before.filtered}
    if before.images:
        return hub.write(Path(out), kept, manifest, Pictures(None, folder), on_progress)
    return write_corpus(out, kept, manifest)


def _review_record(
    rows: pa.Table, parent: Manifest, answers: Answers, votes: np.ndarray, failed: np.ndarray
) -> dict[str, Any]:
    """People's names are left out, as a corpus gets published."""
    review = msgspec.to_builtins(merge_reviewers(rows, answers, parent))
    if filtered_by(answers, parent):  # the figures would be near 100%, and `earlier` has the true ones
        review |= {"overall": None, "groups": {}}
    failures = [answer for answer in ANSWERS if answer != SOUND]
    commonest = votes[failed][:, [list(ANSWERS).index(answer) for answer in failures]].argmax(1)
    runs = {name for answer in answers.given for name in answer.missed_by.split(BETWEEN_RUNS) if name}
    return {
        "failed": {
            row_id: failures[number]
            for row_id, number in zip(rows["id"].filter(failed).to_pylist(), commonest, strict=True)
        },
        "favours": sorted(runs.union(parent.filtered.get("favours", ()))),
        "review": {key: review[key] for key in ("people", "models", "rows_read", "overall", "groups")},
    }


def _recounted(parent: Manifest, kept: pa.Table) -> Manifest:
    """The parent's manifest, with those counts of rows brought up to date that writing does not count."""
    objects = kept.select(["source", "scene_match"]).filter(pc.equal(kept["aspect"], "object"))
    bound = np.float32(parent.options.get("min_scene_match", 0))

    def by_source(mask: pa.ChunkedArray, counted_before: dict[str, int]) -> dict[str, int]:
        counts = Counter(objects["source"].filter(mask).to_pylist())
        return {source: counts[source] for source in counted_before if counts[source]}

    return msgspec.structs.replace(
        parent,
        below_scene_bound=by_source(pc.less(objects["scene_match"], bound), parent.below_scene_bound),
        scenes_unknown=by_source(objects["scene_match"].is_null(), parent.scenes_unknown),
    )
