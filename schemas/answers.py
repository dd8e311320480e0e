"""Reviewers' answers: a CSV file with the columns `id`, `reviewer` and `answer`."""

from collections.abc import Iterable
from typing import NamedTuple

SOUND = "positive"
# Each answer, and what it says of its row.
ANSWERS = {
    SOUND: "sound",
    "negative": "reversed",
    "both": "both true",
    "neither": "neither true",
    "unclear": "unclear",
}
MODEL = "model:"  # before the name of a reviewer that is no person
# Further columns, on answers that must stay out of the error rate.
PAGE, MISSED_BY = "page", "missed_by"
BETWEEN_RUNS = " | "


class Answer(NamedTuple):
    id: str
    reviewer: str
    answer: str
    page: str = ""  # `open`, if the reviewer was shown the true caption
    missed_by: str = ""  # the runs whose mistakes chose the sample

    @property
    def is_fair(self) -> bool:
        """Given blind, on a random sample."""
        return not (self.page or self.missed_by)


def model_names(reviewers: Iterable[str]) -> list[str]:
    return sorted({name[len(MODEL) :].strip() for name in reviewers if name.lower().startswith(MODEL)})


def describe_reviewers(people: int, models: Iterable[str]) -> str:
    counted = [f"{people:,} people" if people > 1 else "one person"] if people else []
    return " and ".join([*counted, *(f"the model {name}" for name in models)])
