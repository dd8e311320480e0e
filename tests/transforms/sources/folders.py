"""Data folders held in memory, and small records in the official formats."""

import io
import json
import tarfile
import zipfile
from dataclasses import dataclass, field

from vlfoil.schemas.facts import Fact
from vlfoil.transforms.sources import (
    RANGE_BYTES,
    Context,
    Listing,
    Plan,
    Tally,
    check_rejections,
    load_context,
    plan_reading,
    read_range,
)

LFS_POINTER = b"version https://git-lfs.github.com/spec/v1\noid sha256:00\nsize 1\n"


@dataclass
class Read:
    plan: Plan
    context: Context
    tallies: dict
    rows: list = field(default_factory=list)

    def of(self, fact, *columns):
        """The rows of one kind, sorted: their words, or the named columns."""
        rows = [row for row in self.rows if row["fact"] == fact]
        if columns:
            return sorted((tuple(row[name] for name in columns) for row in rows), key=str)
        return sorted(tuple(filter(None, (row["subject"], row["word"], row["object"]))) for row in rows)

    @property
    def boxes(self):
        return self.of(Fact.THING, "subject", "x", "y", "w", "h")

    @property
    def content(self):
        return sorted(map(str, self.rows)), self.context.words

    @property
    def notes(self):
        return dict(sum((tally.notes for tally in self.tallies.values()), Tally().notes))


def encode(content):
    if isinstance(content, bytes):
        return content
    return (content if isinstance(content, str) else json.dumps(content)).encode()


def zipped(members):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, encode(content))
    return buffer.getvalue()


def bundled(members):
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode="w:gz") as archive:
        for name, content in members.items():
            entry = tarfile.TarInfo(name)
            entry.size = len(encode(content))
            archive.addfile(entry, io.BytesIO(encode(content)))
    return buffer.getvalue()


def with_things(rows):
    """Put each thing in place of its number, which depends on where a table starts."""
    described = ("image", "subject", "x", "y", "w", "h", "marks")
    things = {
        row["subject_thing"]: tuple(map(row.get, described)) for row in rows if row["fact"] == Fact.THING
    }
    things[-1] = None
    return [row | {end: things[row[end]] for end in ("subject_thing", "object_thing")} for row in rows]


def read(files, sources=None, range_bytes=RANGE_BYTES):
    """Read a folder, given as {path: bytes, text or a JSON value}, the way a build does."""
    stored = {name: encode(content) for name, content in files.items()}
    listing = Listing(
        {name: len(data) for name, data in stored.items()}, lambda name: io.BytesIO(stored[name])
    )
    return read_listing(listing, sources, range_bytes)


def read_listing(listing, sources=None, range_bytes=RANGE_BYTES, data="DATA"):
    plan = plan_reading(listing, sources, data, range_bytes)
    result = Read(plan, *load_context(plan, listing.open))
    for piece in plan.ranges:
        for facts, tally in read_range(listing.open, piece, result.context):
            facts.validate(full=True)
            result.rows += with_things(facts.to_pylist())
            result.tallies.setdefault(piece.file.name, Tally()).add(tally)
    for name, tally in result.tallies.items():
        check_rejections(name, tally.read, len(tally.rejected), next(iter(tally.rejected), None))
    return result


def image(number, width=200, height=100, **more):
    url = f"https://example.org/people/VG_100K/{number}.jpg"
    return {"image_id": number, "url": url, "width": width, "height": height, "coco_id": None} | more


def thing(name, box=(10, 20, 30, 40), **more):
    return {"names": [name], "synsets": [], **dict(zip("xywh", box, strict=True))} | more


def relation(subject, predicate, other):
    return {"subject": subject, "predicate": predicate, "object": other}


def vg_folder(things=(), relations=(), **size):
    """One image."""
    return {
        "vg/image_data.json": [image(1, **size)],
        "vg/attributes.json": [{"image_id": 1, "attributes": list(things)}],
        "vg/relationships.json": [{"image_id": 1, "relationships": list(relations)}],
    }


