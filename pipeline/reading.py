"""The tasks that read the input: ranges into batches, then each file's account of its records."""

import hashlib
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import msgspec
import pyarrow as pa
import pyarrow.compute as pc

from ..schemas.manifest import StoredFile
from ..storage.image_list import ImageList
from ..transforms.batches import Count, Job, Output
from ..transforms.sources import (
    Context,
    FactBatch,
    FileRange,
    InputFile,
    Tally,
    check_rejections,
    faults,
    read_range,
)
from .site import Site
from .tasks import JOB, REPORTS, Tagged, pack_outputs

READING, SIDE_TALLIES = "reading", "side-tallies"  # their names in the scratch folder
FILES = "vlfoil_files"  # the output for what tasks learn of each file
LISTED = "vlfoil_listed"  # the output for photos that `--exclude-images` names
_PHOTO = ("image", "image_key")
_IN_VG_INDEX = ("vg", "vaw")  # their photos are known without reading them

Condense = Callable[[pa.Table, Job], Iterable[Output]]
Photo = tuple[str, str]  # `image` and `image_key`
Piece = FileRange | InputFile  # a range to read, or a file to hash


@dataclass(frozen=True)
class Reading:
    """What the launcher learned from the small files, for every reading task."""

    context: Context
    unwanted: ImageList | None


class FileAccount(NamedTuple):
    name: str
    entry: dict[str, Any]  # for `manifest.inputs`
    rejected: StoredFile | None


def read_piece(condense: Condense, site: Site, piece: Piece, unwanted_keys: Sequence[str] = ()) -> Tagged:
    if isinstance(piece, InputFile):
        if piece.members:  # its ranges hash them
            return [(FILES, (piece.name, {"bytes": piece.size, "pictures": piece.members}))]
        with faults.reading(piece.name), site.data.open(piece.name) as stream:
            digest = hashlib.file_digest(stream, "sha256").hexdigest()  # type: ignore[call-overload]
        return [(FILES, (piece.name, {"bytes": piece.size, "sha256": digest}))]

    job, tally = site.scratch.load(JOB), Tally()
    unwanted = pa.array(unwanted_keys, pa.string())

    def outputs() -> Iterator[Output]:
        for facts, added in _batches(site, piece):
            tally.add(added)
            if len(unwanted):
                kept = facts.filter(pc.invert(pc.is_in(facts["image_key"], unwanted)))
                yield Count("drops", "excluded_image", len(facts) - len(kept))
                facts = kept
            if len(facts):
                yield from condense(facts, job)

    results = pack_outputs(site, f"{piece.file.name} {piece.start:016}", outputs())
    return [*results, (FILES, (piece.file.name, (piece.start, tally)))]


def _batches(site: Site, piece: FileRange) -> Iterator[FactBatch]:
    return read_range(site.data.open, piece, site.scratch.load(READING).context)


def find_listed_photos(site: Site, piece: Piece) -> Tagged:
    """A first look at a range, for `--exclude-images`: one source's name for a photo removes it from all."""
    if isinstance(piece, InputFile) or piece.file.source in _IN_VG_INDEX:
        return []
    photos: set[Photo] = set()
    for facts, _ in _batches(site, piece):
        photos.update(zip(*(facts[name].cast(pa.string()).to_pylist() for name in _PHOTO), strict=True))
    unwanted = site.scratch.load(READING).unwanted
    return [(LISTED, photo) for photo in photos if unwanted.names(*photo)]


def match_photos(site: Site, photos: Sequence[Photo]) -> Tagged:
    """Give the keys that `--exclude-images` names and how many entries matched, or fail if none did."""
    reading = site.scratch.load(READING)
    if (index := reading.context.vg_images) is not None:
        photos = [*photos, *zip(index["image"].to_pylist(), index["key"].to_pylist(), strict=True)]
    match = reading.unwanted.match(photos)
    return [(REPORTS, match), *((LISTED, key) for key in match.keys)]


def account_for_file(site: Site, group: tuple[str, Sequence[Any]]) -> Tagged:
    """Add up a file's records, stop if much of it was rejected, and stage those that were."""
    name, findings = group
    entry = next(finding for finding in findings if isinstance(finding, dict))
    tally = Tally()
    tally.add(site.scratch.load(SIDE_TALLIES).get(name, Tally()))
    for _, added in sorted((found for found in findings if found is not entry), key=lambda found: found[0]):
        tally.add(added)
    check_rejections(name, tally.read, len(tally.rejected), next(iter(tally.rejected), None))
    if "sha256" not in entry:
        entry = {**entry, "sha256": f"{tally.digest:064x}"}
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
