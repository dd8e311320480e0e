"""A user's own annotations: one scene a line."""

import re
from codecs import BOM_UTF8
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import chain
from typing import IO, Annotated, Any, Literal

import numpy as np
from msgspec import Meta, Raw, Struct, ValidationError

from ...schemas.facts import Fact
from . import faults
from .archives import read_members
from .boxes import Boxes, check_convention, from_extents
from .context import Context
from .lines import read_lines
from .listing import MOST_DOCUMENTS, SourceFolder, as_path
from .readers import reader
from .records import Records, decode_records, decoder_of
from .scene_keys import check_keys
from .source import Found, InputFile, Photo, Source
from .splitter import ARRAY, read_chunks
from .table import BAD_PATH, FactTable, image_table, owners_of, stays_inside

_Side = Annotated[float, Meta(ge=1)]


_SCENE_KEYS = re.compile(rb'(?s)(?=.*"image"\s*:)(?=.*"objects"\s*:)')
_SAMPLE_SCENES, _NO_BOUND = 5000, 1e12
_CORNERS = 'Add "box_format": "xyxy" to each scene, or "xywh" if they are widths and heights after all'


class Thing(Struct, gc=False):
    name: str
    id: int | str | None = None
    box: tuple[float, float, float, float] | None = None
    attributes: list[str] | None = None


class Relation(Struct, gc=False):
    subject: int | str
    predicate: str
    object: int | str


class Scene(Struct, gc=False):
    image: str
    objects: list[Thing]
    width: _Side | None = None
    height: _Side | None = None
    relations: list[Relation] | None = None
    coco_id: int | None = None
    complete: bool | list[str] | None = None
    box_format: Literal["xywh", "xyxy"] | None = None

    def __post_init__(self) -> None:
        self.image = as_path(self.image)
        if self.image.startswith("/") or ":/" in self.image:
            raise ValueError(
                f"`image` is absolute ({self.image}); write the path below the folder of --images"
            )
        if not stays_inside(self.image):
            raise ValueError(BAD_PATH)
        if not (self.width and self.height) and any(thing.box for thing in self.objects):
            raise ValueError("a scene with boxes needs its `width` and `height`")
        ids = [str(thing.id) for thing in self.objects if thing.id is not None]
        if len(set(ids)) < len(ids):
            raise ValueError("two objects have the same `id`")
        ends = {str(end) for relation in self.relations or () for end in (relation.subject, relation.object)}
        if unknown := ends.difference(ids):
            raise ValueError(f"a relation names {min(unknown)!r}, which is no object's `id`")


class _PlainThing(Thing, forbid_unknown_fields=True, gc=False):
    pass


class _PlainScene(Scene, forbid_unknown_fields=True, gc=False):
    """With the format's keys alone, so that none needs a look."""

    objects: list[_PlainThing]  # type: ignore[assignment]


def _decode(records: Records[Any]) -> None:
    """Put scenes in place of the records' texts."""
    try:
        records.items = list(map(decoder_of(_PlainScene).decode, records.items))
        return
    except ValidationError:
        texts, records.items = records.find_origins(), []
    for place, text in texts:
        try:
            records.items.append(decoder_of(Scene).decode(text))
        except ValidationError as error:
            records.tally.reject(records.file, place, str(error), text.strip())
        else:
            known = Scene.__struct_fields__, Thing.__struct_fields__
            check_keys(decoder_of(Any).decode(text), known, records.file, place, records.tally)


def _boxes(scenes: Sequence[Scene]) -> Boxes:
    boxes = from_extents(thing.box for scene in scenes for thing in scene.objects)
    corners = np.array([scene.box_format == "xyxy" for scene in scenes], bool)[
        owners_of(s.objects for s in scenes)
    ]
    boxes[corners, 2:] -= boxes[corners, :2]
    return boxes


def _add_completeness(scenes: Sequence[Scene], nouns: Sequence[str], facts: FactTable) -> None:
    lists = defaultdict(list)
    for n, scene in enumerate(scenes):
        if scene.complete:
            lists[None if scene.complete is True else tuple(scene.complete)].append(n)
    for listed, owners in lists.items():
        facts.add_complete(np.array(owners), listed or nouns)


