"""What a model gets wrong: its most confused word pairs, and its worst rows."""

import io
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from PIL import Image

from ...schemas.errors import OptionError
from ...storage.pictures import ImageFolders, Pictures
from ..pages.cards import Card, data_address, make_cards
from ..run import Run
from ..word_pairs import unordered_pairs
from .runs import Model
from .table import Share, Table, Value

PAIRS_SHOWN = 10
_SIDE = 640


def confusion_table(models: list[Model]) -> Table:
    rows = models[0].tally.rows
    pairs = unordered_pairs(rows).append_column("aspect", rows["aspect"]).append_column("edit", rows["edit"])
    keys, tallies = (
        pairs.column_names,
        {str(number): ~model.tally.right for number, model in enumerate(models)},
    )
    for name, wrong in tallies.items():
        pairs = pairs.append_column(name, pa.array(wrong))
    totals = [([], "count_all"), *((name, "sum") for name in tallies)]
    pairs = pairs.group_by(keys, use_threads=False).aggregate(totals)

    lines: list[list[Value]] = []
    for name, model in zip(tallies, models, strict=True):
        wrong = pairs[f"{name}_sum"].to_numpy()
        certainty = _lower_bound(wrong, pairs["count_all"].to_numpy())
        ranked = pc.select_k_unstable(
            pairs.select(keys).append_column("rank", pa.array(-certainty)),
            PAIRS_SHOWN,
            [(key, "ascending") for key in ("rank", *keys)],
        )
        for pair in pairs.take(ranked).to_pylist():
            if errors := pair[f"{name}_sum"]:
                counts = [pair["count_all"], errors, Share(errors / pair["count_all"])]
                lines.append([model.name, *(pair[key] for key in keys), *counts])
    return Table(
        "confused-pairs",
        "Most confused words",
        "Rows where either word replaced the other. They are ranked by the lower end of the error rate's"
        " interval, so that one miss does not top the list.",
        ["Model", "Word", "Other word", "Aspect", "Edit", "Rows", "Wrong", "Error rate"],
        lines,
    )


def _lower_bound(wrong: np.ndarray, rows: np.ndarray, z: float = 1.96) -> np.ndarray:
    """Wilson's, for ranking only: it takes the rows as independent."""
    return (wrong + z**2 / 2 - z * np.sqrt(wrong * (1 - wrong / rows) + z**2 / 4)) / (rows + z**2)


def worst_rows(model: Model, count: int) -> list[dict[str, Any]]:
    """The rows where the false caption leads by most. An import may hold one row twice; it is shown once."""
    found: dict[tuple[str, str, str], dict[str, Any]] = {}
    for number in np.argsort(model.tally.positive - model.tally.negative, kind="stable"):
        if len(found) >= count:
            break
        (row,) = model.tally.rows.slice(number, 1).to_pylist()
        found.setdefault((row["image"], row["positive"], row["negative"]), row)
    return list(found.values())


def pictures_of(run: Run, images: ImageFolders) -> Pictures:
    """The given folders, or else those of the run that still exist."""
    provenance = run.summary.provenance
    if not images:
        images = []
        for folder in provenance.images:
            with suppress(OptionError):
                images += Pictures(folder).folders
    return Pictures(images, provenance.corpus_path)


def worst_cards(model: Model, pictures: Pictures, count: int) -> list[Card]:
    return make_cards(worst_rows(model, count), pictures, _SIDE)


def with_heatmaps(
    cards: list[Card],
    model: Model,
    pictures: Pictures,
    count: int,
    plugin: object,
    on_drawn: Callable[[], None],
) -> list[Card]:
    """Load the run's model again, and explain the first cards that have a picture."""
    chosen = [number for number, card in enumerate(cards) if card.picture][:count]
    if not chosen:
        raise OptionError(f"--heatmaps needs the pictures of {model.run.folder}. Give --images.")
    from ..explain import Explainer

    explainer, cards = Explainer.from_provenance(model.run.summary.provenance.model, plugin), list(cards)
    for number in chosen:
        row = cards[number].row
        png = explainer.png(
            pictures.load(row["image"]),
            caption=row["positive"],
            foil=row["negative"],
            word=row["original"],
            image=row["image"],
            image_key=row["image_key"],
            path=pictures.path(row["image"]),
        )
        cards[number] = replace(cards[number], heatmap=data_address(Image.open(io.BytesIO(png))))
        on_drawn()
    return cards


def worst_table(cards: dict[str, list[Card]]) -> Table:
    columns = ("positive", "negative", "positive_score", "negative_score", "image", "id")
    return Table(
        "worst-rows",
        "Worst rows",
        "The rows where the true caption does worst against the false one. A box marks the object in"
        " question. Look for false captions that are true after all: they gather here.",
        ["Model", "True caption", "False caption", "True score", "False score", "Image", "Id"],
        [[name, *(card.row[column] for column in columns)] for name, own in cards.items() for card in own],
    )
