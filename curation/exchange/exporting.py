"""`vlfoil export`: a corpus in the layout of another evaluator, a harness, a trainer or the hub."""

import os
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from itertools import chain
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ...schemas.errors import OptionError
from ...schemas.manifest import Manifest
from ...schemas.options import check_choice
from ...schemas.rows import FLIPPED, fingerprint
from ...scoring.intervals import twin_positions
from ...scoring.score_inputs import ModelInputs
from ...scoring.selection import corpus_folder, listed_keys, select_split, without
from ...scoring.skips import Skips
from ...storage.corpus import open_corpus
from ...storage.credits import licences
from ...storage.export_folder import README, File, Record, check_export_folder, replace_export
from ...storage.pictures import ImageFolders, Pictures
from . import hub, negclip, sugarcrepe, vl_checklist
from .harnesses import HARNESSES
from .picture_files import Progress, undecodable

_EVALUATORS = {"vl-checklist": vl_checklist, "sugarcrepe": sugarcrepe}  # they read the user's own pictures
_EMBEDDING = ("hf", *HARNESSES)
DEFAULT_SPLITS = {**dict.fromkeys((*_EVALUATORS, *HARNESSES), "test"), "negclip": "train", "hf": "all"}


@dataclass(frozen=True)
class Exported:
    """Each count of rows that were left out includes their twins."""

    folder: Path
    split: str
    rows: int
    skipped: int  # rows whose picture is missing, unreadable or not as annotated
    fingerprint: str  # of the exported rows
    pictures: int = 0  # embedded in the folder
    without_hard_image: int = 0  # lines of NegCLIP's file
    flipped_left_out: int = 0  # rows whose flipped picture this layout has no place for
    excluded: int = 0  # rows on photos that `exclude_images` lists
    faults: list[str] = field(default_factory=list)  # of the skipped pictures that are there


def export(
    corpus: str | os.PathLike[str],
    *,
    format: str,
    out: str | os.PathLike[str],
    split: str | None = None,
    images: ImageFolders = None,
    skip_missing: bool = False,
    exclude_images: str | os.PathLike[str] | None = None,
    on_progress: Progress = lambda done, total: None,
    on_message: Callable[[str], None] = lambda message: None,
) -> Exported:
    """Write a corpus's rows to the folder `out`, shuffled, with twins side by side.

    The harnesses' formats and `hf` embed the pictures in `images`, and `negclip` gives their full paths.
    """
    check_choice("--format", format, DEFAULT_SPLITS)
    if images and format in _EVALUATORS:
        raise OptionError(f"--images serves the formats that hold pictures; leave it out for {format}.")
    source, out, split = corpus_folder(corpus), Path(out), split or DEFAULT_SPLITS[format]
    if out.resolve() == source.resolve():
        raise OptionError(f"--out {out} is the corpus itself. Choose another folder.")
    opened = open_corpus(source)
    manifest, in_split = opened.manifest, select_split(opened.rows, split)
    pictures = Pictures(images, source if format in _EMBEDDING else None)
    if format in HARNESSES and not pictures:
        raise OptionError(f"--format {format} holds the pictures. Give their folder with --images DIR.")
    if skip_missing and not pictures:
        raise OptionError("--skip-missing needs --images, to tell which pictures are missing.")
    if format != "hf":
        check_export_folder(out)

    wanted = without(in_split, "image_key", listed_keys(opened.rows, exclude_images, on_message))
    # Some evaluators skip a missing file silently, which would leave its twin unbalanced.
    possible = wanted if pictures or format == "hf" else without(wanted, "image", _flipped(wanted, manifest))
    if not len(possible):
        flipped = (
            f"every row is on a flipped picture, or its twin is, and --format {format} has no copy of it"
        )
        raise OptionError(
            f"Nothing is left to export: {flipped if len(wanted) else 'every photo is listed'}."
        )
    rows, faults = possible, []
    if pictures:
        skips = Skips(ModelInputs(images, source, None), skip_missing)
        rows = skips.usable(rows)
        if format in _EMBEDDING:  # a whole header does not show that the file is whole
            rows = skips.without_missing(rows, undecodable(pictures, rows, on_progress))
        faults = skips.found_faults()
    rows = shuffled(rows)
    done = Exported(
        out,
        split,
        len(rows),
        skipped=len(possible) - len(rows),
        fingerprint=manifest.fingerprint
        if len(rows) == manifest.rows
        else fingerprint(rows["id"].to_pylist()),
        pictures=pc.count_distinct(rows["image"]).as_py() if pictures and format in _EMBEDDING else 0,
        flipped_left_out=len(wanted) - len(possible),
        excluded=len(in_split) - len(wanted),
        faults=faults,
    )

    files: Iterable[File]
    usage: Sequence[str]
    if format == "hf":
        hub.write(out, rows, manifest, pictures, on_progress)
        return done
    if format in HARNESSES:
        harness = HARNESSES[format](rows, pictures, done.fingerprint, on_progress)
        files, usage = harness.files(), harness.usage()
    elif format in _EVALUATORS:
        files, usage = _EVALUATORS[format].write(rows, manifest).items(), _EVALUATORS[format].USAGE
    else:
        lines = negclip.training_lines(rows)
        done = replace(done, without_hard_image=sum(not line.hard_images for line in lines))
        files, usage = negclip.files(out, split, lines, pictures, on_progress), negclip.USAGE
    record = Record({}, manifest.sources, rows["mirror_id"].null_count == 0, manifest.terms)
    replace_export(out, chain(files, [(README, _readme(done, manifest, usage).encode())]), record)
    return done


def shuffled(rows: pa.Table) -> pa.Table:
    """Evaluators often read only a file's first rows, so any even number of them must be a fair sample."""
    ranks = np.empty(len(rows), int)
    ranks[pc.sort_indices(rows["id"]).to_numpy()] = np.random.RandomState(0).permutation(len(rows))
    twins_ranks = ranks[twin_positions(rows)]
    return rows.take(np.argsort(2 * np.minimum(ranks, twins_ranks) + (ranks > twins_ranks)))


def _flipped(rows: pa.Table, manifest: Manifest) -> list[str]:
    images = rows["image"]
    return images.filter(pc.starts_with(images, FLIPPED)).unique().to_pylist() if manifest.flipped else []


def _readme(exported: Exported, manifest: Manifest, usage: Sequence[str]) -> str:
    left_out = {
        "on flipped pictures, which this layout has no copy of": exported.flipped_left_out,
        "whose picture is missing, unreadable or not as annotated": exported.skipped,
        "on listed photos": exported.excluded,
    }
    lines = [
        "# vlfoil export",
        "",
        f"{exported.rows:,} rows (split: {exported.split}) of the corpus `{manifest.fingerprint}`.",
        f"The fingerprint of these rows is `{exported.fingerprint}`.",
        "They are shuffled, with twins side by side.",
        *(f"Left out: {rows:,} rows {why}, twins included." for why, rows in left_out.items() if rows),
        "",
        *usage,
        "",
        *licences(manifest),
    ]
    return "\n".join(lines) + "\n"
