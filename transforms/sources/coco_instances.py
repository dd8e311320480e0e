"""Read a file in COCO's format, which LVIS shares: one JSON object of images, annotations and categories."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import chain
from typing import IO, Any

import msgspec
import numpy as np
import pyarrow as pa
from msgspec import Struct

from ...schemas.errors import InputError
from ...schemas.facts import Fact, Mark
from .boxes import Boxes, around, check_convention, from_extents
from .records import Records, decode_records
from .sections import read_sections
from .source import Opened
from .splitter import ARRAY, Chunk
from .table import FactTable, image_table, owners_of, strings
from .tally import Tally

_CORNERS = "Write each `bbox` as x, y, width and height in pixels, as COCO does"
_IMAGES_A_STEP = 10_000
Id = int | str


class Image(Struct, gc=False):
    id: Id
    file_name: str | None = None
    coco_url: str | None = None
    width: float | None = None
    height: float | None = None
    neg_category_ids: tuple[Id, ...] | None = None
    not_exhaustive_category_ids: tuple[Id, ...] | None = None


class Annotation(Struct, gc=False):
    image_id: Id
    category_id: Id | None = None
    bbox: tuple[float, ...] | None = None
    iscrowd: bool | None = None
    ignore: bool | None = None
    segmentation: msgspec.Raw = msgspec.Raw()  # decoded only where there is no box


class Category(Struct, gc=False):
    id: Id
    name: str | int
    supercategory: str | None = None


_SHAPES = {"images": Image, "annotations": Annotation, "categories": Category}


def sections(
    stream: IO[bytes], name: str, shapes: Mapping[str, Any] = _SHAPES
) -> Iterator[tuple[str, Records[Any]]]:
    def decode(key: str, chunk: Chunk) -> Records[Any]:
        return decode_records(name, shapes.get(key, msgspec.Raw), ARRAY, chunk)

    return ((key, records) for key, records in read_sections(stream, name, decode) if key in shapes)


def _columns(items: Sequence[Annotation]) -> tuple[pa.Array, pa.Array, Boxes, np.ndarray]:
    """The ids of the annotations' images and classes, their boxes and their marks."""
    marks = [Mark.CROWD if item.iscrowd else Mark.DIFFICULT if item.ignore else 0 for item in items]
    return (
        strings([str(item.image_id) for item in items]),
        strings([str(item.category_id) for item in items]),
        from_extents(item.bbox or _outline(item.segmentation) for item in items),
        np.array(marks, np.int8),
    )


def _numbered(ids: Sequence[pa.Array]) -> tuple[np.ndarray, list[str]]:
    """Each id's number, and the distinct ids."""
    encoded = pa.concat_arrays(ids).dictionary_encode()
    return encoded.indices.to_numpy(), encoded.dictionary.to_pylist()


def _outline(segmentation: msgspec.Raw) -> Sequence[float] | None:
    try:
        return around(list(chain.from_iterable(msgspec.json.decode(segmentation, type=list[list[float]]))))
    except msgspec.DecodeError:  # a run-length mask, or nothing
        return None


