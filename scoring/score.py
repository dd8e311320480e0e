"""Score a model on a corpus."""

import logging
import os
from collections.abc import Callable
from dataclasses import replace
from typing import Any

from ..models.interface import ModelOptions
from ..models.loading import check_model, load_model
from ..models.plugin_weights import keeping_identity
from ..storage.pictures import ImageFolders, StrPath
from .notes import caveats
from .run import Summary
from .run_folder import RunFolder
from .score_loop import Step
from .selection import parse_shard, shard_rows
from .sitting import Sitting
from .stored_scores import StoredScores
from .workload import Selection, Workload

_LOG = logging.getLogger("vlfoil")
_REPLIES = "replies"


def score(
    corpus: StrPath,
    model: object,
    images: ImageFolders = None,
    *,
    out: StrPath,
    split: str = "test",
    limit: int | None = None,
    seed: int = 0,
    skip_missing: bool = False,
    exclude_images: StrPath | None = None,
    paraphrases: bool = False,
    hide_object: bool = False,
    shard: str | tuple[int, int] | None = None,
    on_progress: Callable[[int, int], None] = lambda done, total: None,
    on_message: Callable[[str], None] = _LOG.warning,
    **model_options: Any,
) -> Summary | None:
    """Score `model` (a name, a path or a plug-in object), or resume the run in `out`.

    `model_options` are the fields of `ModelOptions`, such as `precision` and `checkpoint`.
    Returns the summary, or None for a `shard`, which leaves the summary to a call without one.
    """
    model = os.fspath(model) if isinstance(model, os.PathLike) else model
    options = ModelOptions.from_keywords(model_options)
    part = parse_shard(shard)
    selection = Selection(split, limit, seed, skip_missing, exclude_images, paraphrases, hide_object)
    check_model(model, options)
    run = RunFolder(out)
    work = Workload(corpus, images, options.features, selection, on_message, run.check)

    held = run.held_model()
    if options.ask is None and options.base_url and held.get("family") == "served":
        options = replace(options, ask=held["ask"])  # so that the server is not probed, and paid, again
    scorer = load_model(model, options)
    provenance = work.provenance(scorer.provenance)
    sitting = Sitting(scorer, work.inputs.load, work.questionnaire(provenance), work.skips, on_message)
    with run.claim(provenance, "{}-of-{}".format(*part) if part else None), keeping_identity(model):
        own = shard_rows(work.rows, *part) if part else work.rows
        stored = StoredScores(run, own, work.inputs, sitting)
        left = stored.lacking(own)
        done = len(own) - len(left)
        on_progress(done, len(own))

        def on_step(step: Step) -> None:
            nonlocal done
            stored.add(step.scores)
            done += step.rows
            on_progress(done, len(own))

        try:
            outcome = sitting.score(left, on_step, run.path / _REPLIES)
        finally:
            stored.flush()
        if part:
            return None
        rows, facts = work.conclude(stored.tables, outcome, on_message)
        summary = run.finish(rows, provenance, **facts)
    for note in caveats(summary):
        on_message(note)
    return summary
