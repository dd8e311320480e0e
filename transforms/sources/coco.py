"""COCO's format, which LVIS shares: one JSON object of images, annotations and categories."""

import re
from codecs import BOM_UTF8
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from itertools import chain
from posixpath import basename, dirname
from typing import IO, Any

import msgspec
import numpy as np
from msgspec import Struct

from ...schemas.errors import InputError
from ...schemas.facts import Fact, Mark
from ...schemas.manifest import Terms
from .archives import read_members, unpacked_name
from .boxes import around, check_convention, from_extents
from .context import Context
from .listing import MOST_DOCUMENTS, SourceFolder, as_path, stem_of
from .records import Records, decode_records
from .sections import read_sections
from .source import Found, InputFile, Opened, Photo, Pictures, Published, Reader, Source
from .splitter import ARRAY, Chunk
from .table import FactTable, image_table, owners_of, stays_inside, strings
from .tally import Tally

COCO = Terms(
    "COCO",
    "Lin et al., 2014",
    "CC BY 4.0 for the annotations; each photo keeps its own Flickr licence",
    "https://cocodataset.org",
)
LVIS = Terms(
    "LVIS",
    "Gupta et al., 2019",
    "CC BY 4.0 for the annotations; the photos are COCO's",
    "https://www.lvisdataset.org",
)
_HOME = "http://images.cocodataset.org"
_COCO_URL = re.compile(r"(?:cocodataset|mscoco)\.org/(?:.*/)?((?:\w+/)(?:COCO_\w+_)?(\d+)(\.jpg)?)$")
_NAMED_AS_INSTANCES = re.compile(r"instances_.*|.*\.coco\.json|lvis_v.*")
_NOT_INSTANCES = re.compile(r"(captions|person_keypoints|stuff|panoptic|densepose)_.*|.*image_info.*")
_START = re.compile(rb'(?s){(\s*"(info|licenses|images)"\s*:|.*"(annotations|categories)"\s*:\s*\[)')
_ARCHIVE = re.compile(r"annotations_trainval\d+\.zip")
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


def _sections(
    stream: IO[bytes], name: str, shapes: Mapping[str, Any] = _SHAPES
) -> Iterator[tuple[str, Records[Any]]]:
    def decode(key: str, chunk: Chunk) -> Records[Any]:
        return decode_records(name, shapes.get(key, msgspec.Raw), ARRAY, chunk)

    return ((key, records) for key, records in read_sections(stream, name, decode) if key in shapes)


def _first_records(stream: IO[bytes], name: str) -> Iterator[dict[str, dict[str, Any]]]:
    """A file's first image and annotation, if it starts as COCO's do or is named as one."""
    first: dict[str, dict[str, Any]] = {}
    head = stream.read(1 << 16).removeprefix(BOM_UTF8).lstrip()
    named = _NAMED_AS_INSTANCES.fullmatch(unpacked_name(name).rpartition("/")[2])
    if _START.match(head) or (named and not head.startswith(b"[")):  # an array holds a detector's results
        stream.seek(0)
        for key, records in _sections(stream, name, dict.fromkeys(("images", "annotations"), msgspec.Raw)):
            if key not in first and bytes(records.items[0]).startswith(b"{"):
                first[key] = msgspec.json.decode(records.items[0])
            if len(first) == 2:
                break
    yield first


def _first_image(folder: SourceFolder, file: InputFile) -> dict[str, Any] | None:
    """None if the file holds no instances."""
    with folder.data.open(file.name) as stream:
        first = next(read_members(stream, file.name, file.holds, _first_records))
    return first.get("images") if {"category_id", "bbox"} & first.get("annotations", {}).keys() else None


def _terms(images: Sequence[Mapping[str, Any]]) -> Terms | None:
    """Converters copy COCO's `info` into other data, so only a photo's address shows whose it is."""
    is_lvis = {
        "neg_category_ids" in image for image in images if _COCO_URL.search(str(image.get("coco_url")))
    }
    owners = [msgspec.structs.astuple(LVIS if lvis else COCO) for lvis in sorted(is_lvis)]
    return Terms(*map("; ".join, zip(*owners, strict=True))) if owners else None


def find(folder: SourceFolder) -> Found | None:
    files: dict[str, InputFile] = {}
    spare, images = [], []
    candidates = [p for p in folder.documents if unpacked_name(p).endswith(".json") or _ARCHIVE.search(p)]
    crowded = Counter(map(dirname, candidates))
    for path in sorted(candidates, key=lambda path: (unpacked_name(path) != path, path)):
        name, is_archive = basename(unpacked_name(path)), bool(_ARCHIVE.search(path))
        if crowded[dirname(path)] > MOST_DOCUMENTS and not _NAMED_AS_INSTANCES.fullmatch(name):
            continue
        holds = "instances_*.json" if is_archive else "*.json"
        file = InputFile(path, folder.sizes[path], folder.name, SOURCE.name, "instances", holds)
        if unpacked_name(path) in files or (is_archive and files) or _NOT_INSTANCES.fullmatch(name):
            spare.append(path)
        elif (image := _first_image(folder, file)) is not None:
            files[unpacked_name(path)] = file
            images.append(image)
    found = list(files.values())
    return (
        Found(found, _terms(images), spare=spare, survey=partial(_survey, folder, found)) if found else None
    )


