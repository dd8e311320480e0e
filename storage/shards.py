"""Rows as Parquet shards, and what the manifest says of them."""

from collections import Counter
from collections.abc import Iterable, Iterator
from typing import NamedTuple

import msgspec
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from ..schemas.manifest import FLIPPED_FORMAT, FORMAT_VERSION, Manifest, StoredFile
from ..schemas.rows import FLIPPED, ROWS, with_all_columns
from ..schemas.taxonomy import CELLS, cells_of
from .commit import Draft

_COUNTED = ("edit", "source", "aspect", "kind", "size", "location")


class Shard(NamedTuple):
    file: StoredFile
    split: str
    counts: Counter[tuple[bool, str, str]]  # rows by (is a swap, cell, source)
    flipped: int  # rows


def add_table(draft: Draft, stem: str, table: pa.Table, row_group_size: int = 65_536) -> StoredFile:
    sink = pa.BufferOutputStream()
    pq.write_table(table, sink, compression="zstd", row_group_size=row_group_size)
    return draft.add(stem, "parquet", sink.getvalue(), len(table))


def add_shards(draft: Draft, rows: pa.Table, number: int) -> Iterator[Shard]:
    """Stage these rows in their order, as one shard for each split."""
    rows = with_all_columns(rows).select(ROWS.names).cast(ROWS)
    splits = sorted(pc.unique(rows["split"]).to_pylist())
    for split in splits:
        own = rows.filter(pc.equal(rows["split"], split)) if len(splits) > 1 else rows
        flipped = pc.sum(pc.starts_with(own["image"], FLIPPED)).as_py()
        yield Shard(add_table(draft, f"data/{split}-{number:05}", own), split, _count_cells(own), flipped)


def _count_cells(rows: pa.Table) -> Counter[tuple[bool, str, str]]:
    counts: Counter[tuple[bool, str, str]] = Counter()
    groups = pa.table({name: rows[name] for name in _COUNTED}).group_by(_COUNTED)
    for group in groups.aggregate([([], "count_all")]).to_pylist():
        for cell in cells_of(group["aspect"], group["kind"], group["size"], group["location"]):
            counts[group["edit"] == "swap", cell, group["source"]] += group["count_all"]
    return counts


def with_shards(manifest: Manifest, shards: Iterable[Shard], fingerprint: str) -> Manifest:
    """The manifest with these shards, and their rows by split, cell and source."""
    shards = sorted(shards, key=lambda shard: shard.file.path)
    splits: Counter[str] = Counter()
    counts: Counter[tuple[bool, str, str]] = Counter()
    for shard in shards:
        splits[shard.split] += shard.file.rows
        counts.update(shard.counts)

    def by_cell(swaps: bool) -> dict[str, dict[str, int]]:
        cells: dict[str, dict[str, int]] = {cell: {} for cell in CELLS}
        for (is_swap, cell, source), rows in sorted(counts.items()):
            if is_swap == swaps:
                cells.setdefault(cell, {})[source] = rows
        return {cell: by_source for cell, by_source in cells.items() if by_source}

    flipped = sum(shard.flipped for shard in shards)
    return msgspec.structs.replace(
        manifest,
        format_version=FLIPPED_FORMAT if flipped else FORMAT_VERSION,
        flipped=flipped,
        shards=[shard.file for shard in shards],
        rows=splits.total(),
        splits=dict(splits),
        cells=by_cell(swaps=False),
        swaps=by_cell(swaps=True),
        fingerprint=fingerprint,
    )
