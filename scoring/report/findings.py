"""The report's opening: what a model can't tell apart, in plain words, where enough rows show it."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import pyarrow.compute as pc

from ...schemas.taxonomy import SIZES
from ..intervals import FULL_CELL, Estimate, pooled
from ..metrics import Hidden, Tally, group_rows
from .objects import BY_LOCATION, BY_SIZE, held_equal
from .runs import Model
from .table import CHANCE, show

_SHOWN, _STRENGTHS_SHOWN = 5, 2
_FEWEST_PHOTOS = 10
# An interval that ends below the first shows a model near chance, and below the second a failure.
# One that starts above the third shows a strength.
_BLIND, _WEAK, _STRONG = 0.65, 0.8, 0.75
# Each completes "can't tell ...".
_SUBSETS = {
    "left-right": "left from right",
    "binding": "which thing has which attribute, when the photo holds both",
    "parts": "what a body part is doing",
}
_SWAPS = {
    ("attribute", None): "which of two things has which attribute (swaps)",
    ("relation", "spatial"): "which of two things is where (swaps)",
    ("relation", None): "who does what to whom (swaps)",
}
_CELLS = {
    "object/size/small": "small objects",
    "object/size/medium": "medium-sized objects",
    "object/size/large": "large objects",
    "object/location/margin": "objects at the picture's edge",
    "attribute/color": "colours",
    "attribute/material": "materials",
    "attribute/size": "sizes",
    "attribute/state": "states",
    "attribute/action": "poses and activities",
    "relation/spatial": "spatial relations",
    "relation/action": "actions on things",
}


class Finding(NamedTuple):
    claim: str
    evidence: str


class Opening(NamedTuple):
    failures: list[Finding]  # the best supported first
    remarks: list[str]

    @property
    def sentences(self) -> list[str]:
        return [*(f"{claim}: {evidence}." for claim, evidence in self.failures), *self.remarks]


class _Skill(NamedTuple):
    words: str
    estimate: Estimate
    chance: float  # with this many ties


def opening(model: Model) -> Opening:
    skills = list(_skills(model))
    weak = sorted((skill for skill in skills if skill.estimate.high < _WEAK), key=lambda s: s.estimate.high)
    failures = [*map(_failure, weak[:_SHOWN]), *_drops(model)]
    remarks = []
    if not failures:
        reason = f"no group of {FULL_CELL} rows or more is clearly under {_WEAK:.0%}"
        if not skills:
            reason = f"no group has {FULL_CELL} rows on {_FEWEST_PHOTOS} photos"
        remarks.append(f"No failure is well supported: {reason}.")
    strong = sorted((s for s in skills if s.estimate.low > _STRONG), key=lambda s: -s.estimate.low)
    if strong:
        listed = (f"{skill.words} ({skill.estimate.accuracy:.0%})" for skill in strong[:_STRENGTHS_SHOWN])
        remarks.append(f"It is surest at telling {' and '.join(listed)}.")
    remarks += _painted_out(model.metrics.hidden)
    if skills and (few := [cell for cell, found in model.metrics.cells.items() if found.rows < FULL_CELL]):
        remarks.append(f"Too few rows to judge: {', '.join(few)}.")
    return Opening(failures, remarks)


def _skills(model: Model) -> Iterator[_Skill]:
    """Narrow groups first. A cell is judged without a failure that would explain its score."""
    tally = model.tally
    explained = np.zeros(len(tally.rows), bool)

    def measured(words: str, members: np.ndarray) -> _Skill | None:
        if len(members) < FULL_CELL:
            return None
        if pc.count_distinct(tally.rows["image_key"].take(members)).as_py() < _FEWEST_PHOTOS:
            return None
        chance = np.where(tally.tied[members], tally.points[members], 0.5).mean()
        return _Skill(words, tally.clusters.estimate(tally.points, pooled(members)), float(chance))

    for words, members in _subsets_and_swaps(tally):
        if skill := measured(words, members):
            explained[members] |= skill.estimate.high < _WEAK
            yield skill
    for (first, second), members in model.words.commonest.items():
        # Of so many pairs some look weak by luck, so only those near chance count.
        skill = measured(f"“{first}” from “{second}”", members) if explained[members].mean() < 0.5 else None
        if skill and skill.estimate.high < _BLIND:
            explained[members] = True
            yield skill
    for cell, members in tally.cells.items():
        other = explained[members].mean() > 0.25
        rest = members[~explained[members]] if other else members
        if cell in _CELLS and (skill := measured(f"{'other ' if other else ''}{_CELLS[cell]} apart", rest)):
            yield skill


def _subsets_and_swaps(tally: Tally) -> Iterator[tuple[str, np.ndarray]]:
    groups: dict[str, list[np.ndarray]] = {}
    for key, members in group_rows(tally.rows, "subset", "edit", "aspect", "kind").items():
        subset, edit, aspect, kind = key
        if edit == "swap" and kind:
            words = _SWAPS.get((aspect, kind)) or _SWAPS.get((aspect, None))
        elif subset and not tally.cells:
            words = f"the captions of {subset} apart"
        else:
            words = _SUBSETS.get(subset)
        if words:
            groups.setdefault(words, []).append(members)
    return ((words, np.concatenate(parts)) for words, parts in groups.items())


def _failure(skill: _Skill) -> Finding:
    found, evidence = skill.estimate, _figure(skill.estimate)
    near_chance = found.low <= skill.chance
    if skill.chance < 0.25:
        evidence += ", as it mostly scores both captions alike"
    elif found.high < skill.chance:
        evidence += ", which is worse than guessing"
    elif near_chance:
        evidence += ", not clearly better than guessing"
    verb = "Can't tell" if near_chance and found.high < _BLIND else "Often fails to tell"
    return Finding(f"{verb} {skill.words}", evidence)


def _drops(model: Model) -> Iterator[Finding]:
    claims = {
        BY_SIZE: "Does worse on a small object than on a large one",
        BY_LOCATION: "Does worse on an object at the edge than on one at the center",
    }
    for cells, claim in claims.items():
        if min(len(model.tally.cells.get(cell, ())) for cell in cells) < FULL_CELL:
            continue
        if (
            (drop := held_equal(model.tally, model.words.nouns, *cells))
            and drop.low > 0
            and drop.rows >= FULL_CELL
        ):
            points = f"{100 * drop.difference:.1f} points ({100 * drop.low:.1f} to {100 * drop.high:.1f})"
            yield Finding(claim, f"{points} on {drop.rows:,} rows, with source and noun held equal")


def _painted_out(hidden: dict[str, Hidden]) -> Iterator[str]:
    if both := hidden.get("object"):
        yield f"With objects painted out: {_figure(both.hidden)}, against {both.whole.accuracy:.1%}."
    for size in SIZES:
        both = hidden.get(size)
        if both and both.whole.rows >= FULL_CELL and both.hidden.low > CHANCE and both.drop.low <= 0:
            yield (
                f"Its score on {size} objects may come from the scene: {both.whole.accuracy:.1%} with the"
                f" object, and {both.hidden.accuracy:.1%} without."
            )


def _figure(estimate: Estimate) -> str:
    figure, interval = show(estimate)
    return f"{figure}% ({interval}) on {estimate.rows:,} rows"
