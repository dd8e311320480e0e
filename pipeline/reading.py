"""The tasks that read the input: ranges into parcels, then each file's account of its records."""

import hashlib
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import msgspec
import pyarrow as pa
import pyarrow.compute as pc

from ..schemas.images import ImageList
from ..schemas.manifest import StoredFile
from ..transforms.parcels import Count, Job, Output
from ..transforms.readers import Context, FileRange, InputFile, Tally, check_rejections, read_range
from .site import Site
from .tasks import JOB, REPORTS, Tagged, pack_outputs

READING = "reading"  # its name in the scratch folder
FILES = "vlfoil_files"  # the output for what tasks learn of each file
LISTED = "vlfoil_listed"  # the output for photos that `--exclude-images` names

Condense = Callable[[pa.Table, Job], Iterable[Output]]
Photo = tuple[str, str]  # `image` and `image_key`
Piece = FileRange | InputFile  # a range to read, or a file to hash


@dataclass(frozen=True)
class Reading:
    """What the launcher learned from the small files, for every reading task."""

    context: Context
    side_tallies: dict[str, Tally]
    unwanted: ImageList | None
    # Found in Visual Genome's index, which also says under what key other sources know each.
    listed_photos: frozenset[Photo]

    @classmethod
    def of(cls, context: Context, side_tallies: dict[str, Tally], unwanted: ImageList | None) -> "Reading":
        listed: frozenset[Photo] = frozenset()
        if unwanted is not None and (index := context.vg_images) is not None:
            photos = zip(index["image"].to_pylist(), index["key"].to_pylist(), strict=True)
            listed = frozenset(photo for photo in photos if unwanted.names(*photo))
        return cls(context, side_tallies, unwanted, listed)


class FileAccount(NamedTuple):
    name: str
    entry: dict[str, Any]  # for `manifest.inputs`
    rejected: StoredFile | None


def read_piece(condense: Condense, site: Site, piece: Piece) -> Tagged:
    if isinstance(piece, InputFile):
        with site.data.open(piece.name) as stream:
            digest = hashlib.file_digest(stream, "sha256").hexdigest()  # type: ignore[arg-type]
        return [(FILES, (piece.name, {"bytes": piece.size, "sha256": digest}))]

    reading: Reading = site.scratch.load(READING)
    job, tally = site.scratch.load(JOB), Tally()
    listed: set[Photo] = set()
    known_keys = {key for _, key in reading.listed_photos}

    def outputs() -> Iterator[Output]:
        with site.data.open(piece.file.name) as stream:
            for facts, added in read_range(stream, piece, reading.context):
                tally.add(added)
                if reading.unwanted is not None:
                    kept = _without_photos(facts, reading.unwanted, known_keys, listed)
                    yield Count("drops", "excluded_image", len(facts) - len(kept))
                    facts = kept
                if len(facts):
                    yield from condense(facts, job)

    results = pack_outputs(site, f"{piece.file.name} {piece.start:016}", outputs())
    return [*results, (FILES, (piece.file.name, (piece.start, tally))), (LISTED, list(listed))]


def _without_photos(facts: pa.Table, unwanted: ImageList, keys: set[str], listed: set[Photo]) -> pa.Table:
    """Drop the facts of listed photos, and add those photos to `listed`."""
    photos = pa.table({name: facts[name].cast(pa.string()) for name in ("image", "image_key")})
    distinct = photos.group_by(photos.column_names).aggregate([]).to_pydict()
    found = {
        (image, key)
        for image, key in zip(distinct["image"], distinct["image_key"], strict=True)
        if key in keys or unwanted.names(image, key)
    }
    listed |= found
    found_keys = pa.array([key for _, key in found], pa.string())
    return facts.filter(pc.invert(pc.is_in(photos["image_key"], found_keys)))


def match_photos(site: Site, found: Sequence[Sequence[Photo]]) -> Tagged:
    """Say how many entries of `--exclude-images` matched, or fail if none did."""
    reading: Reading = site.scratch.load(READING)
    if reading.unwanted is None:
        return []
    return [(REPORTS, reading.unwanted.match(reading.listed_photos.union(*found)))]


def account_for_file(site: Site, group: tuple[str, Sequence[Any]]) -> Tagged:
    """Add up a file's records, stop if much of it was rejected, and stage those that were."""
    name, findings = group
    entry = next(finding for finding in findings if isinstance(finding, dict))
    tally = Tally()
    tally.add(site.scratch.load(READING).side_tallies.get(name, Tally()))
    for _, added in sorted((found for found in findings if found is not entry), key=lambda found: found[0]):
        tally.add(added)
    check_rejections(name, tally.read, len(tally.rejected), next(iter(tally.rejected), None))
    stored = None
    if tally.rejected:
        lines = msgspec.json.Encoder().encode_lines(record._asdict() for record in tally.rejected)
        stored = site.draft.add(f"rejected/{_flat_name(name)}", "jsonl", lines, len(tally.rejected))
    counts = {"read": tally.read, "used": tally.used, "rejected": len(tally.rejected)}
    account = FileAccount(name, {**entry, **counts, "notes": dict(sorted(tally.notes.items()))}, stored)
    return [(REPORTS, account), *((REPORTS, Count("records", *count)) for count in counts.items())]


def _flat_name(name: str) -> str:
    """A file name that any store takes."""
    return "".join(letter if letter.isascii() and letter.isalnum() else "_" for letter in name)[:100]
