"""`vlfoil export`: a corpus in the layout of another evaluator, a trainer or the hub."""

import os
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ...schemas.errors import InputError, OptionError
from ...schemas.manifest import Manifest
from ...schemas.rows import fingerprint
from ...scoring.intervals import twin_positions
from ...scoring.selection import corpus_folder, select_split, without
from ...storage.card import licences
from ...storage.corpus import open_corpus
from ...storage.export_folder import Record, replace_export
from ...storage.pictures import ImageFolders, PictureError, Pictures
from . import hub, negclip, sugarcrepe, vl_checklist

DEFAULT_SPLITS = {"vl-checklist": "test", "sugarcrepe": "test", "negclip": "train", "hf": "all"}
_TAKE_PICTURES = ("negclip", "hf")


@dataclass(frozen=True)
class Exported:
    folder: Path
    split: str
    rows: int
    skipped: int  # rows left out because their picture, or their twin's, is missing or unreadable
    fingerprint: str  # of the exported rows
    pictures: int = 0  # embedded in the folder
    without_hard_image: int = 0  # lines of NegCLIP's file


def export(
    corpus: str | os.PathLike[str],
    *,
    format: str,
    out: str | os.PathLike[str],
    split: str | None = None,
    images: ImageFolders = None,
    skip_missing: bool = False,
    on_progress: Callable[[int, int], None] = lambda done, total: None,
) -> Exported:
    """Write a corpus's rows to the folder `out`, shuffled, with twins side by side.

    With `images`, `hf` embeds the pictures and `negclip` gives their full paths.
    """
    if format not in DEFAULT_SPLITS:
        raise OptionError(f"--format is one of {', '.join(DEFAULT_SPLITS)}, not {format!r}.")
    if images and format not in _TAKE_PICTURES:
        raise OptionError(
            f"--images serves the formats {' and '.join(_TAKE_PICTURES)}; leave it out for {format}."
        )
    source, out, split = corpus_folder(corpus), Path(out), split or DEFAULT_SPLITS[format]
    if out.resolve() == source.resolve():
        raise OptionError(f"--out {out} is the corpus itself. Choose another folder.")
    opened = open_corpus(source)
    manifest, chosen = opened.manifest, select_split(opened.rows, split)
    pictures = Pictures(images, source if format == "hf" else None)
    if skip_missing and not pictures:
        raise OptionError("--skip-missing needs --images, to tell which pictures are missing.")
    rows = shuffled(_with_pictures(chosen, pictures, skip_missing) if pictures else chosen)
    whole = len(rows) == manifest.rows
    digest = manifest.fingerprint if whole else fingerprint(rows["id"].to_pylist())
    done = Exported(out, split, len(rows), len(chosen) - len(rows), digest)

    if format == "hf":
        written = hub.write(out, rows, manifest, pictures, on_progress)
        return replace(done, pictures=sum(file.rows for file in written.images))
    if format == "negclip":
        lines = negclip.training_lines(rows)
        done = replace(done, without_hard_image=sum(not line.hard_images for line in lines))
        named = pc.unique(rows["image"]).to_pylist() if pictures else []
        paths = {image: str(pictures.path(image)) for image in named}
        files, usage = {f"{split}_neg_clip.tsv": negclip.encode(lines, paths)}, list(negclip.USAGE)
    else:
        layout = vl_checklist if format == "vl-checklist" else sugarcrepe
        files, usage = layout.write(rows, manifest), list(layout.USAGE)
    files["README.md"] = _readme(done, manifest, usage).encode()
    record = Record({}, manifest.sources, rows["mirror_id"].null_count == 0, manifest.terms)
    replace_export(out, files.items(), record)
    return done


def shuffled(rows: pa.Table) -> pa.Table:
    """Evaluators often read only a file's first rows, so any even number of them must be a fair sample."""
    ranks = np.empty(len(rows), int)
    ranks[pc.sort_indices(rows["id"]).to_numpy()] = np.random.RandomState(0).permutation(len(rows))
    twins_ranks = ranks[twin_positions(rows)]
    return rows.take(np.argsort(2 * np.minimum(ranks, twins_ranks) + (ranks > twins_ranks)))


def _with_pictures(rows: pa.Table, pictures: Pictures, skip_missing: bool) -> pa.Table:
    images, faults = pc.unique(rows["image"]).to_pylist(), {}
    for image in images:
        try:
            pictures.check(image)
        except PictureError as error:
            faults[image] = error.args
    kept = without(rows, "image", faults)
    if faults and not (skip_missing and len(kept)):
        path, _, fault, _ = next(iter(faults.values()))
        problem = f"{fault}; {len(faults):,} of {len(images):,} pictures are missing or unreadable"
        remedy = "Check --images" + (", or leave their rows out with --skip-missing" if len(kept) else "")
        raise InputError(path, "", problem, remedy)
    return kept


def _readme(exported: Exported, manifest: Manifest, usage: Sequence[str]) -> str:
    lines = [
        "# vlfoil export",
        "",
        f"{exported.rows:,} rows (split: {exported.split}) of the corpus `{manifest.fingerprint}`.",
        f"The fingerprint of these rows is `{exported.fingerprint}`.",
        "They are shuffled, with twins side by side.",
        "",
        *usage,
        "",
        *licences(manifest),
    ]
    return "\n".join(lines) + "\n"
