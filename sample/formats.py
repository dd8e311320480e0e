"""The scenes as the four datasets would record them. Each function gives files by their path."""

from collections.abc import Sequence
from typing import Any

from .scenes import Scene, Thing
from .shapes import HEIGHT, WIDTH, bounds

Files = dict[str, Any]  # a scene for a picture, text for a .txt file, else JSON
_SIZE = {"width": WIDTH, "height": HEIGHT}
_ATTRIBUTE_TYPES = {
    "color": ["blue", "green", "red", "yellow"],
    "material": ["metal", "wooden"],
    "size": ["large", "small"],
    "state": ["closed", "empty", "full", "open"],
    "pose": ["flying", "running", "sitting", "standing"],
}
# WordNet 3.0's offsets.
_NOUN_IDS = {
    "ball": "n02778669",
    "box": "n02883344",
    "car": "n02958343",
    "man": "n10287213",
    "person": "n00007846",
    "rope": "n04108268",
    "woman": "n10787470",
}
_ABSTRACTS = {
    "carrying": "the AGENT carries the ITEM at a PLACE",
    "kicking": "the AGENT kicks the ITEM at a PLACE",
    "pulling": "the AGENT pulls the ITEM using a TOOL at a PLACE",
    "pushing": "the AGENT pushes the ITEM using a TOOL at a PLACE",
}
_HAND_STATES = ["hold", "point to", "cut with something", "wash with something", "no_interaction"]
_RIGHT_HAND = 6


def _extent(thing: Thing) -> list[int]:
    left, top, right, bottom = bounds(thing.drawing)
    return [left, top, right - left, bottom - top]


def visual_genome(scenes: Sequence[Scene], vaw_scenes: Sequence[Scene]) -> Files:
    """VAW labels pictures of Visual Genome, which here leaves their attributes to it."""
    files: Files = {
        f"annotations/vg/{name}.json": [] for name in ("image_data", "objects", "attributes", "relationships")
    }
    index, objects, attributes, relationships = files.values()
    instances: list[dict[str, Any]] = []
    for number, scene in enumerate([*scenes, *vaw_scenes], 1):
        files[f"images/vg/VG_100K/{number}.jpg"] = scene
        url = f"https://example.org/VG_100K/{number}.jpg"
        index.append({"image_id": number, "url": url, **_SIZE, "coco_id": None, "flickr_id": None})
        things = [
            {"object_id": 10 * number + n, "names": [thing.name], "synsets": []}
            | dict(zip("xywh", _extent(thing), strict=True))
            for n, thing in enumerate(scene.things)
        ]
        objects.append({"image_id": number, "objects": things})
        if number > len(scenes):
            instances.append(_vaw_instance(number, scene.things[0]))
            continue
        described = [
            record | {"attributes": [thing.attribute]} if thing.attribute else record
            for record, thing in zip(things, scene.things, strict=True)
        ]
        attributes.append({"image_id": number, "attributes": described})
        relations = []
        if scene.predicate:
            ends = {"subject": things[0], "predicate": scene.predicate, "object": things[1]}
            relations.append({"relationship_id": number, **ends, "synsets": []})
        relationships.append({"image_id": number, "relationships": relations})
    parents = {"action" if name == "pose" else name: [name] for name in _ATTRIBUTE_TYPES}
    return files | {
        "annotations/vaw/val.json": instances,
        "annotations/vaw/attribute_types.json": _ATTRIBUTE_TYPES,
        "annotations/vaw/attribute_parent_types.json": parents,
    }


def _vaw_instance(number: int, thing: Thing) -> dict[str, Any]:
    return {
        "image_id": str(number),
        "instance_id": f"{number}000",
        "instance_bbox": list(map(float, _extent(thing))),
        "instance_polygon": None,
        "object_name": thing.name,
        "positive_attributes": [thing.attribute],
        "negative_attributes": [thing.denied],
    }


def swig(scenes: Sequence[Scene]) -> Files:
    verbs = {
        verb: {"abstract": text, "order": [word.lower() for word in text.split() if word.isupper()]}
        for verb, text in _ABSTRACTS.items()
    }
    files: Files = {}
    situations = {}
    for number, scene in enumerate(scenes, 1):
        name, roles = f"{scene.predicate}_{number}.jpg", verbs[str(scene.predicate)]["order"]
        filled = dict(zip(roles, scene.things, strict=False))
        frame = {role: _NOUN_IDS[filled[role].name] if role in filled else "" for role in roles}
        boxes = {role: bounds(filled[role].drawing) if role in filled else [-1] * 4 for role in roles}
        frames = [frame, frame, frame | {"agent": _NOUN_IDS["person"]}]
        situations[name] = {"verb": scene.predicate, **_SIZE, "bb": boxes, "frames": frames}
        files[f"images/swig/{name}"] = scene
    space = {"nouns": {noun: {"gloss": [name]} for name, noun in _NOUN_IDS.items()}, "verbs": verbs}
    return files | {"annotations/swig/dev.json": situations, "annotations/swig/imsitu_space.json": space}


def hake(scenes: Sequence[Scene]) -> Files:
    files: Files = {}
    ids: dict[tuple[str, str], int] = {}
    images = {}
    for number, scene in enumerate(scenes, 1):
        actor, *things = scene.things
        labels = []
        for n, thing in enumerate(things):
            verb = "no_interaction" if n else str(scene.predicate)
            label = {"hoi_id": ids.setdefault((thing.name, verb), len(ids) + 1), **_SIZE}
            hands = (
                []
                if n or not scene.hand
                else [{"human_part": _RIGHT_HAND, "partstate": _HAND_STATES.index(scene.hand)}]
            )
            labels.append(
                {
                    **label,
                    "human_bbox": bounds(actor.drawing),
                    "object_bbox": bounds(thing.drawing),
                    "action_labels": hands,
                }
            )
        name = f"drawn_{number}.jpg"
        images[name] = {"dataset": "hico-det", "path_prefix": "drawn", "labels": labels}
        files[f"images/hake/drawn/{name}"] = scene
    return files | {
        "annotations/hake/hico-det-training-set-instance-level.json": images,
        "annotations/hake/hico_hoi_list.txt": "".join(
            f"{n:03}  {name:8}{verb}\n" for (name, verb), n in ids.items()
        ),
        "annotations/hake/Part_State_76.txt": "".join(f"hand: {state}\n" for state in _HAND_STATES),
    }
