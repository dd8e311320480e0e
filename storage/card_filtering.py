"""What the card says of `vlfoil filter`: the parent, what left and why, and what its readers found."""

from typing import Any

from ..schemas.answers import describe_reviewers
from .markdown import markdown_text

_REASONS = {
    "failed_review": "A reader did not pick the true caption alone",
    "unconfirmed": "No reader confirmed the row",
    "excluded": "Listed by word, pair or id",
    "excluded_images": "On a listed photo",
    "twin": "The twin of a row that left",
}


def filtering(filtered: dict[str, Any]) -> list[str]:
    """The Markdown lines for `manifest.filtered`, from the latest step back."""
    if not filtered:
        return []
    lines = ["## Filtering"]
    if favoured := filtered.get("favours"):
        names = ", ".join(map(markdown_text, favoured))
        lines += ["", f"Rows were chosen for reading by models' mistakes, so this corpus favours: {names}."]
    subject = "This corpus"
    while filtered:
        parent = markdown_text(filtered["parent"])
        lines += ["", f"{subject} is a part of `{parent}`, which has {filtered['parent_rows']:,} rows."]
        if removed := filtered.get("removed"):
            lines += ["", "| Why rows left | Rows |", "|---|--:|"]
            lines += [f"| {_REASONS.get(why) or markdown_text(why)} | {n:,} |" for why, n in removed.items()]
        if review := filtered.get("review"):
            lines += _review(review)
        subject, filtered = "That corpus", filtered.get("earlier", {})
    return lines


def _review(review: dict[str, Any]) -> list[str]:
    people, models = review.get("people", 0), review.get("models", [])
    readers = describe_reviewers(people, map(markdown_text, models))
    sentence = f"{review['rows_read']:,} of its rows were read by {readers}."
    if models:
        sentence += f" The reading is {'partly ' if people else ''}model-labelled."
    if not (overall := review.get("overall")):
        return ["", sentence]
    lines = ["", sentence, "These figures are from a blind random sample, before any row left.", ""]
    lines += ["| Rows | Read | Sound | 95% interval | Readers agree |", "|---|--:|--:|--:|--:|"]
    for name, figures in {"all": overall, **review.get("groups", {})}.items():
        sound, agreement = figures["sound"], figures.get("agreement")
        cells = [markdown_text(name), f"{sound['rows']:,}", f"{sound['accuracy']:.1%}"]
        cells += [
            f"{sound['low']:.1%} to {sound['high']:.1%}",
            "" if agreement is None else f"{agreement:.1%}",
        ]
        lines += [f"| {' | '.join(cells)} |"]
    return lines