def _survey(folder: SourceFolder, files: Sequence[InputFile], context: Context) -> Iterator[Photo]:
    """Find each image's picture. Reading stops where `images` ends."""
    context.named_by_stem.add(folder.name)

    def images_of(stream: IO[bytes], name: str) -> Iterator[tuple[str, list[Image]]]:
        def decode(key: str, chunk: Chunk) -> list[Image]:
            return decode_records(name, Image if key == "images" else msgspec.Raw, ARRAY, chunk).items

        images: list[Image] = []
        for key, items in read_sections(stream, name, decode):
            if key == "images":
                images += items
            elif images:
                break
        yield name, images

    for file in files:
        with folder.data.open(file.name) as stream:
            for name, images in read_members(stream, file.name, file.holds, images_of):
                photos = _locate(images, name, folder)
                context.kept[name] = [photo.path for photo in photos]
                yield from (photo for photo in photos if photo.path)


def _locate(images: Sequence[Image], file: str, folder: SourceFolder) -> list[Photo]:
    """Where each picture lies below DATA, or would lie; "" if its record does not say."""
    urls = [_COCO_URL.search(image.coco_url or "") for image in images]
    official = [url[1] if url and url[3] else "" for url in urls]
    stated = [as_path(image.file_name or image.coco_url or "") for image in images]
    found: list[str | None] = [None] * len(images)
    if pictures := folder.data.pictures_by_stem:
        for n, (name, other) in enumerate(zip(stated, official, strict=True)):
            found[n] = folder.nearest_picture(name, file)
            if other and not found[n]:  # LVIS's photos may lie in COCO's folder
                anywhere = (path for path in pictures.get(stem_of(other), ()) if path.endswith(other))
                found[n] = folder.nearest_picture(other, file) or next(anywhere, None)
    homes = Counter(path.removesuffix(name) for path, name in zip(found, stated, strict=True) if path)
    usual = next((home for home, _ in homes.most_common(1) if home.endswith("/") or not home), None)
    root, split = _layout(file)

    def expected(name: str, other: str) -> str:
        if other:
            return root + other
        name = name if stays_inside(name) and ":/" not in name else name.rpartition("/")[2]
        home = usual if usual is not None else root if "/" in name else root + split
        return name and home + name

    return [
        Photo(path or expected(name, other), url and int(url[2]))
        for path, name, other, url in zip(found, stated, official, urls, strict=True)
    ]


def _layout(file: str) -> tuple[str, str]:
    """The dataset's folder, and the one below it in which this file's pictures usually lie."""
    found = re.fullmatch(r"(?i)(.*?)((?:\bannotations[^/]*/)*)(?:instances_(\w+)\.json[^/]*|[^/]*)", file)
    assert found
    root, inner, split = found.groups()
    return root, "images/" if split == "default" else f"{split}/" if split else "images/" if inner else ""


@dataclass
class _Instances:
    """A file's annotations as columns. Its sections come in any order, so ids are numbered as met."""

    image_numbers: dict[str, int] = field(default_factory=dict)
    class_numbers: dict[str, int] = field(default_factory=dict)
    columns: list[tuple[np.ndarray, ...]] = field(default_factory=list)

    def add(self, items: Sequence[Annotation]) -> None:
        images, classes = self.image_numbers, self.class_numbers
        boxes = from_extents(item.bbox or _outline(item.segmentation) for item in items)
        marks = [Mark.CROWD if item.iscrowd else Mark.DIFFICULT if item.ignore else 0 for item in items]
        self.columns.append(
            (
                np.array([images.setdefault(str(item.image_id), len(images)) for item in items], np.intp),
                np.array(
                    [classes.setdefault(str(item.category_id), len(classes)) for item in items], np.intp
                ),
                boxes,
                np.array(marks, np.int8),
            )
        )


def _outline(segmentation: msgspec.Raw) -> Sequence[float] | None:
    try:
        return around(list(chain.from_iterable(msgspec.json.decode(segmentation, type=list[list[float]]))))
    except msgspec.DecodeError:  # a run-length mask, or nothing
        return None


def read_instances(file: Opened, facts: FactTable) -> Iterator[Tally]:
    tally, instances = Tally(), _Instances()
    listed: dict[str, list[Any]] = {"images": [], "categories": []}
    instances.add([])
    for key, records in _sections(file.stream, file.name):
        instances.add(records.items) if key == "annotations" else listed[key].extend(records.items)
        tally.add(records.tally)
    images, paths = listed["images"], file.context.kept[file.name]
    names = _class_names(listed["categories"], instances, file.name)
    image, category, boxes, marks = (
        np.concatenate(column) for column in zip(*instances.columns, strict=True)
    )
    instances.columns.clear()

    rows = _rows_by_id(images, paths, file.name, tally)
    owners = np.array([rows.get(key, -1) for key in instances.image_numbers], np.intp)[image]
    labels = strings([names.get(key) for key in instances.class_numbers]).take(category)
    unnamed = labels.is_null().to_numpy(zero_copy_only=False)
    for lost, numbers, keys, reason in (
        (owners < 0, image, list(instances.image_numbers), "image_id is no usable image's"),
        (unnamed & (owners >= 0), category, list(instances.class_numbers), "category_id is no category's"),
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


def _class_names(categories: Sequence[Category], instances: _Instances, file: str) -> dict[str, str]:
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
        if key not in instances.class_numbers and (groups_others or name.strip("_").lower() == "background"):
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


SOURCE = Source(
    name="coco",
    find=find,
    readers={"instances": Reader(read_instances, splits=False)},
    terms=COCO,
    downloads=(
        Published(
            "coco",
            "annotations_trainval2017.zip",
            f"{_HOME}/annotations",
            holds="instances_val2017.json",
            into="annotations/",
        ),
    ),
    pictures=(Pictures("coco", "val2017.zip", f"{_HOME}/zips", into="val2017/", rough_bytes=820 * 10**6),),
)
