"""Small inputs in the official formats, and the corpora that they give.

A fact is written "dog" (a thing), "red|apple" (an attribute) or "cat|on|table" (a relation).
Within a photo one name is one thing; "cat#2" is a second cat. Unless boxes are given, each thing gets
a large one of its own, which lies as its relation says.
"""

import math
import random
from collections import defaultdict
from dataclasses import dataclass
from functools import cached_property
from itertools import product

import vlfoil
from vlfoil.schemas.manifest import Manifest
from vlfoil.schemas.rows import FLIPPED

from .sources.folders import encode, image, instance, label, relation, thing

WIDTH, HEIGHT = 720, 540
_SIDE = 160
_CORNERS = ((280, 190), (20, 20), (540, 20), (20, 370), (540, 370), (280, 10))
# From a subject's box to its object's, by how the predicate ends.
_OFFSETS = {
    ("left of",): (180, 0),
    ("right of", "outside"): (-180, 0),
    ("above", "over"): (0, 170),
    ("below", "under", "beneath"): (0, -170),
    ("on", "atop", "top of"): (10, 100),
    ("front of",): (90, -20),
    ("behind",): (90, 20),
}
SAMPLERS = {"mirrored": {}, "random": {"sampling": "random", "negatives": 400}}  # enough to try every word

_PART_NUMBERS = {"foot": 0, "hand": 6}
_PART_STATES = {
    "foot": ["stand on", "kick", "no_interaction"],
    "hand": ["hold", "touch", "throw", "throw out", "wash", "cut with something", "carry", "no_interaction"],
}
_LANDMARKS = """bench hydrant statue fountain tent barrel piano clock ladder umbrella mailbox suitcase kite
tractor lamp vase drum anchor cannon guitar wheelbarrow candle telescope crate""".split()  # noqa: SIM905


def settings():
    """Distinct endings for a relation, so that each case's photos pair only with each other."""
    return (
        f"{link}|{noun}"
        for link, noun in product(("near", "beside", "next to", "by", "behind", "in front of"), _LANDMARKS)
    )


def lay_out(facts, given):
    """A box for each name in some split facts."""
    boxes = {}

    def place(name, beside=None, offset=(0, 0)):
        x, y = (beside or _CORNERS[len(boxes) % len(_CORNERS)])[:2]
        return boxes.setdefault(name, given.get(name, (x + offset[0], y + offset[1], _SIDE, _SIDE)))

    for fact in facts:
        if len(fact) < 3:
            place(fact[-1])
        else:
            offset = next((o for ends, o in _OFFSETS.items() if fact[-2].lower().endswith(ends)), (90, 0))
            place(fact[-1], place(fact[0]), offset)
    return boxes


def pairs(text):
    return [tuple(" ".join(word.split()) for word in item.split("/")) for item in text.split(",")]


@dataclass
class Built:
    manifest: Manifest
    rows: list

    @cached_property
    def _by_image(self):
        rows = defaultdict(list)
        for row in self.rows:
            rows[row["image"]].append(row)
        return rows

    def where(self, image=None, **values):
        rows = self._by_image[image] if image else self.rows
        return [row for row in rows if all(row[name] == value for name, value in values.items())]

    def captions(self, **values):
        return {(row["positive"], row["negative"]) for row in self.where(**values)}

    def replacements(self, **values):
        return {row["replacement"] for row in self.where(**values)}

    def words(self, **values):
        return {(row["original"], row["replacement"]) for row in self.where(**values)}

    @property
    def ids(self):
        return {row["id"] for row in self.rows}


