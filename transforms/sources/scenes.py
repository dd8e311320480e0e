"""A user's own annotations: one scene a line."""

from collections.abc import Iterator
from functools import partial
from itertools import chain
from typing import Annotated

import numpy as np
from msgspec import Meta, Struct

from ...schemas.facts import Fact
from .archives import read_members
from .boxes import from_extents
from .context import Context
from .lines import read_lines
from .listing import SourceFolder, as_path
from .readers import json_lines
from .records import Records
from .source import Found, Photo, Source
from .table import BAD_PATH, FactTable, image_table, owners_of, stays_inside, strings
from .vg import Id, add_attributes

_Side = Annotated[float, Meta(ge=1)]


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
    coco_id: Id | None = None

    def __post_init__(self) -> None:
        self.image = as_path(self.image)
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


def read_scenes(records: Records[Scene], context: Context, facts: FactTable) -> None:
    scenes = records.items
    keys = [context.key_of(scene.image) for scene in scenes]
    facts.start(image_table([s.image for s in scenes], keys, [(s.width, s.height) for s in scenes]))
    groups = [scene.objects for scene in scenes]
    things, owners = list(chain.from_iterable(groups)), owners_of(groups)
    names = strings([thing.name for thing in things])
    numbers = facts.add_things(owners, names, from_extents(thing.box for thing in things))
    add_attributes([thing.attributes or () for thing in things], names, numbers, owners, facts)

    places = {
        (scene, str(thing.id)): n
        for n, (scene, thing) in enumerate(zip(owners.tolist(), things, strict=True))
    }
    stated = [(n, relation) for n, scene in enumerate(scenes) for relation in scene.relations or ()]
    kept = [(n, relation) for n, relation in stated if str(relation.subject) != str(relation.object)]
    records.tally.note("relation_to_itself", len(stated) - len(kept))
    first = np.array([places[n, str(relation.subject)] for n, relation in kept], np.intp)
    second = np.array([places[n, str(relation.object)] for n, relation in kept], np.intp)
    words = (names.take(first), [relation.predicate for _, relation in kept], names.take(second))
    facts.add(Fact.RELATION, owners[first], *words, about=(numbers[first], numbers[second]))


class _Named(Struct, gc=False):
    image: str
    coco_id: int | None = None


def find(folder: SourceFolder) -> Found | None:
    files = SOURCE.files_by_name(
        folder, [p for p in folder.documents if "/" not in p.removeprefix(folder.root)]
    )

    def survey(context: Context) -> Iterator[Photo]:
        for file in files:
            with folder.data.open(file.name) as stream:
                read = partial(read_lines, shape=_Named, start=0, stop=None)
                for records in read_members(stream, file.name, file.holds, read):
                    yield from (Photo(as_path(scene.image), scene.coco_id) for scene in records.items)

    return Found(files, survey=survey) if files else None


SOURCE = Source(name="scenes", find=find, readers={"*.jsonl": json_lines(Scene, read_scenes)})
