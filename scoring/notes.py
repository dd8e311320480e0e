"""What a reader must be told beside a run's figures. Each note is a sentence or two, or None."""

import re
from pathlib import PurePath

from .metrics import Metrics
from .run import Provenance, Summary

MANY_TIES = 0.01
_REASONS = {
    "missing": "a missing or unreadable picture",
    "wrong_shape": "a picture of another shape than annotated",
    "turned": "a direction on a picture that was annotated lying on its side",
    "flipped": "a flipped picture, which has no region features",
    "refused": "a refusal",
    "unreadable": "an unreadable answer",
}


def caveats(summary: Summary) -> list[str]:
    """Why the figures may mislead."""
    return list(filter(None, (tie_note(summary), checker_note(summary.provenance))))


def skipped_note(summary: Summary) -> str | None:
    if not summary.skipped:
        return None
    counts = summary.skipped_by or {"missing": summary.skipped}
    reasons = "; ".join(f"{rows:,} for {_REASONS.get(reason, reason)}" for reason, rows in counts.items())
    return f"Skipped {summary.skipped:,} rows, twins included: {reasons}."


def missing_note(metrics: Metrics) -> str | None:
    if not metrics.missing_aspects:
        return None
    return f"Overall lacks {' and '.join(metrics.missing_aspects)}, for want of rows."


def tie_note(metrics: Metrics) -> str | None:
    if metrics.ties <= MANY_TIES * metrics.rows:
        return None
    where = "every row" if metrics.ties == metrics.rows else f"{metrics.ties:,} of {metrics.rows:,} rows"
    if metrics.tie_points:
        return f"The model preferred neither caption in {where}. Each of those earns half a point."
    return (
        f"The model gave both captions the same score in {where}. A tie counts as wrong, so guessing in the"
        f" others would score {metrics.chance:.1%}, not 50%. Check that it reads the whole caption and the"
        " picture, and that its scores don't saturate."
    )


def checker_note(provenance: Provenance) -> str | None:
    """None unless the scored model is of the family that checked the corpus's labels."""
    checker, model = provenance.corpus.get("checker"), provenance.model
    if not checker:
        return None
    theirs = _lineage(checker, provenance.corpus.get("checker_family"))
    if not theirs & _lineage(model.get("name"), model.get("family")):
        return None
    return (
        f"The corpus's labels were checked by {checker}, which is of this model's family."
        " Labels that it doubted were dropped, so the object and attribute figures flatter this model."
    )


def _lineage(name: object, family: object) -> set[str]:
    """A model's first word without its version, and its family where that is more than a way to load it."""
    last = PurePath(str(name).removeprefix("openai:")).name.lower()
    if family == "open_clip":
        return {"siglip" if "siglip" in last else "clip"}
    if family in ("chat", "served", "plugin", None):
        return set(re.findall(r"[a-z]+", last)[:1])
    return {str(family).rstrip("0123456789")}