def read_instances(file: Opened, facts: FactTable) -> Iterator[Tally]:
    tally, columns = Tally(), [_columns([])]
    listed: dict[str, list[Any]] = {"images": [], "categories": []}
    for key, records in sections(file.stream, file.name):  # they come in any order
        columns.append(_columns(records.items)) if key == "annotations" else listed[key].extend(records.items)
        tally.add(records.tally)
    images, paths = listed["images"], file.context.kept[file.name]
    (image, image_ids), (category, class_ids) = (_numbered([part[n] for part in columns]) for n in (0, 1))
    boxes, marks = (np.concatenate([part[n] for part in columns]) for n in (2, 3))
    columns.clear()
    names = _class_names(listed["categories"], set(class_ids), file.name)

    rows = _rows_by_id(images, paths, file.name, tally)
    owners = np.array([rows.get(key, -1) for key in image_ids], np.intp)[image]
    labels = strings([names.get(key) for key in class_ids]).take(category)
    unnamed = labels.is_null().to_numpy(zero_copy_only=False)
    for lost, numbers, keys, reason in (
        (owners < 0, image, image_ids, "image_id is no usable image's"),
        (unnamed & (owners >= 0), category, class_ids, "category_id is no category's"),
    ):
        for n in np.flatnonzero(lost).tolist():
            tally.reject(file.name, f"annotation {n + 1}", f"its {reason}", keys[numbers[n]].encode())
    # A thing that was lost may be of any class.
    doubtful = set(owners[unnamed].tolist())
    kept = np.flatnonzero((owners >= 0) & ~unnamed)
    kept = kept[np.argsort(owners[kept], kind="stable")]
    owners, labels, boxes, marks = owners[kept], labels.take(kept), boxes[kept], marks[kept]
    table = image_table(paths, list(map(file.context.key_of, paths)), [(i.width, i.height) for i in images])
    check_convention(file.name, boxes, np.column_stack([table["width"], table["height"]])[owners], _CORNERS)
    yield tally

    usable = np.array(sorted(rows.values()), np.intp)
    partial_labels = any(image.neg_category_ids is not None for image in images)
    for start in range(0, len(usable), _IMAGES_A_STEP):
        step = usable[start : start + _IMAGES_A_STEP]
        part = slice(*np.searchsorted(owners, [step[0], step[-1] + 1]))
        facts.start(table.take(step))
        own = np.searchsorted(step, owners[part])
        facts.add_things(own, labels[part], boxes[part], marks[part])
        sure = np.flatnonzero([row not in doubtful for row in step.tolist()])
        if partial_labels:
            _add_exhaustive([images[row] for row in step.tolist()], sure, own, labels[part], names, facts)
        else:
            facts.add_complete(sure, list(names.values()))
        yield Tally()


def _class_names(categories: Sequence[Category], used_ids: set[str], file: str) -> dict[str, str]:
    """By id, without Roboflow's category that only groups the others, or a background class."""
    if not categories:
        raise InputError(file, "", "it has no `categories`", "Add the list of each class's `id` and `name`")
    groups = Counter(
        category.supercategory for category in categories if category.supercategory != category.name
    )
    names: dict[str, str] = {}
    for category in categories:
        key, name = str(category.id), str(category.name)
        groups_others = name in groups or (category.supercategory == "none" and str(category.id) == "0")
        if key not in used_ids and (groups_others or name.strip("_").lower() == "background"):
            continue
        if names.setdefault(key, name) != name:
            problem = f"the categories {names[key]!r} and {name!r} both have the id {key}"
            raise InputError(file, "", problem, "Give each category an id of its own")
    return names


def _rows_by_id(images: Sequence[Image], paths: Sequence[str], file: str, tally: Tally) -> dict[str, int]:
    rows: dict[str, int] = {}
    for row, (image, path) in enumerate(zip(images, paths, strict=True)):
        if not path:
            tally.reject(file, f"image {row + 1}", "it has no `file_name`", msgspec.json.encode(image))
        elif (first := paths[rows.setdefault(str(image.id), row)]) != path:
            problem = f"the images {first} and {path} both have the id {image.id}, so their boxes are mixed"
            raise InputError(
                file, "", problem, "Give each image an id of its own, or keep merged files apart"
            )
    return rows


def _add_exhaustive(
    images: Sequence[Image],
    sure: np.ndarray,
    owners: np.ndarray,
    labels: Any,
    names: Mapping[str, str],
    facts: FactTable,
) -> None:
    """LVIS checked each image for a few classes only."""
    present: list[set[str]] = [set() for _ in images]
    for owner, label in zip(owners.tolist(), labels.to_pylist(), strict=True):
        present[owner].add(label)

    def named(ids: Sequence[Id] | None) -> set[str]:
        return {names[key] for key in map(str, ids or ()) if key in names}

    alike = defaultdict(set)  # classes that were renamed to one noun count only together
    for name in names.values():
        alike[facts.noun(name)].add(name)
    groups = []
    for n in sure.tolist():
        checked = (present[n] | named(images[n].neg_category_ids)) - named(
            images[n].not_exhaustive_category_ids
        )
        groups.append(sorted(name for name in checked if alike[facts.noun(name)] <= checked))
    facts.add(Fact.EXHAUSTIVE, sure[owners_of(groups)], list(chain.from_iterable(groups)))
