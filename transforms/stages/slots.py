"""The stages that take a partition's photos and give its slots."""

from collections import Counter
from collections.abc import Iterator

import polars as pl

from .. import rules as screens
from ..arrays import route
from ..batches import Batch, Count, Job, Output, Shared, Tables, counts
from ..scenes.contents import list_contents
from ..scenes.cooccurrence import cooccurrences_of, tally
from ..scenes.extraction import Extraction
from ..scenes.photos import Photos
from ..scenes.slots import Slots
from ..twins import mirrored, swaps
from ..twins.back_off import meeting_key
from ..vocabulary.table import Vocabulary


def _links(extraction: Extraction, drops: Counter[str]) -> Slots:
    """What `likely` holds against a link concerns its nouns, and so holds against any replacement."""
    return extraction.in_context(
        screens.screened(extraction.links(), (*screens.WORD, *screens.REPLACEMENT), drops)
    )


def _send(channel: str, job: Job, drops: Counter[str], **named: Slots) -> Iterator[Batch]:
    """Possible twins must meet; a random draw needs no company."""
    frames = {}
    for name, slots in named.items():
        if job.recipe.sampling == "mirrored":
            slots = mirrored.limited(slots, job.recipe.seed, drops)
        key = meeting_key(slots) if job.recipe.sampling == "mirrored" else slots["photo"]
        frames[name] = (slots.rows.drop("number", "alone", strict=False), key)
    return route(channel, job.partitions, **frames)


def find_slots(tables: Tables, job: Job, vocabulary: Shared) -> Iterator[Output]:
    photos = Photos(tables, Vocabulary.of(vocabulary))
    extraction = Extraction(photos, job.recipe.train_share)
    drops = extraction.lost
    links = _links(extraction, drops)
    yield from tally(photos, links, job)
    yield Batch("contents", 0, list_contents(photos))
    yield Batch("views", 0, {"views": photos.views.with_columns(train=extraction.train).to_arrow()})
    if "replace" in job.recipe.edits:
        early = screens.REPLACEMENT if job.recipe.sampling == "mirrored" else ()
        nouns = screens.screened(extraction.nouns(), (*screens.WORD, *early), drops)
        yield Count("slots", "found", len(links) + len(nouns) + drops.total())
        yield from _send("slots", job, drops, links=links, nouns=nouns)
    yield from counts("drops", drops)


def find_swaps(tables: Tables, job: Job, vocabulary: Shared, cooccurrences: Shared) -> Iterator[Output]:
    v, drops = Vocabulary.of(vocabulary), Counter[str]()
    extraction = Extraction(Photos(tables, v), job.recipe.train_share)
    links = _links(extraction, Counter())  # `find_slots` has counted these
    attributes = swaps.attribute_swaps(links, cooccurrences_of(cooccurrences, v), drops)
    found = pl.concat([attributes, swaps.argument_swaps(links, extraction, drops)]).drop("context", "denied")
    yield Count("slots", "swaps_found", len(found))
    yield from _send("swaps", job, drops, swaps=Slots(found, v))
    yield from counts("drops", drops)
