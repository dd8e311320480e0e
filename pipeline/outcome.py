"""A finished job's reports as a manifest."""

import platform
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from importlib.metadata import PackageNotFoundError, version

import msgspec
import pyarrow as pa
import pyarrow.parquet as pq

from ..schemas.errors import VlfoilError
from ..schemas.images import ImageMatch
from ..schemas.manifest import Manifest
from ..schemas.rows import fingerprint
from ..storage.commit import Draft
from ..storage.folders import read_file
from ..storage.shards import Shard, with_shards
from ..transforms.batches import Count, Note
from .reading import FileAccount

_PACKAGES = (
    *("vlfoil", "apache-beam", "pyarrow", "polars", "numpy", "msgspec"),
    *("sentence-transformers", "transformers", "torch", "faiss-cpu", "faiss-gpu", "spacy"),
)


def versions() -> dict[str, str]:
    found = {"python": platform.python_version()}
    for package in _PACKAGES:
        with suppress(PackageNotFoundError):
            found[package] = version(package)
    return found


def completed(planned: Manifest, reports: Sequence[object], draft: Draft) -> Manifest:
    """Add what the job found to what was known before it. Fails if there are no rows."""
    accounts = sorted(report for report in reports if isinstance(report, FileAccount))
    notes = [report for report in reports if isinstance(report, Note)]
    counts: dict[str, Counter[str]] = defaultdict(Counter)
    for report in reports:
        if isinstance(report, Count):
            counts[report.group][report.name] += report.amount
        elif isinstance(report, ImageMatch):
            counts["images"].update(entries=report.entries, matched=report.matched, photos=len(report.keys))
    manifest = msgspec.structs.replace(
        planned,
        inputs={account.name: account.entry for account in accounts},
        rejected=[account.rejected for account in accounts if account.rejected],
        search={note.name: note.value for note in sorted(notes, key=str)},
        drops=dict(sorted(counts["drops"].items())),
        slots=dict(sorted(counts["slots"].items())),
        excluded_images=dict(counts["images"]),
    )
    shards = [report for report in reports if isinstance(report, Shard)]
    if not shards:
        raise VlfoilError(_why_no_rows(manifest))
    return with_shards(manifest, shards, fingerprint(_staged_ids(draft, shards)))


def _staged_ids(draft: Draft, shards: Sequence[Shard]) -> Iterator[str]:
    for shard in shards:
        data = read_file(draft.folder, draft.staged(shard.file.path))
        yield from pq.ParquetFile(pa.BufferReader(data)).read(["id"])["id"].to_pylist()


def _why_no_rows(manifest: Manifest) -> str:
    used = sum(entry["used"] for entry in manifest.inputs.values())
    start = f"the build gave no rows, so nothing was written. It used {used:,} records"
    drops = [f"{reason} {count:,}" for reason, count in Counter(manifest.drops).most_common() if count]
    if drops:
        cause = f", and all that they offered was dropped: {', '.join(drops)}."
    else:
        cause = ", which hold no attribute or relation that has a replacement."
    if manifest.options["sampling"] == "mirrored":
        return (
            f"{start}{cause} A mirrored row needs its false caption to be true of another image, such as "
            '"red apple" here and "green apple" there. Add annotations, or try --sampling random.'
        )
    return f"{start}{cause} A replacement comes from the input's other words, so add more varied annotations."
