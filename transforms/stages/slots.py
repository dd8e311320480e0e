"""The stages that take a partition's photos and give its slots."""

from collections import Counter
from collections.abc import Iterator

import polars as pl

from ..arrays import route
from ..batches import Batch, Count, Job, Output, Shared, Tables, counts
from ..rules import order
from ..rules.labels import repeated
from ..rules.ledger import Ledger
from ..rules.rule import Rule
from ..scenes.cooccurrence import cooccurrences_of, tally
from ..scenes.extraction import for_sampling, in_context, link_slots, noun_slots
from ..scenes.model import Scenes
from ..scenes.photos import in_train
from ..scenes.slots import Slots
from ..twins import swaps
from ..twins.sampler import partition_key, within_limit
from ..vocabulary.table import Vocabulary

_LOCAL_COLUMNS = ("subject_thing", "object_thing", "asked_thing")
_PHOTOS_PARTITIONS_IN_ONE = 3  # few slots pass, and pairing has a fixed cost in each partition
STATING = (*order.LABELS, *order.CAPTION, *order.ATTRIBUTES, *order.THINGS)


def naming(job: Job) -> tuple[Rule, ...]:
    """The rules on an object row's slot. A twin's true word is the other's false one."""
    ahead = order.REPLACEMENT if job.recipe.sampling == "mirrored" else ()
    return (*order.LABELS, *ahead, *order.CAPTION, *order.THINGS)


def find_slots(tables: Tables, job: Job, vocabulary: Shared) -> Iterator[Output]:
    scenes, ledger = Scenes(tables, Vocabulary.of(vocabulary), job), Ledger()
    photos, offered = scenes.photos, link_slots(scenes)
    stated = _stated(offered, ledger)
    yield from tally(scenes, stated)
    yield Batch("contents", 0, scenes.content_tables)
    views = photos.views.drop("usable", "turned").with_columns(
        train=in_train(photos.photo_key, job.recipe.train_share)
    )
    yield Batch("views", 0, {"views": views.to_arrow()})
    yield from counts("complete", Counter(photos.views["source"].filter(photos.complete)))
    if "replace" in job.recipe.edits:
        nouns = noun_slots(scenes)
        yield Count("slots", "found", len(offered) + len(nouns))
        nouns = ledger.screened(nouns, naming(job))
        nouns = for_sampling(within_limit(ledger.screened(nouns, [repeated]), job, ledger))
        yield from _send("slots", job, links=within_limit(_sound(stated, ledger), job, ledger), nouns=nouns)
    yield from ledger.outputs()


def find_swaps(tables: Tables, job: Job, vocabulary: Shared, cooccurrences: Shared) -> Iterator[Output]:
    v, ledger = Vocabulary.of(vocabulary), Ledger()
    counted = cooccurrences_of(cooccurrences, v)
    # `find_slots` counts what it drops of these, as far as it goes.
    first = Ledger() if "replace" in job.recipe.edits else ledger
    links = _sound(_stated(link_slots(Scenes(tables, v, job)), Ledger()), first)
    links = first.screened(links, order.COUNTED, counted)
    found = pl.concat([swaps.attribute_swaps(links, counted, ledger), swaps.argument_swaps(links, ledger)])
    yield Count("slots", "swaps_found", len(found))
    yield from _send(
        "swaps", job, swaps=within_limit(links.with_rows(found.drop("said", "denied", "beside")), job, ledger)
    )
    yield from ledger.outputs()


def _stated(links: Slots, ledger: Ledger) -> Slots:
    """The links that make a caption of things that can be seen. What goes with what is counted on these."""
    return in_context(ledger.screened(links, STATING))


def _sound(stated: Slots, ledger: Ledger) -> Slots:
    """Of a repeated fact, one that passes the other rules stays."""
    sound = ledger.screened(stated, (*order.THINGS_OF_LINKS, *order.IN_CONTEXT))
    return for_sampling(ledger.screened(sound, [repeated]))


def _send(channel: str, job: Job, **named: Slots) -> Iterator[Batch]:
    frames = {
        name: (slots.rows.drop(_LOCAL_COLUMNS, strict=False), partition_key(slots, job))
        for name, slots in named.items()
    }
    return route(channel, -(-job.partitions // _PHOTOS_PARTITIONS_IN_ONE), **frames)