SPACE = {
    "nouns": {
        f"n{number}": {"gloss": [name]}
        for number, name in enumerate(["man", "woman", "water", "milk", "glass", "kitchen", "garden", "man"])
    },
    "verbs": {
        "drinking": {
            "abstract": "the AGENT drinks a LIQUID from a CONTAINER at a PLACE",
            "order": ["agent", "liquid", "container", "place"],
        }
    },
}
HOI_LIST = "001  cake   cut   \n002  dining_table   sit_at\n003  cake   no_interaction\n"
PART_STATES = "foot: kick\nfoot: no_interaction\nhand: hold\nhand: cut with something\nhand: no_interaction\n"


def situation(*frames, **boxes):
    roles = ("agent", "liquid", "container", "place")
    frames = [dict(zip(roles, frame, strict=True)) for frame in frames]
    return {"verb": "drinking", "width": 200, "height": 100, "bb": boxes, "frames": frames}


def label(hoi_id, *states, **more):
    boxes = {"human_bbox": [0, 0, 50, 80], "object_bbox": [60, 10, 90, 50], "width": 200, "height": 100}
    actions = [{"human_part": part, "partstate": state} for part, state in states]
    return {"hoi_id": hoi_id, **boxes, "action_labels": actions} | more


def hake_folder(images, prefix="hico/train"):
    return {
        "hake/hico_hoi_list.txt": HOI_LIST,
        "hake/Part_State_76.txt": PART_STATES,
        "hake/hico-det-training-set-instance-level.json": {
            name: {"path_prefix": prefix, "labels": labels} for name, labels in images.items()
        },
    }


def instance(number, name="cup", held=("red",), denied=()):
    return {
        "image_id": str(number),
        "instance_bbox": [0.5, 1.5, 20.25, 30],
        "object_name": name,
        "positive_attributes": list(held),
        "negative_attributes": list(denied),
    }


def scene(name="a.jpg", **more):
    objects = [
        {"id": 1, "name": "Leaf", "box": [10, 20, 30, 40], "attributes": ["wilted"]},
        {"id": "pot", "name": "pot"},
    ]
    relations = [{"subject": "1", "predicate": "above", "object": "pot"}]
    return {"image": name, "width": 200, "height": 100, "objects": objects, "relations": relations} | more


def json_lines(records):
    return "".join(f"{json.dumps(record)}\n" for record in records)


def full_folder():
    """A few records in every file of every source, with awkward names."""
    numbers, cup = range(1, 7), thing('café "cup" },{ \\', attributes=["red", "空"])
    votes = ("n0", "n2", "n4", "n5")
    return {
        "vg/image_data.json": [image(n, coco_id=100 + n) for n in numbers],
        "vg/objects.json": [{"image_id": n, "objects": [thing(f"dog {n}")]} for n in numbers],
        "vg/attributes.json": [{"image_id": n, "attributes": [cup]} for n in numbers],
        "vg/relationships.json": [
            {"image_id": n, "relationships": [relation(cup, "on", thing("desk", (0, 50, 90, 50)))]}
            for n in numbers
        ],
        "vg/object_alias.txt": "cup,cups\ndog,dogs\n",
        "vg/relationship_alias.txt": "on,atop\n",
        "vaw/val.json": [instance(n, denied=["blue"]) for n in numbers],
        "vaw/attribute_types.json": {"color": ["red", "blue"]},
        "swig/imsitu_space.json": SPACE,
        "swig/dev.json": {
            f"drinking_{n}.jpg": situation(votes, votes, votes, agent=[1, 2, 30, 40]) for n in numbers
        },
        **hake_folder({f"{n}.jpg": [label(1, (6, 1)), label(2)] for n in numbers}),
        "plants/scenes.jsonl": json_lines(scene(f"{n}.jpg") for n in numbers),
        "plants/words.json": {"classes": {"state": ["wilted", "fresh"]}, "opposites": [["wilted", "fresh"]]},
    }
