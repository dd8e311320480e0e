"""A user's own annotations: one scene a line, and a file of the field's words."""

from itertools import chain
from typing import Annotated

import numpy as np
from msgspec import Meta, Struct

from ...schemas.facts import Fact
from ...schemas.images import image_key
from ...schemas.taxonomy import ATTRIBUTE_KINDS
from .boxes import from_extents
from .context import Context
from .records import Records
from .table import BAD_PATH, FactTable, clean, image_table, owners_of, stays_inside, strings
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
        self.image = self.image.strip().replace("\\", "/").removeprefix("./")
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


class OwnWords(Struct, forbid_unknown_fields=True):
    """`words.json`."""

    classes: dict[str, list[str]] = {}
    opposites: list[Annotated[list[str], Meta(min_length=2)]] = []

    def __post_init__(self) -> None:
        if unknown := self.classes.keys() - ATTRIBUTE_KINDS:
            raise ValueError(f"the class {min(unknown)!r} is none of {', '.join(ATTRIBUTE_KINDS)}")
        words = [word for listed in self.classes.values() for word in set(map(clean, listed))]
        if len(set(words)) < len(words):
            raise ValueError(f"{max(sorted(words), key=words.count)!r} is in two classes")


def read_scenes(records: Records[Scene], context: Context, facts: FactTable) -> None:
    scenes = records.items
    keys = [
        image_key(scene.image, context.coco_ids) if scene.coco_id is None else f"coco/{scene.coco_id}"
        for scene in scenes
    ]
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