def read_scenes(records: Records[Any], context: Context, facts: FactTable) -> None:
    _decode(records)
    scenes: list[Scene] = records.items
    keys = [context.key_of(scene.image) for scene in scenes]
    stated_keys = (
        (key, scene.coco_id) for key, scene in zip(keys, scenes, strict=True) if scene.coco_id is not None
    )
    records.tally.note("coco_id_not_used", sum(key != f"coco/{coco_id}" for key, coco_id in stated_keys))
    facts.start(image_table([s.image for s in scenes], keys, [(s.width, s.height) for s in scenes]))
    _add_completeness(scenes, context.kept[f"{facts.source} complete nouns"], facts)
    groups = [scene.objects for scene in scenes]
    things, owners = list(chain.from_iterable(groups)), owners_of(groups)
    numbers = facts.add_things(owners, [thing.name for thing in things], _boxes(scenes))
    facts.add_attributes(owners, numbers, [thing.attributes or () for thing in things])

    places = {
        (scene, str(thing.id)): n
        for n, (scene, thing) in enumerate(zip(owners.tolist(), things, strict=True))
    }
    stated = [(n, relation) for n, scene in enumerate(scenes) for relation in scene.relations or ()]
    kept = [(n, relation) for n, relation in stated if str(relation.subject) != str(relation.object)]
    records.tally.note("relation_to_itself", len(stated) - len(kept))
    first = np.array([places[n, str(relation.subject)] for n, relation in kept], np.intp)
    second = np.array([places[n, str(relation.object)] for n, relation in kept], np.intp)
    predicates = [relation.predicate for _, relation in kept]
    facts.add(Fact.RELATION, owners[first], None, predicates, about=(numbers[first], numbers[second]))


class _Outline(Struct, gc=False):
    """What must be known of every scene before any is read."""

    image: str
    objects: Raw
    width: _Side | None = None
    height: _Side | None = None
    coco_id: int | None = None
    complete: bool | list[str] | None = None
    box_format: str | None = None

    def things(self) -> list[Thing]:
        try:
            return decoder_of(list[Thing]).decode(self.objects)
        except ValidationError:  # the reader rejects it
            return []


def _survey(folder: SourceFolder, files: Sequence[InputFile], context: Context) -> Iterator[Photo]:
    nouns: set[str] = set()
    for file in files:
        boxes, sizes, sampled = [], [], 0
        with folder.data.open(file.name) as stream:
            for records in read_members(stream, file.name, file.holds, partial(_records, shape=_Outline)):
                for scene in records.items:
                    yield Photo(as_path(scene.image), scene.coco_id)
                    if scene.complete is True:
                        nouns.update(thing.name for thing in scene.things())
                    if scene.box_format != "xyxy" and (sampled := sampled + 1) <= _SAMPLE_SCENES:
                        found = [thing.box for thing in scene.things()]
                        boxes += found
                        # With no bound, only fractions can be told; corners that are declared widths pass.
                        size = (_NO_BOUND, _NO_BOUND) if scene.box_format else (scene.width, scene.height)
                        sizes += [size] * len(found)
        check_convention(file.name, from_extents(boxes), np.array(sizes, float).reshape(-1, 2), _CORNERS)
    context.kept[f"{folder.name} complete nouns"] = sorted(nouns)


def _records(
    stream: IO[bytes], name: str, shape: Any, start: int = 0, stop: int | None = None
) -> Iterator[Records[Any]]:
    """Scenes are lines, or else the items of one array."""
    is_array = stream.read(faults.HEAD_BYTES).removeprefix(BOM_UTF8).lstrip().startswith(b"[")
    stream.seek(0)
    if is_array:
        return read_chunks(stream, name, ARRAY, partial(decode_records, name, shape, ARRAY), start, stop)
    return read_lines(stream, name, shape, start, stop)


def find(folder: SourceFolder) -> Found | None:
    paths = [path for path in folder.documents if "/" not in path.removeprefix(folder.root)]
    files = SOURCE.files_by_name(folder, paths)
    if lines := [file for file in files if file.role == "*.jsonl"]:
        files = lines
        sure = any(
            not file.name.endswith(".jsonl") or _SCENE_KEYS.match(folder.head(file.name)) for file in files
        )
    else:
        files = [
            file
            for file in files
            if len(files) <= MOST_DOCUMENTS and _SCENE_KEYS.match(folder.head(file.name))
        ]
        sure = False
    return Found(files, sure=sure, survey=partial(_survey, folder, files)) if files else None


_READER = reader(
    lambda file: _records(file.stream, file.name, Raw, file.piece.start, file.piece.stop), read_scenes
)
SOURCE = Source(name="scenes", find=find, readers={"*.jsonl": _READER, "*.json": _READER})
