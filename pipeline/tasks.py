"""The units of work that Beam hands out. They need no Beam, so a pool worker never imports it."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ..schemas.manifest import StoredFile
from ..schemas.rows import ROWS
from ..storage.shards import add_shards, add_table
from ..transforms.batches import Batch, Count, Output, StageFunction
from .packing import Packed, encode, store, unpack, unpack_shared
from .site import Site

JOB = "job"  # its name in the scratch folder
ROW_CHANNEL = "rows"
REPORTS = "vlfoil_reports"  # the output for all that is not a batch

Group = tuple[int, Sequence[Packed]]
Tagged = list[tuple[str, Any]]  # a task's results, each with the name of its output

_WORTH_A_FILE = 2**15
_TOO_LARGE_TO_SHUFFLE = 2**25


class WhyFile(NamedTuple):
    file: StoredFile


def run_stage(
    function: StageFunction, embeds: bool, site: Site, group: Group, **shared: Sequence[Packed]
) -> Tagged:
    partition, batches = group
    whole = unpack_shared(site.scratch, shared)
    job = site.scratch.load(JOB)
    handed = {"encoders": site.encoders} if embeds else {}
    outputs = function(unpack(site.scratch, batches), job, **whole, **handed)
    return pack_outputs(site, f"{function.__name__} {partition:06}", outputs)


def share_partition(site: Site, group: Group) -> list[Packed]:
    """Put a partition's batches in the scratch folder, if they are not there yet."""
    _, batches = group
    carried = [(origin, batch) for origin, batch in batches if isinstance(batch, bytes)]
    places = store(site.scratch, [batch for _, batch in carried]) if carried else []
    stored: list[Packed] = [packed for packed in batches if not isinstance(packed[1], bytes)]
    return stored + [(origin, place) for (origin, _), place in zip(carried, places, strict=True)]


def write_shard(site: Site, group: Group) -> Tagged:
    number, batches = group
    unpack_shared(site.scratch, {})  # frees the last stage's
    rows = unpack(site.scratch, batches)[ROW_CHANNEL].sort_by("id")
    repeated = rows["id"][1:].filter(pc.equal(rows["id"][1:], rows["id"][:-1]))
    if len(repeated):
        raise AssertionError(f"two rows have the id {repeated[0]}")
    return [(REPORTS, shard) for shard in add_shards(site.draft, rows, number)]


def write_why(site: Site, group: Group) -> Tagged:
    number, batches = group
    return [
        (REPORTS, WhyFile(add_table(site.draft, f"why/{name}-{number:05}", table.combine_chunks())))
        for name, table in unpack(site.scratch, batches).items()
    ]


def save_reports(site: Site, reports: list[object]) -> Tagged:
    site.scratch.save(REPORTS, reports)
    return []


def pack_outputs(site: Site, origin: str, outputs: Iterable[Output]) -> Tagged:
    """Encode a task's batches as they come, and add up its counts."""
    codec = "lz4_raw" if site.spills else "zstd"
    counts: Counter[tuple[str, str]] = Counter()
    reports: list[object] = []
    targets, batches = [], []
    for output in outputs:
        if isinstance(output, Batch):
            for batch in _by_shard(output, site.shards) if output.channel == ROW_CHANNEL else [output]:
                targets.append((batch.channel, int(batch.partition)))
                batches.append(encode(batch.tables, codec))
        elif isinstance(output, Count):
            counts[output.group, output.name] += int(output.amount)
        else:
            reports.append(output)
    reports += [Count(str(group), str(name), amount) for (group, name), amount in counts.items()]
    sizes = [len(batch) for batch in batches]
    spill = (site.spills and sum(sizes) > _WORTH_A_FILE) or max(sizes, default=0) > _TOO_LARGE_TO_SHUFFLE
    carried = store(site.scratch, batches) if spill else batches
    tagged: Tagged = [
        (channel, (partition, (f"{origin} {number:06}", batch)))
        for number, ((channel, partition), batch) in enumerate(zip(targets, carried, strict=True))
    ]
    return tagged + [(REPORTS, report) for report in reports]


def _by_shard(batch: Batch, shards: int) -> Iterator[Batch]:
    """A row's id, which is a hash, decides its shard: not the partition that made it."""
    rows = batch.tables[ROW_CHANNEL].select(ROWS.names).cast(ROWS)
    if not len(rows):
        return
    prefixes = pc.utf8_slice_codeunits(rows["id"], 0, 4).combine_chunks().dictionary_encode()
    shard_of_prefix = np.array([int(text, 16) * shards >> 16 for text in prefixes.dictionary.to_pylist()])
    shard_of_row = shard_of_prefix[prefixes.indices.to_numpy()]
    rows, start = rows.take(pa.array(np.argsort(shard_of_row, kind="stable"))), 0
    for shard, size in enumerate(np.bincount(shard_of_row).tolist()):
        if size:
            yield Batch(ROW_CHANNEL, shard, {ROW_CHANNEL: rows.slice(start, size)})
            start += size
