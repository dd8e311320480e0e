"""`vlfoil import`: another benchmark's rows as a corpus."""

import hashlib
import os
from collections import Counter
from functools import cache, partial
from importlib.metadata import version
from pathlib import Path

import msgspec
import pyarrow as pa
import pyarrow.compute as pc

from ...schemas.errors import InputError, OptionError
from ...schemas.images import image_key
from ...schemas.manifest import Manifest
from ...schemas.rows import FLIPPED, ROWS, row_ids
from ...storage.corpus import write_corpus
from ...storage.export_folder import read_whole_export
from . import sugarcrepe, vl_checklist
from .sheets import Sheet, read_json

READERS = {"vl-checklist": vl_checklist.read, "sugarcrepe": sugarcrepe.read}


class _Photo(msgspec.Struct):
    image_id: int = 0
    id: int = 0  # its name before Visual Genome 1.2
    coco_id: int | None = None


def import_corpus(
    folder: str | os.PathLike[str],
    *,
    format: str,
    out: str | os.PathLike[str],
    image_data: str | os.PathLike[str] | None = None,
) -> Manifest:
    """Store a benchmark in VL-CheckList's or SugarCrepe's layout as the corpus `out`.

    `image_data` is Visual Genome's `image_data.json`, which tells which of its photos are COCO's.
    """
    if format not in READERS:
        raise OptionError(f"--format is one of {', '.join(READERS)}, not {format!r}.")
    folder = Path(folder)
    if not folder.is_dir():
        raise InputError(
            str(folder), "", "there is no such folder", "Give the folder of the benchmark's files"
        )
    key_of = cache(partial(image_key, coco_ids=_coco_ids(Path(image_data)) if image_data else None))
    record = read_whole_export(folder)
    seen: Counter[str] = Counter()
    tables, inputs, sources, captionless = [], {}, set(record.sources), 0
    for sheet in READERS[format](folder):
        inputs[Path(os.path.relpath(sheet.path, folder)).as_posix()] = _describe(sheet)
        captionless += sheet.captionless
        if sheet.labels["source"] == FLIPPED.rstrip("/"):
            problem = "vlfoil keeps the name `flipped` for pictures that it flips, so no source may have it"
            raise InputError(str(sheet.path), "", problem, "Rename the YAML file that names this file")
        if sheet.pairs:
            sources.add(sheet.labels["source"])
            keys = [key_of(image) for image, _, _ in sheet.pairs]
            tables.append(_rows(sheet, keys, seen, record.mirrored and _is_mirrored(sheet)))
    if not tables:
        raise InputError(str(folder), "", "its files hold no rows", "Check that they were copied whole")
    manifest = Manifest(
        origin=format,
        sources=sorted(sources),
        terms=record.terms,
        inputs=inputs,
        versions={"vlfoil": version("vlfoil")},
        drops={"no_caption": captionless} if captionless else {},
    )
    return write_corpus(out, pa.concat_tables(tables), manifest)


def _coco_ids(path: Path) -> dict[int, int]:
    photos = read_json(path, list[_Photo], '[{"image_id": 1, "coco_id": null}, ...]')
    found = {photo.image_id or photo.id: photo.coco_id for photo in photos if photo.coco_id is not None}
    if not found:
        raise InputError(str(path), "", "no record has a coco_id", "Give Visual Genome's image_data.json")
    return found


def _describe(sheet: Sheet) -> dict[str, str | int]:
    used, digest = len(sheet.pairs), hashlib.sha256(sheet.path.read_bytes()).hexdigest()
    return {"sha256": digest, "read": used + sheet.captionless, "used": used, "rejected": sheet.captionless}


def _is_mirrored(sheet: Sheet) -> bool:
    """Do the twins of an export still stand side by side?"""
    captions = [(positive, negative) for _, positive, negative in sheet.pairs]
    return captions[::2] == [(negative, positive) for positive, negative in captions[1::2]]


def _rows(sheet: Sheet, keys: list[str], seen: Counter[str], mirrored: bool) -> pa.Table:
    """`seen` counts the rows so far with each identity, as an import keeps repeated rows."""
    count, shared = len(keys), {**sheet.labels, "split": "test"}
    columns = {field.name: pa.repeat(pa.scalar(shared.get(field.name), field.type), count) for field in ROWS}
    for position, name in enumerate(("image", "positive", "negative")):
        columns[name] = pa.array([pair[position] for pair in sheet.pairs], pa.string())
    # A real folder of that name must not be taken for pictures that are to be flipped.
    columns["image"] = pc.replace_substring_regex(columns["image"], f"^{FLIPPED}", f"./{FLIPPED}")
    ids = []
    for identity in row_ids(pa.table(columns)):
        seen[identity] = occurrence = seen.get(identity, 0) + 1
        ids.append(f"{identity}-{occurrence}")
    columns |= {"id": pa.array(ids), "image_key": pa.array(keys)}
    if mirrored:
        columns["mirror_id"] = pa.array([ids[number ^ 1] for number in range(count)])
    return pa.table(columns)
