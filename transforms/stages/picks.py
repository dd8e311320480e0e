"""The stages that take a partition's slots and give their picks."""

from collections.abc import Iterator

import polars as pl

from ..arrays import frame
from ..batches import Batch, Job, Note, Output, Shared, Tables
from ..cells import CELL_COLUMNS, OBJECT_CELLS
from ..rules import order
from ..scenes.contents import contents_of
from ..scenes.cooccurrence import cooccurrences_of
from ..scenes.slots import Slots
from ..twins.sampler import Sampler
from ..vocabulary.table import Vocabulary


def pick_replacements(
    tables: Tables, job: Job, vocabulary: Shared, cooccurrences: Shared, contents: Shared
) -> Iterator[Output]:
    v = Vocabulary.of(vocabulary)
    sampler, found = Sampler(job, cooccurrences_of(cooccurrences, v)), []
    for name, rules in (("links", order.PAIR_OF_LINKS), ("nouns", order.PAIR_OF_NOUNS)):
        if len(tables[name]):
            found += sampler.replacements(Slots(frame(tables[name]), v, contents_of(contents, v)), rules)
    yield from _outputs(sampler, found, 0)


def pick_swaps(tables: Tables, job: Job, vocabulary: Shared, contents: Shared) -> Iterator[Output]:
    v, sampler = Vocabulary.of(vocabulary), Sampler(job)
    return _outputs(
        sampler, sampler.swaps(Slots(frame(tables["swaps"]), v, contents_of(contents, v))), len(CELL_COLUMNS)
    )


def _outputs(sampler: Sampler, found: list[pl.DataFrame], first_partition: int) -> Iterator[Output]:
    """Picks go on by cell. An object row counts in two, so those of objects all go together."""
    partition = pl.when(pl.col("cell").is_in(OBJECT_CELLS)).then(0).otherwise("cell")
    for (number,), members in pl.concat(found).group_by(partition=partition) if found else ():
        yield Batch("picks", first_partition + number, {"picks": members.to_arrow()})
    yield from sampler.ledger.outputs()
    yield Note("scene_search_device", sampler.search.device)
