"""SugarCrepe's layout: one JSON object of numbered rows for each edit and aspect."""

from collections.abc import Iterator
from pathlib import Path

import msgspec
import pyarrow as pa

from ...schemas.errors import InputError
from ...schemas.manifest import Manifest
from ...scoring.metrics import group_rows
from .sheets import Sheet, ascii_json, image_path, read_json

USAGE = (
    "Give SugarCrepe's `main_eval.py` this folder as `--data_root`, and your images folder as",
    "`--coco_image_root`. It opens seven files by name: keep in its `data_dict` those that are here.",
)
_SHORT = {"object": "obj", "attribute": "att", "relation": "rel"}
_FILES = {
    f"{edit}_{short}": (edit, aspect)
    for edit in ("add", "replace", "swap")
    for aspect, short in _SHORT.items()
}


class _Row(msgspec.Struct, gc=False):
    filename: str
    caption: str
    negative_caption: str


def read(folder: Path) -> Iterator[Sheet]:
    # The authors' repository keeps the files in data/.
    files = _files(folder) or _files(folder / "data")
    if not files:
        problem = "it has no file named <add|replace|swap>_<obj|att|rel>.json"
        raise InputError(str(folder), "", problem, "Give the folder that holds SugarCrepe's JSON files")
    for file in files:
        records = read_json(file, dict[str, _Row], '{"0": {"filename", "caption", "negative_caption"}, ...}')
        edit, aspect = _FILES[file.stem]
        pairs = [
            (image_path(row.filename, file, key), row.caption, row.negative_caption)
            for key, row in records.items()
        ]
        yield Sheet(
            file, {"source": "sugarcrepe", "subset": file.stem, "edit": edit, "aspect": aspect}, pairs
        )


def _files(folder: Path) -> list[Path]:
    return sorted(file for file in folder.glob("*.json") if file.stem in _FILES)


def write(rows: pa.Table, manifest: Manifest) -> dict[str, bytes]:
    """Each file's name and contents. There are no empty files, as the evaluator divides by their length."""
    files = {}
    for (edit, aspect), members in group_rows(rows, "edit", "aspect").items():
        columns = rows.select(["image", "positive", "negative"]).take(members).to_pydict().values()
        files[f"{edit}_{_SHORT[aspect]}.json"] = ascii_json(dict(enumerate(map(_Row, *columns))))
    return files
