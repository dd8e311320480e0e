"""Tables of accuracy: by cell, and by each other way to divide the rows."""

from collections.abc import Iterator

import pyarrow.compute as pc

from ..intervals import Estimate
from ..metrics import Levels
from .runs import Model
from .table import CHANCE, Table, by_model

_LONG = 12  # lines, beyond which a table of subsets is folded
_POOLED = "Accuracy in percent, with each row counted once."
_SUBSETS = {
    "binding": "In binding, both words are in both photos, on different things.",
    "left-right": "In left-right, a row's twin is its own photo, flipped.",
    "parts": "In parts, the captions say what a body part does.",
}


def averaging_note(models: list[Model]) -> str:
    ties = {0: "is wrong", 0.5: "earns half a point"}
    rules = {ties[model.metrics.tie_points] for model in models}
    tie = rules.pop() if len(rules) == 1 else "is wrong, but earns half a point for a model that is asked"
    return f"Overall is {models[0].metrics.averaging}. A tie {tie}."


def main_table(models: list[Model]) -> Table:
    metrics = models[0].metrics
    note = f"Accuracy in percent, with 95% intervals clustered by photo and twin. {averaging_note(models)}"
    if metrics.cells and metrics.swaps:
        note += " Swaps are in no cell."
    columns = by_model(models, "Cell", lambda model: by_level(model.metrics))
    return Table("accuracy", "Accuracy", note, *columns, totals=["overall", *metrics.aspects], chance=CHANCE)


def paper_table(models: list[Model]) -> Table:
    return Table(
        "paper-averaging",
        "With VL-CheckList's averaging",
        "For comparison with published tables. A cell is the mean of its sources, and a source the mean of"
        " its files, whatever their sizes; aspects and overall are means of cells and of aspects.",
        *by_model(models, "Cell", lambda model: by_level(model.metrics.paper) if model.metrics.paper else {}),
        totals=["overall", *models[0].metrics.aspects],
        chance=CHANCE,
    )


def breakdowns(models: list[Model]) -> Iterator[Table]:
    yield Table(
        "sources",
        "By source",
        f"{_POOLED} Sources fill the cells unevenly. Swaps are left out.",
        *by_model(models, "Source", lambda model: model.metrics.sources),
        chance=CHANCE,
    )
    note = f"{_POOLED} Many models were trained or fine-tuned on COCO's photos."
    if models[0].run.summary.provenance.corpus.get("origin") == "vl-checklist":
        note += " An import knows which Visual Genome photos are COCO's only if it was given --image-data."
    yield Table("coco", "COCO photos apart", note, *by_model(models, "Photos", _coco), chance=CHANCE)
    yield Table(
        "twins",
        "Twins",
        "In percent. Pairing: the two true pairings of photo and caption together outscore the two false"
        " ones (chance is 50), so a taste for one caption cancels. The rest are Winoground's. Text: both"
        " photos pick their own caption (25). Image: both captions pick their own photo (25). Group: all"
        " four choices are right (16.7)." + _without_scores(models, "has only the text score"),
        *by_model(models, "Score", _twins),
    )
    yield Table(
        "swaps",
        "Swaps",
        f"{_POOLED} Two words change places, so a model must bind each to the right thing.",
        *by_model(models, "Aspect", lambda model: model.metrics.swaps),
        chance=CHANCE,
    )
    yield Table(
        "paraphrases",
        "Paraphrases",
        "Of the rows with a paraphrase, the percentage where both true captions beat the false one (chance is"
        " 33.3), and where the first true caption does." + _without_scores(models, "has a chance of 25"),
        *by_model(models, "Rows with a paraphrase", _paraphrases),
    )
    headers, lines = by_model(models, "Subset", lambda model: model.metrics.subsets)
    note = " ".join([_POOLED, *(_SUBSETS[name] for name in models[0].metrics.subsets if name in _SUBSETS)])
    yield Table("subsets", "By subset", note, headers, lines, chance=CHANCE, folded=len(lines) > _LONG)


def spokes(model: Model) -> dict[str, Estimate]:
    """What the charts show: the cells, or the next finest groups of a corpus without any."""
    return model.metrics.cells or model.metrics.subsets or model.metrics.aspects


def chart_lines(model: Model) -> dict[str, Estimate]:
    """The spokes, and below a built corpus's cells its subsets and swaps."""
    metrics = model.metrics
    subsets = {name: found for name, found in metrics.subsets.items() if name in _SUBSETS}
    swaps = {f"swaps: {aspect}": found for aspect, found in metrics.swaps.items() if metrics.cells}
    return spokes(model) | subsets | swaps


def _without_scores(models: list[Model], consequence: str) -> str:
    choosing = any(not model.scores_captions for model in models)
    return f" A model that chose between the captions {consequence}." if choosing else ""


def by_level(levels: Levels) -> dict[str, Estimate]:
    lines = {"overall": levels.overall}
    for aspect, estimate in levels.aspects.items():
        lines[aspect] = estimate
        lines |= {cell: found for cell, found in levels.cells.items() if cell.startswith(f"{aspect}/")}
    return lines


def _coco(model: Model) -> dict[str, Estimate | None]:
    tally = model.tally
    coco = pc.starts_with(tally.rows["image_key"], "coco/").to_numpy()
    counted = ~tally.is_swap if tally.cells else True  # as in the main table
    return {"COCO": tally.accuracy(coco & counted), "not known to be COCO": tally.accuracy(~coco & counted)}


def _twins(model: Model) -> dict[str, Estimate]:
    scores = {"": model.metrics.twins, "swaps: ": model.metrics.swap_twins}
    order = ("pairing", "text", "image", "group")
    return {prefix + name: own[name] for prefix, own in scores.items() for name in order if name in own}


def _paraphrases(model: Model) -> dict[str, Estimate | None]:
    if not model.metrics.paraphrases:
        return {}
    scored = pc.invert(model.tally.rows["paraphrase_score"].is_null(nan_is_null=True)).to_numpy()
    both = {f"{name}: both win": found for name, found in model.metrics.paraphrases.items()}
    return {**both, "overall: the first wins": model.tally.accuracy(scored)}
