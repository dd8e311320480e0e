"""Visual Genome 1.2 and 1.4."""

import re
from collections.abc import Callable, Sequence
from functools import partial
from itertools import chain
from math import nan
from typing import Annotated, Any

import numpy as np
import pyarrow as pa
from msgspec import Meta, Struct

from ...schemas.facts import Fact
from ...schemas.images import vg_key
from ...schemas.manifest import Terms
from ..batches import SourceTraits
from .boxes import from_packed, pack_box
from .context import Context
from .names import noun, phrase
from .readers import json_array
from .records import Records, decode_records
from .side_file import SideFile
from .source import Pictures, Published, Source
from .splitter import ARRAY, read_chunks
from .table import FactTable, Owners, Things, image_table, owners_of, stays_inside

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


def index_images(file: SideFile, context: Context) -> None:
    """Read `image_data.json`."""
    coco_ids: dict[int, int] = {}
    batches = []
    for records in read_chunks(
        file.stream, file.name, ARRAY, partial(decode_records, file.name, Image, ARRAY)
    ):
        paths = [_path(image.url) for image in records.items]
        records.keep(list(map(bool, paths)), "the url does not end in a folder and a file name")
        file.tally.add(records.tally)
        file.tally.check_start(file.name)
        images = records.items
        coco_ids.update({image.image_id: image.coco_id for image in images if image.coco_id is not None})
        keys = [vg_key(image.image_id, coco_ids) for image in images]
        table = image_table(list(filter(None, paths)), keys, [(i.width, i.height) for i in images])
        batches.append(table.append_column("id", pa.array([i.image_id for i in images], pa.int64())))
    # Sorting by everything makes the entry that a repeated id finds independent of the file's order.
    order = [(name, "ascending") for name in ("id", "key", "image", "width", "height")]
    context.vg_images, context.coco_ids = pa.concat_batches(batches).sort_by(order), coco_ids
    file.tally.note("repeated_image_id", len(context.vg_images) - len(context.vg_images["id"].unique()))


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
    listed = rows < len(known)
    listed[listed] = known[rows[listed]] == wanted[listed]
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
    facts.add_attributes(owners, _add_things(things, owners, facts), [thing.attributes for thing in things])


def read_relations(records: Records[Relations], context: Context, facts: FactTable) -> None:
    start_images(records, context, facts)
    groups = [record.relationships for record in records.items]
    relations, owners = list(chain.from_iterable(groups)), owners_of(groups)
    things = [r.subject for r in relations] + [r.object for r in relations]
    ends = _add_things(things, np.tile(owners, 2), facts).reshape(2, -1)
    loops = [
        n
        for n, r in enumerate(relations)
        if r.subject.object_id == r.object.object_id and _is_one_thing(r.subject, r.object)
    ]
    records.tally.note("relation_to_itself", len(loops))
    for n in reversed(loops):
        del relations[n]
    predicates = [relation.predicate for relation in relations]
    facts.add(
        Fact.RELATION, np.delete(owners, loops), None, predicates, about=list(np.delete(ends, loops, 1))
    )


def _is_one_thing(first: End, second: End) -> bool:
    """Of two ends with one id. Without ids, only the same box shows that one name is one thing."""
    names = _names([first, second])
    return names[0] == names[1] and (first.object_id is not None or first == second)


def _names(things: Sequence[Thing]) -> list[str]:
    return [t.name or (t.names[0] if t.names else "") for t in things]


def _add_things(things: Sequence[Thing], owners: Owners, facts: FactTable) -> Things:
    boxes = from_packed([pack_box(t.x, t.y, t.w, t.h) for t in things])
    numbers = facts.add_things(owners, _names(things), boxes)
    if several := [n for n, t in enumerate(things) if t.names and (t.name or len(t.names) > 1)]:
        others = [(things[n].names or ())[0 if things[n].name else 1 :] for n in several]
        named = np.array(several)[owners_of(others)]
        facts.add(Fact.HINT, owners[named], list(chain.from_iterable(others)), about=[numbers[named]])
    return numbers


def _aliases(spell: Callable[[str], str], line: str) -> tuple[str, ...] | None:
    if line.startswith(("[{", '{"')):
        return None
    # A spreadsheet saves the list with semicolons, tabs or quotes.
    words = (spell(word).strip('" ') for word in re.split(r"[,;\t]", line))
    return tuple(filter(None, words)) or None


def _load_object_aliases(file: SideFile, context: Context) -> None:
    context.set_words(object_aliases=tuple(sorted(file.lines(partial(_aliases, noun)))))


def _load_predicate_aliases(file: SideFile, context: Context) -> None:
    groups = {*context.words.predicate_aliases, *file.lines(partial(_aliases, phrase))}
    context.set_words(predicate_aliases=tuple(sorted(groups)))


_FILES = partial(Published, "vg", home="https://homes.cs.washington.edu/~ranjay/visualgenome/data/dataset")
_PICTURES = partial(Pictures, "vg", home="https://cs.stanford.edu/people/rak248/VG_100K_2")
INDEX = _FILES(
    "image_data.json.zip", sha256="b87a94918cb2ff4d952cf1dfeca0b9cf6cd6fd204c2f8704645653be1163681a"
)

SOURCE = Source(
    name="vg",
    readers={
        "objects.json": json_array(Objects, read_objects),
        "attributes.json": json_array(Attributes, read_attributes),
        "relationships.json": json_array(Relations, read_relations),
    },
    side_files={
        "image_data.json": index_images,
        "object_alias.txt": _load_object_aliases,
        "relationship_alias.txt": _load_predicate_aliases,
        "predicate_alias.txt": _load_predicate_aliases,
    },
    required=("vg/image_data.json",),
    one_of=("attributes.json", "relationships.json"),
    spare=("scene_graphs.json", "region_descriptions.json", "question_answers.json", "synsets.json"),
    other_archives={
        "objects_v1_2.json.zip": "objects.json",
        "relationships_v1_2.json.zip": "relationships.json",
    },
    traits=SourceTraits(trusted_names=False, paper_sizes=True),
    terms=Terms(
        "Visual Genome",
        "Krishna et al., 2017",
        "CC BY 4.0",
        "https://homes.cs.washington.edu/~ranjay/visualgenome/",
    ),
    downloads=(
        INDEX,
        _FILES("objects.json.zip", sha256="efa456069aedb420b7dabf54f4608c89c78a00de550f1433066e9b6f84fb629c"),
        _FILES("attributes.json.zip"),
        _FILES(
            "relationships.json.zip",
            sha256="e648867b8087e4aeb10019a959f914e2580909f1c3e50a21b25de8741679182f",
        ),
        _FILES("object_alias.txt", optional=True),
        _FILES("relationship_alias.txt", optional=True),
    ),
    pictures=(
        _PICTURES("images.zip", into="VG_100K/", rough_bytes=10 * 10**9),
        _PICTURES("images2.zip", into="VG_100K_2/", rough_bytes=6 * 10**9),
    ),
)
