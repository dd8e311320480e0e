"""Score a model on a corpus."""

import logging
import os
import time
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress
from importlib import metadata
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from ..models.interface import ModelOptions, Scorer
from ..models.loading import check_model, load_model
from ..schemas.errors import OptionError
from ..schemas.rows import fingerprint
from ..storage.corpus import open_corpus
from ..storage.pictures import ImageFolders, StrPath
from .run import Provenance, Summary, join_scores
from .run_folder import RunFolder
from .score_inputs import ModelInputs, describe
from .score_loop import score_rows
from .selection import (
    HUB_PREFIX,
    corpus_folder,
    listed_keys,
    parse_shard,
    sample_rows,
    select_split,
    shard_rows,
    without,
)

_LOG = logging.getLogger("vlfoil")
_SAVE_EVERY = (1.0, 30.0)  # seconds: soon at first, then less often, so that a long run has few files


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
    if limit is not None and (not isinstance(limit, int) or limit < 1):
        raise OptionError(f"--limit is a number of rows, at least 1, not {limit!r}.")
    check_model(model, options)

    folder = corpus_folder(corpus)
    opened = open_corpus(folder)
    inputs = ModelInputs(images, folder, options.features)
    in_split = select_split(opened.rows, split)
    excluded_keys = listed_keys(opened.rows, exclude_images, on_message)
    wanted = without(in_split, "image_key", excluded_keys)
    if not len(wanted):
        raise OptionError(f"--exclude-images {exclude_images} leaves no row to score.")
    provenance = Provenance(
        model={},
        corpus={name: getattr(opened.manifest, name) for name in ("fingerprint", "origin", "options")},
        selection={
            "split": split,
            "limit": limit,
            "seed": seed if limit else None,
            "excluded_images": fingerprint(excluded_keys) if excluded_keys else None,
            "paraphrases": paraphrases,
        },
        versions=_versions(),
        corpus_path=str(corpus if str(corpus).startswith(HUB_PREFIX) else folder.absolute()),
        images=inputs.pictures.folders,
    )
    run = RunFolder(out)
    run.check(provenance)

    # Sample after skipping, so that the limit is met; otherwise only the sample's pictures are needed.
    candidates = wanted if skip_missing else _limited(wanted, limit, seed)
    faults = inputs.unusable(candidates)
    usable = without(candidates, "image", faults)
    if faults and not (skip_missing and len(usable)):
        raise inputs.refusal(faults, may_skip=not skip_missing)
    rows = _limited(usable, limit, seed)
    if paraphrases and rows["paraphrase"].null_count == len(rows):
        on_message("None of these rows has a paraphrase, so --paraphrases adds no figure.")

    scorer = load_model(model, options)
    provenance.model = dict(scorer.provenance)
    columns = ["positive", "negative", *(["paraphrase"] if paraphrases else [])]
    with run.claim(provenance, "{}-of-{}".format(*part) if part else None):
        own = shard_rows(rows, *part) if part else rows
        faults |= _score_the_rest(own, scorer, inputs, run, columns, skip_missing, on_progress, on_message)
        if part:
            return None
        scored = without(rows, "image", faults)
        if not len(scored):
            raise inputs.refusal(faults, may_skip=False)
        summary = run.finish(
            join_scores(scored, run.scores()),
            provenance,
            skipped=len(candidates) - len(usable) + len(rows) - len(scored),
            skipped_images=len(faults),
            excluded=len(in_split) - len(wanted),
        )
    if damaged := [faults[image] for image in faults if inputs.pictures.has(image)]:
        on_message(f"Skipped {len(damaged):,} unreadable: " + "; ".join(damaged[:5]))
    if summary.ties == summary.rows:
        on_message(
            "The model gave the true and the false caption the same score in every row."
            " A tie counts as wrong, so its accuracy is 0%."
            " Check that it reads the caption, and that its scores don't saturate."
        )
    return summary


def _score_the_rest(
    rows: pa.Table,
    scorer: Scorer,
    inputs: ModelInputs,
    run: RunFolder,
    columns: list[str],
    skip_missing: bool,
    on_progress: Callable[[int, int], None],
    on_message: Callable[[str], None],
) -> dict[str, str]:
    """Score the rows that the run lacks, and return the images that turned out to be unreadable."""
    earlier = run.scores()
    left = (
        rows
        if earlier is None
        else rows.filter(pc.invert(pc.is_in(rows["id"], earlier["id"].combine_chunks())))
    )
    if done := len(rows) - len(left):
        on_message(f"{done:,} of {len(rows):,} rows are already scored in {run.path}.")
    on_progress(done, len(rows))
    faults: dict[str, str] = {}
    with _saving(run) as save, closing(score_rows(left, scorer, inputs.load, columns)) as steps:
        for step in steps:
            save(step.scores)
            faults |= {image: describe(error) for image, error in step.unreadable.items()}
            if faults and not skip_missing:
                raise inputs.refusal(faults)
            done += step.rows
            on_progress(done, len(rows))
    return faults


@contextmanager
def _saving(run: RunFolder) -> Iterator[Callable[[pa.Table], None]]:
    """Yield a function that takes scores. They reach the disk every few seconds, and on any way out."""
    unsaved: list[pa.Table] = []
    started = saved = time.monotonic()

    def flush() -> None:
        if sum(map(len, unsaved)):
            run.add(pa.concat_tables(unsaved))
        unsaved.clear()

    def save(scores: pa.Table) -> None:
        nonlocal saved
        unsaved.append(scores)
        now = time.monotonic()
        if now - saved >= min(max(_SAVE_EVERY[0], (now - started) / 20), _SAVE_EVERY[1]):
            flush()
            saved = now

    try:
        yield save
    finally:
        flush()


def _limited(rows: pa.Table, limit: int | None, seed: int) -> pa.Table:
    sample = rows if limit is None else sample_rows(rows, limit, seed)
    if not len(sample):
        raise OptionError("--limit 1 can't hold a row and its twin. Give 2 or more.")
    return sample


def _versions() -> dict[str, str]:
    versions = {}
    for package in ("vlfoil", "torch", "transformers", "pillow", "open_clip_torch"):
        with suppress(metadata.PackageNotFoundError):
            versions[package] = metadata.version(package)
    return versions
