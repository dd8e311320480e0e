"""Score a model that is in memory, such as one in training."""

import logging
import os
from collections.abc import Callable
from typing import Any

import pyarrow as pa

from ..models.in_training import lent
from ..models.interface import ModelOptions
from ..schemas.errors import OptionError
from ..storage.pictures import ImageFolders, StrPath
from .kept_workloads import kept_workload
from .notes import caveats
from .run import Summary, summarise
from .sitting import Sitting
from .workload import Selection

_LOG = logging.getLogger("vlfoil")


def evaluate(
    corpus: StrPath,
    model: object,
    images: ImageFolders = None,
    processor: Any = None,
    limit: int | None = None,
    *,
    split: str = "test",
    seed: int = 0,
    skip_missing: bool = False,
    exclude_images: StrPath | None = None,
    paraphrases: bool = False,
    hide_object: bool = False,
    resize: str = "model",
    ask: str | None = None,
    prompt: str | None = None,
    cache_bytes: int = 1 << 30,
    on_message: Callable[[str], None] = _LOG.warning,
) -> Summary:
    """Score a Hugging Face model, an open_clip model or a plug-in, as it is. `.flat()` suits a logger.

    `processor` is a Hugging Face model's, or open_clip's `(preprocess, tokenizer)`. Nothing is written, and
    the model and the random state are left as they were. Later calls reuse the rows, and up to
    `cache_bytes` of decoded pictures.
    """
    if isinstance(model, str | os.PathLike):
        raise OptionError("evaluate takes a model that is in memory. vlfoil.score loads one by its name.")
    options = ModelOptions(resize=resize, ask=ask, prompt=prompt)
    selection = Selection(split, limit, seed, skip_missing, exclude_images, paraphrases, hide_object)
    with lent(model, processor, options) as scorer:
        if (ask or prompt) and scorer.provenance["family"] != "chat":
            raise OptionError("ask and prompt are for chat models.")
        kept = kept_workload(corpus, images, selection, cache_bytes, on_message)
        work, provenance = kept.work, kept.work.provenance(scorer.provenance)
        scores: list[pa.Table] = []
        sitting = Sitting(scorer, kept.load, work.questionnaire(provenance), work.skips, on_message)
        outcome = sitting.score(work.rows, lambda step: scores.append(step.scores))
    rows, facts = work.conclude(scores, outcome, on_message)
    summary = summarise(rows.sort_by("id"), provenance, **facts)
    for note in caveats(summary):
        on_message(note)
    return summary
