"""Tables of accuracy: by cell, and by each other way to divide the rows."""

from collections.abc import Iterator

import pyarrow.compute as pc

from ..intervals import Estimate
from ..metrics import Levels
from .runs import Model
from .table import Table, by_model

CHANCE = 0.5
_LONG = 12  # lines, beyond which a table of subsets is folded
_POOLED = "Accuracy in percent, with each row counted once."


def main_table(models: list[Model]) -> Table:
    metrics = models[0].metrics
    if metrics.cells:
        aspect = "a cell pools its rows, an aspect is the mean of its cells"
    else:
        aspect = "an aspect is the mean of its subsets" if metrics.subsets else "an aspect pools its rows"
    note = (
        "Accuracy in percent, with 95% intervals clustered by photo and twin."
        f" Macro average: {aspect}, and overall is the mean of the aspects. A tie is wrong."
    )
    if metrics.cells and metrics.swaps:
        note += " Swaps are in no cell."
    columns = by_model(models, "Cell", lambda model: _levels(model.metrics))
    return Table("accuracy", "Accuracy", note, *columns, totals=["overall", *metrics.aspects], chance=CHANCE)


def paper_table(models: list[Model]) -> Table:
    return Table(
        "paper-averaging",
        "With VL-CheckList's averaging",
        "For comparison with published tables. A cell is the mean of its sources, and a source the mean of"
        " its files, whatever their sizes; aspects and overall are means of cells and of aspects.",
        *by_model(models, "Cell", lambda model: _levels(model.metrics.paper) if model.metrics.paper else {}),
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
        "Winoground's scores, in percent. Text: both photos pick their own caption (chance is 25). Image:"
        " both captions pick their own photo (25). Group: all four choices are right (16.7).",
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
        " 33.3), and where the first true caption does.",
        *by_model(models, "Rows with a paraphrase", _paraphrases),
    )
    headers, lines = by_model(models, "Subset", lambda model: model.metrics.subsets)
    note = f"{_POOLED} A subset is the body-part rows, or one file of an imported benchmark."
    yield Table("subsets", "By subset", note, headers, lines, chance=CHANCE, folded=len(lines) > _LONG)


def finding(model: Model) -> str:
    """One sentence on the cells (or subsets) where a model is best and worst."""
    parts = spokes(model)
    if len(parts) < 2:
        return ""
    ranked = sorted(parts, key=lambda name: (parts[name].accuracy, parts[name].low + parts[name].high))
    worst, best = (f"{name} ({parts[name].accuracy:.1%})" for name in (ranked[0], ranked[-1]))
    above = f"Clearly above chance in {sum(part.low > CHANCE for part in parts.values())} of {len(parts)}"
    above += " cells." if model.metrics.cells else " groups."
    level = parts[ranked[0]].accuracy == parts[ranked[-1]].accuracy
    return above if level else f"{above} Best at {best}, worst at {worst}."


def spokes(model: Model) -> dict[str, Estimate]:
    """What the charts show: the cells, or the next finest groups of a corpus without any."""
    return model.metrics.cells or model.metrics.subsets or model.metrics.aspects


def _levels(levels: Levels) -> dict[str, Estimate]:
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
    return model.metrics.twins | {f"swaps: {name}": found for name, found in model.metrics.swap_twins.items()}


def _paraphrases(model: Model) -> dict[str, Estimate | None]:
    if not model.metrics.paraphrases:
        return {}
    scored = pc.invert(model.tally.rows["paraphrase_score"].is_null(nan_is_null=True)).to_numpy()
    both = {f"{name}: both win": found for name, found in model.metrics.paraphrases.items()}
    return {**both, "overall: the first wins": model.tally.accuracy(scored)}
