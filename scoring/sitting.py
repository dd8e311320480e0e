"""One pass of a model over the rows that still need scores."""

import time
from collections.abc import Callable
from contextlib import closing, nullcontext
from dataclasses import dataclass, field
from pathlib import Path

import pyarrow as pa

from ..models.interface import Scorer, ServedScorer
from .questions import Questionnaire
from .rechecks import Recheck
from .score_inputs import describe
from .score_loop import Load, Step, score_rows
from .skips import Skips

_REPEAT_AFTER = 10  # seconds: soon enough to stop a long run for it
_NOT_REPEATABLE = (
    "The plug-in is not repeatable: it gave different scores for the same input, so its figures hold noise."
    " Switch off dropout and sampling (in PyTorch, call eval())."
)


@dataclass
class Outcome:
    """All that a sitting found, beside the scores."""

    unreadable: dict[str, str] = field(default_factory=dict)  # faults by image
    unanswered: dict[str, str] = field(default_factory=dict)  # reasons by row id
    usage: dict[str, int] = field(default_factory=dict)
    repeatable: bool = True


@dataclass(frozen=True)
class Sitting:
    scorer: Scorer
    load: Load
    questionnaire: Questionnaire
    skips: Skips
    say: Callable[[str], None]

    @property
    def recheck(self) -> Recheck:
        return Recheck(self.scorer, self.load, self.questionnaire)

    def score(self, rows: pa.Table, on_step: Callable[[Step], None], replies: Path | None = None) -> Outcome:
        """`on_step` takes the scores as they come. A server's replies are kept in the folder `replies`."""
        served = self.scorer if isinstance(self.scorer, ServedScorer) else None
        if served and len(rows):
            asked = sum(
                len(own)
                for subject in self.questionnaire.subjects(rows)
                for own in subject.questions.values()
            )
            self.say(f"At most {served.count_requests(asked):,} requests will be sent, retries aside.")
        outcome, started = Outcome(), time.monotonic()
        unchecked: pa.Table | None = None
        must_repeat = self.scorer.provenance["family"] == "plugin"
        with (
            served.session(replies) if served else nullcontext(),
            closing(score_rows(rows, self.scorer, self.load, self.questionnaire)) as steps,
        ):
            for step in steps:
                on_step(step)
                outcome.unanswered |= step.unanswered
                outcome.unreadable |= {image: describe(error) for image, error in step.unreadable.items()}
                if outcome.unreadable and not self.skips.skip_missing:
                    self.skips.copy().without_missing(rows, outcome.unreadable)  # which refuses
                if must_repeat and len(step.scores):
                    unchecked, must_repeat = step.scores, False
                if unchecked is not None and time.monotonic() - started > _REPEAT_AFTER:
                    outcome.repeatable, unchecked = self._repeats(rows, unchecked), None
        if unchecked is not None:
            outcome.repeatable = self._repeats(rows, unchecked)
        outcome.usage = served.usage()._asdict() if served else {}
        return outcome

    def _repeats(self, rows: pa.Table, first_scores: pa.Table) -> bool:
        if not (repeats := self.recheck.repeats(rows, first_scores)):
            self.say(_NOT_REPEATABLE)
        return repeats
