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
from ...schemas.taxonomy import CONVERSES
from ...storage.pictures import ImageFolders, Pictures
from ..pages.cards import Card, data_address, make_cards
from ..run import Run
from .runs import Model
from .table import Share, Table, Value

PAIRS_SHOWN = 10
FEWEST_PHOTOS = 3
_SIDE = 640


def confusion_table(models: list[Model]) -> Table:
    rows = models[0].tally.rows
    pairs, photos = models[0].words.pairs, rows["image_key"].combine_chunks().dictionary_encode().indices
    keys = pairs.column_names
    totals = [([], "count_all"), ("lost", "sum"), ("photo", "count_distinct"), ("missed", "count_distinct")]
    lines: list[list[Value]] = []
    for model in models:
        lost = 1 - model.tally.points
        columns = {"lost": lost, "photo": photos, "missed": pa.array(photos.to_numpy(), mask=lost == 0)}
        found = pa.table({key: pairs[key] for key in keys} | columns).group_by(keys, use_threads=False)
        found = found.aggregate(totals).filter(pc.field("missed_count_distinct") >= FEWEST_PHOTOS)
        rates = found["lost_sum"].to_numpy() / found["count_all"].to_numpy()
        found = found.append_column("rank", [-_lower_bound(rates, found["photo_count_distinct"].to_numpy())])
        for pair in found.sort_by([(key, "ascending") for key in ("rank", *keys)])[:PAIRS_SHOWN].to_pylist():
            wrong, size = pair["lost_sum"], pair["count_all"]
            counts = [size, int(wrong) if wrong.is_integer() else wrong, Share(wrong / size)]
            lines.append([model.name, *(pair[key] for key in keys), *counts, pair["missed_count_distinct"]])
    return Table(
        "confused-pairs",
        "Most confused words",
        f"Rows where either word replaced the other. A pair must be missed on {FEWEST_PHOTOS} photos or more,"
        " and ranks by the lower end of its error rate's interval. A spatial pair includes its converse.",
        ["Model", "Word", "Other word", "Aspect", "Edit", "Rows", "Wrong", "Error rate", "Photos missed"],
        lines,
    )


def _lower_bound(rate: np.ndarray, photos: np.ndarray, z: float = 1.96) -> np.ndarray:
    """Wilson's, for ranking only: it counts a photo's rows as one."""
    reach = z * np.sqrt(photos * rate * (1 - rate) + z**2 / 4)
    return (photos * rate + z**2 / 2 - reach) / (photos + z**2)


def worst_rows(model: Model, count: int) -> list[dict[str, Any]]:
    """The rows where the false caption leads by most, each fact once."""
    found: dict[tuple[object, ...], dict[str, Any]] = {}
    for number in np.argsort(model.tally.positive - model.tally.negative, kind="stable"):
        if len(found) >= count or (model.tally.right[number] and not model.scores_captions):
            break
        (row,) = model.tally.rows.slice(number, 1).to_pylist()
        scores = {} if model.scores_captions else {"positive_score": None, "negative_score": None}
        found.setdefault(_fact(row), row | scores)
    return list(found.values())


def _fact(row: dict[str, Any]) -> tuple[object, ...]:
    """An import may hold a row twice, and a photo may have a spatial fact flipped, or as its converse."""
    word = row["original"]
    if word not in CONVERSES:
        return row["image"], row["positive"], row["negative"]
    things = set(row["positive"].replace(word, " ").split()) - {"a", "an", "the"}
    return row["image_key"], min(word, CONVERSES[word]), frozenset(things)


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
    note = (
        "The rows where the true caption does worst against the false one. A box marks the thing in"
        " question. Look for false captions that are true after all: they gather here."
    )
    if any(card.row["positive_score"] is None for own in cards.values() for card in own):
        note += " A model that only chose between the captions has no scores to rank its misses by."
    return Table(
        "worst-rows",
        "Worst rows",
        note,
        ["Model", "True caption", "False caption", "True score", "False score", "Image", "Id"],
        [[name, *(card.row[column] for column in columns)] for name, own in cards.items() for card in own],
    )