class Annotations:
    """Each method that adds a photo returns its `image`."""

    def __init__(self):
        self.files = defaultdict(list)
        self._interactions, self._hake = {}, {}

    def vg(self, *facts, boxes=None, coco_id=None):
        number = len(self.files["vg/image_data.json"]) + 1
        facts = [fact.split("|") for fact in facts]
        things = {
            name: thing(name.partition("#")[0], box, object_id=number * 1000 + n, attributes=[])
            for n, (name, box) in enumerate(lay_out(facts, boxes or {}).items())
        }
        relations = []
        for fact in facts:
            match fact:
                case [attribute, name]:
                    things[name]["attributes"].append(attribute)
                case [subject, predicate, other]:
                    relations.append(relation(things[subject], predicate, things[other]))
        self.files["vg/image_data.json"].append(image(number, WIDTH, HEIGHT, coco_id=coco_id))
        self.files["vg/attributes.json"].append({"image_id": number, "attributes": list(things.values())})
        self.files["vg/relationships.json"].append({"image_id": number, "relationships": relations})
        return f"vg/VG_100K/{number}.jpg"

    def vaw(self, name, held=(), denied=(), photo=None):
        photo = photo or self.vg()
        number = photo.rpartition("/")[2].removesuffix(".jpg")
        self.files["vaw/val.json"].append(
            instance(number, name, held, denied) | {"instance_bbox": [*_CORNERS[0], _SIDE, _SIDE]}
        )
        return photo

    def hake(self, *interactions, coco_id=None):
        """An interaction is "cut|cake", with any body-part states after it: "cut|cake|hand hold"."""
        labels = []
        for interaction in interactions:
            verb, name, *states = interaction.split("|")
            hoi_id = self._interactions.setdefault((name, verb), len(self._interactions) + 1)
            parts = (state.split(" ", 1) for state in states)
            labels.append(label(hoi_id, *((_PART_NUMBERS[p], _PART_STATES[p].index(s)) for p, s in parts)))
        prefix, name = "hico/train", f"{len(self._hake) + 1}.jpg"
        if coco_id:
            prefix, name = "vcoco/val2014", f"COCO_val2014_{coco_id:012}.jpg"
        self._hake[name] = {"path_prefix": prefix, "labels": labels}
        return f"hake/{prefix}/{name}"

    def _hake_files(self):
        lines = (f"{n:03}  {name}  {verb}\n" for (name, verb), n in self._interactions.items())
        states = (f"{part}: {state}\n" for part, listed in _PART_STATES.items() for state in listed)
        return {
            "hake/hico_hoi_list.txt": "".join(lines),
            "hake/Part_State_76.txt": "".join(states),
            "hake/hico-det-training-set-instance-level.json": self._hake,
        }

    def write(self, folder, shuffled=False):
        for name, content in (self.files | (self._hake_files() if self._hake else {})).items():
            if shuffled and isinstance(content, list):
                content = random.Random(name).sample(content, len(content))
            elif shuffled and isinstance(content, dict):
                content = dict(reversed(content.items()))
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_bytes(encode(content))
        return folder

    def build(self, folder, shuffled=False, **options):
        return build(self.write(folder / "data", shuffled), folder / "corpus", **options)


def build(data, out, **options):
    manifest = vlfoil.build(data, out, workers=1, **options)
    return Built(manifest, vlfoil.open_corpus(out).rows.to_pylist())


def assert_whole_twins(rows):
    by_id = {row["id"]: row for row in rows}
    assert len(by_id) == len(rows)
    shared = ("source", "subset", "split", "aspect", "kind", "size", "location", "edit", "scene_match")
    for row in rows:
        twin = by_id[row["mirror_id"]]
        assert twin["mirror_id"] == row["id"]
        assert (twin["positive"], twin["negative"]) == (row["negative"], row["positive"])
        flipped = (
            twin["image"].removeprefix(FLIPPED) == row["image"].removeprefix(FLIPPED)
            and twin["image"] != row["image"]
        )
        assert (twin["image_key"] == row["image_key"]) == flipped
        assert not flipped or row["subset"] == "left-right"
        assert [twin[name] for name in shared] == [row[name] for name in shared]
        assert (twin["paraphrase"] is None) == (row["paraphrase"] is None)


def buckets(box, width, height):
    """A box's size and location, straight from their definitions."""
    x, y, w, h = box
    distance = math.hypot(x + w / 2 - width / 2, y + h / 2 - height / 2) / (math.hypot(width, height) / 2)
    size = "small" if w * h <= 1024 else "medium" if w * h <= 9216 else "large"
    return size, "center" if distance <= 1 / 3 + 1e-12 else "mid" if distance <= 2 / 3 + 1e-12 else "margin"
