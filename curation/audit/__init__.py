"""`vlfoil audit`: can a corpus be solved without its images, and are its rows true of them?"""

import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor

import msgspec
import numpy as np
import pyarrow as pa

from ...schemas.errors import OptionError
from ...scoring.intervals import Clusters, pooled, twin_positions
from ...scoring.selection import corpus_folder, sample_rows, select_split
from ...storage.answer_files import AnswerFiles, read_answers
from ...storage.corpus import open_corpus
from ..groups import group_label, row_groups
from .attacks import assign_folds, distinct_captions, outcomes, run_attacks
from .findings import Audit, Group, count_faults
from .reviewers import merge_reviewers

# An attack has found a shortcut when its whole 95% interval is further than this from 50%. The margin
# keeps chance findings rare among the dozens of figures in one audit.
MARGIN = 0.02
_TEXT = ["image", "positive", "negative", "original", "replacement"]
_LINKS = ["id", "mirror_id", "image_key"]


def audit(
    corpus: str | os.PathLike[str],
    *,
    answers: AnswerFiles = None,
    split: str = "test",
    language_model: str | None = None,
    language_model_rows: int = 500,
    on_progress: Callable[[int, int], None] = lambda done, total: None,
) -> Audit:
    """Attack each cell of a corpus from its text alone, and count its plain faults.

    A `language_model` reads a seeded sample of `language_model_rows` rows from each cell, in whole twins.
    `answers` are reviewers' CSV files, which are merged into `review`.
    """
    if language_model_rows < 2:
        raise OptionError(f"--language-model-rows is at least 2, not {language_model_rows}.")
    opened = open_corpus(corpus_folder(corpus))
    rows = select_split(opened.rows, split)
    merged = read_answers(answers, opened.rows["id"].to_pylist()) if answers else None
    likelihoods = None
    if language_model is not None:
        from .language_model import LanguageModel

        likelihoods = LanguageModel(language_model).likelihoods
    photos, folds = assign_folds(rows, twin_positions(rows))
    text, links = rows.select(_TEXT).combine_chunks(), rows.select(_LINKS)

    def attack(members: np.ndarray) -> Group:
        own = text.take(members)
        results = run_attacks(own, photos[members], folds[members])
        best = max(results.values(), key=np.mean)
        return Group(
            **msgspec.structs.asdict(count_faults(own)),
            rows=len(members),
            attacks={name: float(result.mean()) for name, result in results.items()},
            shortcut=bool(best.mean() > 0.5 + MARGIN) and _beats_chance(links.take(members), best),
        )

    members = row_groups(rows, imported=opened.manifest.origin != "build")
    groups = {}
    # Arrow and SciPy release the interpreter's lock.
    with ThreadPoolExecutor(min(4, os.cpu_count() or 1)) as pool:
        for key, group in zip(members, pool.map(attack, members.values()), strict=True):
            if likelihoods:
                _ask_language_model(
                    likelihoods, sample_rows(rows.take(members[key]), language_model_rows), group
                )
            groups[key] = group
            on_progress(len(groups), len(members))

    sections: dict[str, dict[str, Group]] = {"cells": {}, "swaps": {}, "subsets": {}}
    for (section, name), group in groups.items():
        sections[section][name] = group
    verdict, explanation = _conclude({group_label(*key): group for key, group in groups.items()})
    return Audit(
        fingerprint=opened.manifest.fingerprint,
        split=split,
        rows=len(rows),
        language_model=language_model,
        **sections,
        verdict=verdict,
        explanation=explanation,
        review=merge_reviewers(opened.rows, merged, opened.manifest) if merged else None,
    )


def _beats_chance(rows: pa.Table, results: np.ndarray) -> bool:
    return Clusters(rows).estimate(results, pooled(np.arange(len(rows)))).low > 0.5 + MARGIN


def _ask_language_model(likelihoods: Callable[[list[str]], np.ndarray], rows: pa.Table, group: Group) -> None:
    captions, positive, negative = distinct_captions(rows)
    scores = likelihoods(captions.to_pylist())
    results = outcomes(scores[positive], scores[negative])
    group.attacks["language_model"] = float(results.mean())
    # It learnt nothing from these rows, so being reliably wrong is a shortcut too.
    group.shortcut |= _beats_chance(rows, results) or _beats_chance(rows, 1 - results)


def _conclude(groups: dict[str, Group]) -> tuple[str, str]:
    solved = {name: group for name, group in groups.items() if group.shortcut}
    if solved:
        best = {
            name: max(*group.attacks.values(), 1 - group.attacks.get("language_model", 1))
            for name, group in solved.items()
        }
        worst = max(best, key=best.__getitem__)
        verdict = "shortcuts"
        explanation = (
            f"The text gives the answer away in {len(solved)} of {len(groups)} groups: up to"
            f" {best[worst]:.1%} ({worst}) with no image. A score there does not show what a model sees."
        )
    elif all(accuracy == 0.5 for group in groups.values() for accuracy in group.attacks.values()):
        verdict = "chance"
        explanation = "Every text-only attack scores exactly 50.0% in every group: these rows need the image."
    else:
        verdict = "no shortcut found"
        explanation = (
            "No attack is clearly above 50%. The rows are not all mirrored, so a stronger attack, or one"
            " with more rows to learn from, may be."
        )
    if unanswerable := [name for name, group in groups.items() if group.identical_captions]:
        explanation += (
            f" {len(unanswerable)} of {len(groups)} groups have rows with two identical"
            " captions, which no model can get right."
        )
    return verdict, explanation
