import json
from collections import Counter, defaultdict

import pytest

from vlfoil.schemas.errors import InputError
from vlfoil.schemas.facts import Fact
from vlfoil.transforms.sources.hake import BODY_PARTS

from .folders import hake_folder, image, label, read, vg_folder

TRAINING = "hake/hico-det-training-set-instance-level.json"


def test_an_interaction_with_its_part_states():
    both_hands_and_idle_foot = ((6, 1), (9, 1), (9, 0), (0, 1))
    found = read(hake_folder({"a.jpg": [label(1, *both_hands_and_idle_foot)], "b.jpg": []}))
    assert found.of(Fact.RELATION, "subject", "word", "object", "image", "image_width") == [
        ("person", "cut", "cake", "hake/hico/train/a.jpg", 200)
    ]
    assert found.boxes == [("cake", 60, 10, 30, 40), ("person", 0, 0, 50, 80)]
    assert found.of(Fact.PART) == [("hand", "cut with something", "cake"), ("hand", "hold", "cake")]
    assert found.tallies[TRAINING].used == 2


def test_no_interaction_gives_only_things():
    found = read(hake_folder({"a.jpg": [label(3), label(2)]}))
    assert found.of(Fact.RELATION) == [("person", "sit at", "dining table")]
    assert ("cake",) in found.of(Fact.THING)


def test_unknown_ids_and_missing_boxes_are_counted():
    bare = {"hoi_id": 1, "object_bbox": [], "action_labels": [{"human_part": 12, "partstate": 0}]}
    found = read(hake_folder({"a.jpg": [bare, label(601)], "b.jpg": [label(601)], "c.jpg": []}))
    assert found.boxes == [("cake", None, None, None, None), ("person", None, None, None, None)]
    assert found.notes == {"unknown_hoi_id": 1, "unknown_part_state": 1}
    assert [rejected.place for rejected in found.tallies[TRAINING].rejected] == ["key b.jpg"]


def test_without_the_list_of_states_interactions_still_count():
    files = hake_folder({"a.jpg": [label(1, (6, 0))]})
    del files["hake/Part_State_76.txt"]
    found = read(files)
    assert (len(found.of(Fact.RELATION)), found.notes) == (1, {"part_state_without_list": 1})


def test_a_damaged_list_of_states_stops_the_build():
    with pytest.raises(InputError, match=r"Part_State_76\.txt, line 2"):
        read(hake_folder({}) | {"hake/Part_State_76.txt": "hand: hold\nhand carry\nhand: touch"})


def test_photos_that_other_sources_know():
    vg = vg_folder() | {"vg/image_data.json": [image(1, coco_id=831)]}
    borrowed = hake_folder({"1.jpg": [label(1)]}, "hcvrd")
    assert read(vg | borrowed).of(Fact.RELATION, "image_key") == [("coco/831",)]
    assert read(vg | borrowed, ["hake"]).of(Fact.RELATION, "image_key") == [("vg/1",)]
    coco = hake_folder({"COCO_val2014_000000000831.jpg": [label(1)]}, "vcoco/val2014")
    assert read(coco).of(Fact.RELATION, "image_key") == [("coco/831",)]


def test_a_path_outside_the_images_folder_is_rejected():
    found = read(hake_folder({"../../../x.jpg": [label(1)], "a..b.jpg": [label(1)]}))
    assert found.of(Fact.RELATION, "image") == [("hake/hico/train/a..b.jpg",)]


def test_states_count_from_zero_within_their_body_part(shared):
    """Only under this reading does each verb's commonest state mean the same as the verb."""
    folder = shared / "data/recast"
    images = dict(list(json.loads((folder / TRAINING).read_bytes()).items())[::4])
    lists = {f"hake/{path.name}": path.read_bytes() for path in folder.glob("hake/*.txt")}
    context = read(lists | {TRAINING: {}}).context
    states = defaultdict(Counter)
    for found in (found for entry in images.values() for found in entry["labels"]):
        for action in found.get("action_labels", ()):
            part = BODY_PARTS[action["human_part"]]
            verb = context.kept["hake interactions"][found["hoi_id"]].verb
            states[verb, part][context.kept["hake part states"][part][action["partstate"]]] += 1
    expected = {
        ("stand on", "foot"): "stand on",
        ("straddle", "leg"): "straddle",
        ("sit on", "hip"): "sit on",
        ("cut", "hand"): "cut with something",
        ("feed", "hand"): "feed",
        ("hug", "arm"): "hug",
        ("kiss", "head"): "kiss",
        ("eat", "head"): "eat",
    }
    assert {key: states[key].most_common(1)[0][0] for key in expected} == expected

    found = read(lists | {TRAINING: dict(list(images.items())[:1])})
    assert ("person", "ride", "motorcycle") in found.of(Fact.RELATION)
    assert ("leg", "straddle", "motorcycle") in found.of(Fact.PART)
