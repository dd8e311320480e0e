"""VAW: Visual Genome's objects, with attributes that they have and lack."""

from collections.abc import Mapping
from functools import partial

import numpy as np
from msgspec import Struct

from ...schemas.facts import Fact
from ...schemas.manifest import Terms
from ...schemas.taxonomy import ATTRIBUTE_KINDS
from ..batches import SourceTraits
from . import vg
from .boxes import from_extents
from .context import Context
from .names import clean, phrase
from .readers import json_array
from .records import Records
from .side_file import SideFile
from .source import Published, Source
from .table import FactTable, owners_of
from .vg import Id, start_images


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
    owners, names = np.arange(len(items)), [item.object_name for item in items]
    things = facts.add_things(owners, names, from_extents(item.instance_bbox for item in items))
    facts.add_attributes(owners, things, [item.positive_attributes for item in items])

    pairs = [range(len(item.positive_attributes) * len(item.negative_attributes)) for item in items]
    held = [word for item in items for word in item.positive_attributes for _ in item.negative_attributes]
    denied = [word for item in items for _ in item.positive_attributes for word in item.negative_attributes]
    owners = owners_of(pairs)
    facts.add(Fact.DENIAL, owners, None, held, denied, about=[things[owners]])


def types_of_words(types: Mapping[str, list[str]]) -> dict[str, tuple[str, ...]]:
    """Turn `attribute_types.json` round."""
    found: dict[str, set[str]] = {}
    for name, words in types.items():
        for word in words:
            found.setdefault(phrase(word), set()).add(clean(name))
    return {word: tuple(sorted(names)) for word, names in sorted(found.items())}


def kinds_of_words(types: Mapping[str, tuple[str, ...]], parents: Mapping[str, list[str]]) -> dict[str, str]:
    """Each word's cell, or "" where its types belong to none. Of two cells it takes the taxonomy's first."""
    members = {kind: {kind, *map(clean, parents.get(kind, ()))} for kind in ATTRIBUTE_KINDS}
    return {
        word: next((kind for kind in ATTRIBUTE_KINDS if members[kind].intersection(names)), "")
        for word, names in types.items()
        if parents or members.keys() & names  # without the parents, a finer type says nothing
    }


def _load_types(role: str, file: SideFile, context: Context) -> None:
    """Either of the two files may come first, or alone."""
    lists = context.kept.setdefault("vaw", {"types": {}, "parents": {}})
    lists[role] = file.document(dict[str, list[str]])
    types = types_of_words(lists["types"])
    context.set_words(attribute_types=types, attribute_kinds=kinds_of_words(types, lists["parents"]))


_HOME = "https://raw.githubusercontent.com/adobe-research/vaw_dataset/main/data"
_SPLITS = ("train_part1.json", "train_part2.json", "val.json", "test.json")
_TYPES = {
    "attribute_types.json": partial(_load_types, "types"),
    "attribute_parent_types.json": partial(_load_types, "parents"),
}

SOURCE = Source(
    name="vaw",
    readers=dict.fromkeys(_SPLITS, json_array(Instance, read_instances)),
    side_files=_TYPES,
    required=("vg/image_data.json",),
    spare=("attribute_index.json", "head_tail.json"),
    traits=SourceTraits(trusted_names=False, paper_sizes=True, names_objects=False),
    terms=Terms(
        "VAW",
        "Pham et al., 2021",
        "Adobe Research License: non-commercial research only, derived data too",
        "https://github.com/adobe-research/vaw_dataset",
    ),
    downloads=(vg.INDEX, *(Published("vaw", name, _HOME) for name in (*_SPLITS, *_TYPES))),
    pictures=vg.SOURCE.pictures,
    notice="A corpus built with VAW is for NON-COMMERCIAL research only. --sources can leave it out.",
)
