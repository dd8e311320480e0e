"""VAW: Visual Genome's objects, with attributes that they have and lack."""

from collections.abc import Mapping

import numpy as np
from msgspec import Struct

from ...schemas.facts import Fact
from ...schemas.taxonomy import ATTRIBUTE_KINDS
from .boxes import from_extents
from .context import Context
from .records import Records
from .table import FactTable, clean, owners_of, strings
from .vg import Id, add_attributes, start_images


class Instance(Struct, gc=False):
    image_id: Id
    object_name: str
    positive_attributes: list[str] = []
    negative_attributes: list[str] = []
    instance_bbox: tuple[float, ...] | None = None


def read_instances(records: Records[Instance], context: Context, facts: FactTable) -> None:
    records.keep([bool(clean(item.object_name)) for item in records.items], "the object has no name")
    start_images(records, context, facts)
    items = records.items
    owners, names = np.arange(len(items)), strings([item.object_name for item in items])
    things = facts.add_things(owners, names, from_extents(item.instance_bbox for item in items))
    add_attributes([item.positive_attributes for item in items], names, things, owners, facts)

    pairs = [range(len(item.positive_attributes) * len(item.negative_attributes)) for item in items]
    held = [word for item in items for word in item.positive_attributes for _ in item.negative_attributes]
    denied = [word for item in items for _ in item.positive_attributes for word in item.negative_attributes]
    owners = owners_of(pairs)
    facts.add(Fact.DENIAL, owners, names.take(owners), held, denied, about=[things[owners]])


def types_of_words(types: Mapping[str, list[str]]) -> dict[str, tuple[str, ...]]:
    """Turn `attribute_types.json` round."""
    found: dict[str, set[str]] = {}
    for name, words in types.items():
        for word in words:
            found.setdefault(clean(word), set()).add(clean(name))
    return {word: tuple(sorted(names)) for word, names in sorted(found.items())}


def kinds_of_words(types: Mapping[str, tuple[str, ...]], parents: Mapping[str, list[str]]) -> dict[str, str]:
    """Each word's cell, or "" where its types belong to none. Of two cells it takes the taxonomy's first."""
    members = {kind: {kind, *map(clean, parents.get(kind, ()))} for kind in ATTRIBUTE_KINDS}
    return {
        word: next((kind for kind in ATTRIBUTE_KINDS if members[kind].intersection(names)), "")
        for word, names in types.items()
        if parents or members.keys() & names  # without the parents, a finer type says nothing
    }
