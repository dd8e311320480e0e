"""VL-CheckList's layout: a YAML file for each cell and source, which names a JSON file of rows."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

import msgspec
import numpy as np
import pyarrow as pa
import yaml

from ...schemas.errors import InputError
from ...schemas.manifest import Manifest
from ...schemas.taxonomy import ASPECTS, CELLS, cells_of
from ...scoring.metrics import group_rows
from .sheets import Sheet, ascii_json, image_path, read_json, read_text

INDEX = "corpus/v1"
USAGE = (
    "Run VL-CheckList's evaluator from this folder. It looks for pictures below each YAML file's `IMG_ROOT`,",
    "and silently skips those that are missing: link here what your images folder holds, such as `vg/`.",
    "An object row is in both a size file and a location file.",
)
_IMAGE_FOLDERS = {"vg": "vg/", "vaw": "vg/", "swig": "swig/", "hake": "hake/"}
# The authors split two sources into a file for each role.
_ROLE = re.compile(r"(?<=^vg)_(obj|subj)$|(?<=^swig)_(agent|destination|item|place|tool)$")
_FOLDER = re.compile(
    rf"(?P<aspect>{'|'.join(ASPECTS)})(/(?P<edit>swap|add))?"
    r"(/size/(?P<size>\w+)|/location/(?P<location>\w+)|/(?P<kind>\w+))?"
)


class _Entry(msgspec.Struct, rename="upper"):
    anno_path: str
    img_root: str | None = None


class _Captions(msgspec.Struct, rename="upper", gc=False):
    # Tuples, as millions of lists would keep the garbage collector busy.
    pos: tuple[str, ...]
    neg: tuple[str, ...]


def read(folder: Path) -> Iterator[Sheet]:
    entries = sorted(folder.joinpath(INDEX).rglob("[!.]*.yaml"))
    if not entries:
        problem = f"it has no {INDEX}/<Aspect>/.../<source>.yaml"
        raise InputError(
            str(folder), "", problem, "Give the folder that holds VL-CheckList's corpus/ and data/"
        )
    for path in entries:
        labels, entry = _labels(path, folder / INDEX), _entry(path)
        file = folder / entry.anno_path
        records = read_json(file, list[tuple[str, _Captions]], '[[path, {"POS": [...], "NEG": [...]}], ...]')
        root = _image_root(labels["source"], entry.img_root or "")
        pairs = [
            (root + image_path(image, file, number), captions.pos[0], captions.neg[0])
            for number, (image, captions) in enumerate(records)
            if captions.pos and captions.neg
        ]
        yield Sheet(file, labels, pairs, len(records) - len(pairs))


def _entry(path: Path) -> _Entry:
    try:
        return msgspec.convert(yaml.safe_load(read_text(path)), _Entry)
    except (yaml.YAMLError, msgspec.ValidationError) as error:
        problem = " ".join(str(error).split())
        raise InputError(str(path), "", problem, "It must be YAML with ANNO_PATH and IMG_ROOT") from error


def _labels(path: Path, index: Path) -> dict[str, str]:
    """Read the cell and the source from an entry's path."""
    name = path.relative_to(index).with_suffix("")
    found = _FOLDER.fullmatch(name.parent.as_posix().lower())
    if not found or set(cells_of(*found.group("aspect", "kind", "size", "location"))) - set(CELLS):
        remedy = "Move it to a folder such as Object/Size/small, Attribute/color or Relation/spatial"
        raise InputError(str(path), "", "its folder names none of the 13 cells", remedy)
    stated = {column: value for column, value in found.groupdict().items() if value}
    return {"source": _ROLE.sub("", name.name), "subset": name.as_posix(), "edit": "replace", **stated}


def _image_root(source: str, stated: str) -> str:
    """Where a file's paths start. Users point IMG_ROOT at their own disks, so it comes second."""
    if source in _IMAGE_FOLDERS:
        return _IMAGE_FOLDERS[source]
    root = posixpath.normpath(stated)
    return "" if root.partition("/")[0] in ("", ".", "..") else f"{root}/"


def write(rows: pa.Table, manifest: Manifest) -> dict[str, bytes]:
    """Each file's name and contents."""
    parts = defaultdict(list)
    groups = group_rows(rows, "source", "subset", "edit", "aspect", "kind", "size", "location")
    for (source, subset, edit, aspect, *place), members in groups.items():
        # Imported rows go back to the files that they came from, as the paper's averaging is by file.
        stem = subset.rpartition("/")[2] if manifest.origin == "vl-checklist" else source
        for cell in cells_of(aspect, *place) or [aspect]:
            parts[f"{_folder(cell, edit)}/{_file_name(stem)}", source].append(members)

    files = {}
    for (name, source), pieces in parts.items():
        own = rows.select(["image", "positive", "negative"]).take(np.sort(np.concatenate(pieces)))
        images, positives, negatives = own.to_pydict().values()
        root = _IMAGE_FOLDERS.get(source, "./")
        records = [
            (image.removeprefix(root), _Captions((positive,), (negative,)))
            for image, positive, negative in zip(images, positives, negatives, strict=True)
        ]
        entry = {"ANNO_PATH": f"data/{name}.json", "IMG_ROOT": root, "TYPE": "TUPLE_JSON"}
        files[entry["ANNO_PATH"]] = ascii_json(records)
        files[f"{INDEX}/{name}.yaml"] = (
            f"# vlfoil corpus {manifest.fingerprint}\n{yaml.safe_dump(entry)}".encode()
        )
    return files


def _folder(cell: str, edit: str) -> str:
    """`Object/Size/small`. Any edit but replacement has its own folder: `Attribute/swap/color`."""
    aspect, *place = cell.split("/")
    if len(place) == 2:
        place[0] = place[0].title()
    return "/".join([aspect.title(), *([edit] if edit != "replace" else []), *place])


def _file_name(source: str) -> str:
    return re.sub(r"^\.|[/\\]", "_", source)
