"""Visual Genome 1.2 and 1.4."""

from collections.abc import Iterable, Sequence
from itertools import chain
from math import nan
from struct import pack
from typing import Annotated, Any

import numpy as np
import pyarrow as pa
from msgspec import Meta, Struct

from ...schemas.facts import Fact
from ...schemas.images import image_key
from .context import Context
from .records import Records
from .table import FactTable, Owners, Things, image_table, owners_of, stays_inside, strings

Id = Annotated[int, Meta(ge=0, lt=1 << 62)]


class Image(Struct, gc=False):
    image_id: Id
    url: str
    width: float | None = None
    height: float | None = None
    coco_id: Id | None = None


class Thing(Struct, gc=False):
    name: str | None = None
    names: tuple[str, ...] | None = None
    x: float = nan
    y: float = nan
    w: float = nan
    h: float = nan


class End(Thing, gc=False):
    object_id: int | str | None = None


class Described(Thing, gc=False):
    attributes: list[str] = ()  # type: ignore[assignment]  # a shared tuple, as most have none


class Relation(Struct, gc=False):
    subject: End
    predicate: str
    object: End


class Objects(Struct, gc=False):
    image_id: Id
    objects: list[Thing]


class Attributes(Struct, gc=False):
    image_id: Id
    attributes: list[Described]


class Relations(Struct, gc=False):
    image_id: Id
    relationships: list[Relation]


def index_images(chunks: Iterable[Records[Image]], context: Context) -> int:
    """Read `image_data.json`, and count the entries that repeat an id."""
    coco_ids: dict[int, int] = {}
    batches = []
    for records in chunks:
        paths = [_path(image.url) for image in records.items]
        records.keep(list(map(bool, paths)), "the url does not end in a folder and a file name")
        images = records.items
        coco_ids.update({image.image_id: image.coco_id for image in images if image.coco_id is not None})
        keys = [image_key(f"VG_100K/{image.image_id}.jpg", coco_ids) for image in images]
        table = image_table(list(filter(None, paths)), keys, [(i.width, i.height) for i in images])
        batches.append(table.append_column("id", pa.array([i.image_id for i in images], pa.int64())))
    # Sorting by everything makes the entry that a repeated id finds independent of the file's order.
    order = [(name, "ascending") for name in ("id", "key", "image", "width", "height")]
    context.vg_images, context.coco_ids = pa.concat_batches(batches).sort_by(order), coco_ids
    return len(context.vg_images) - len(context.vg_images["id"].unique())


def _path(url: str) -> str:
    """Where an image lies below the images folder, or "" if its address does not say."""
    parts = url.strip().partition("?")[0].rsplit("/", 2)[-2:]
    path = "vg/" + "/".join(parts)
    return path if len(parts) == 2 and all(parts) and stays_inside(path) else ""


def start_images(records: Records[Any], context: Context, facts: FactTable) -> None:
    """Look up each record's `image_id`, and reject the records of unknown images."""
    assert context.vg_images is not None
    known = context.vg_images["id"].to_numpy()
    wanted = np.array([record.image_id for record in records.items], np.int64)
    rows = np.searchsorted(known, wanted)
    listed = rows < np.searchsorted(known, wanted, side="right")
    records.keep(listed, "the image is not in vg/image_data.json")
    facts.start(context.vg_images.take(rows[listed]))


def read_objects(records: Records[Objects], context: Context, facts: FactTable) -> None:
    start_images(records, context, facts)
    groups = [record.objects for record in records.items]
    _add_things(list(chain.from_iterable(groups)), owners_of(groups), facts)


def read_attributes(records: Records[Attributes], context: Context, facts: FactTable) -> None:
    start_images(records, context, facts)
    groups = [record.attributes for record in records.items]
    things, owners = list(chain.from_iterable(groups)), owners_of(groups)
    names, numbers = _add_things(things, owners, facts)
    add_attributes([thing.attributes for thing in things], names, numbers, owners, facts)


def read_relations(records: Records[Relations], context: Context, facts: FactTable) -> None:
    start_images(records, context, facts)
    groups = [record.relationships for record in records.items]
    relations, owners = list(chain.from_iterable(groups)), owners_of(groups)
    subjects, first = _add_things([relation.subject for relation in relations], owners, facts)
    objects, second = _add_things([relation.object for relation in relations], owners, facts)
    words = [subjects, strings([relation.predicate for relation in relations]), objects]
    same_id = [n for n, r in enumerate(relations) if r.subject.object_id == r.object.object_id]
    if loops := [n for n in same_id if subjects[n] == objects[n] and _is_one_thing(relations[n])]:
        records.tally.note("relation_to_itself", len(loops))
        kept = np.delete(np.arange(len(relations)), loops)
        owners, words = owners[kept], [column.take(kept) for column in words]
        first, second = first[kept], second[kept]
    facts.add(Fact.RELATION, owners, *words, about=(first, second))


def add_attributes(
    groups: Sequence[Sequence[str]], names: pa.Array, things: Things, owners: Owners, facts: FactTable
) -> None:
    """Add each thing's group of attributes."""
    bearers, words = owners_of(groups), list(chain.from_iterable(groups))
    facts.add(Fact.ATTRIBUTE, owners[bearers], names.take(bearers), words, about=[things[bearers]])


def _is_one_thing(relation: Relation) -> bool:
    """Without ids, only the same box shows that two ends of one name are one thing."""
    return relation.subject.object_id is not None or relation.subject == relation.object


def _add_things(things: Sequence[Thing], owners: Owners, facts: FactTable) -> tuple[pa.Array, Things]:
    names = strings([t.name or (t.names[0] if t.names else "") for t in things])
    sides = [t.x for t in things], [t.y for t in things], [t.w for t in things], [t.h for t in things]
    # Packing is three times as fast as handing numpy the lists.
    boxes = np.array([np.frombuffer(pack(f"{len(side)}d", *side)) for side in sides]).T
    numbers = facts.add_things(owners, names, boxes)
    if several := [n for n, t in enumerate(things) if t.names and (t.name or len(t.names) > 1)]:
        others = [(things[n].names or ())[0 if things[n].name else 1 :] for n in several]
        named = np.array(several)[owners_of(others)]
        facts.add(Fact.HINT, owners[named], list(chain.from_iterable(others)), about=[numbers[named]])
    return names, numbers
