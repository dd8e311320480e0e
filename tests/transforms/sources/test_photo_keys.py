"""One photo has one key in every source, and two photos never share one."""

import pytest

from vlfoil.schemas.facts import Fact

from .datasets import as_coco
from .folders import image, instance, json_lines, read, scene, thing, vg_folder
from .test_datasets import GRAPH

CAT = [("cat", 10, 20, 30, 40)]


def keys(files, sources=None):
    return dict(read(files, sources).of(Fact.THING, "image", "image_key"))


def test_five_sources_meet_on_one_photo():
    coco = as_coco({"000000000139.jpg": CAT}, official=True)
    lvis = coco | {"images": [coco["images"][0] | {"neg_category_ids": []}]}
    files = vg_folder([thing("cat")], coco_id=139) | {
        "vaw/val.json": [instance(1)],
        "gqa/val_sceneGraphs.json": {"1": GRAPH},
        "coco/annotations/instances_val2017.json": coco,
        "lvis/lvis_v1_val.json": lvis,
    }
    assert set(read(files).of(Fact.THING, "source", "image_key")) == {
        (source, "coco/139") for source in ("vg", "vaw", "gqa", "coco", "lvis")
    }


@pytest.mark.parametrize("index", ["vg/image_data.json", "gqa/image_data.json"])
def test_gqa_takes_cocos_ids_from_an_index_alone(index):
    files = {index: [image(1, coco_id=139), image(2)], "gqa/val_sceneGraphs.json": {"1": GRAPH, "2": GRAPH}}
    assert keys(files) == {"gqa/images/1.jpg": "coco/139", "gqa/images/2.jpg": "vg/2"}


@pytest.mark.parametrize(
    ("names", "coco_id"),
    [
        (["cam1/000000000001.jpg", "cam2/000000000001.jpg", "cam2/000000000139.jpg"], None),
        ([f"{n:012}.jpg" for n in (30, 60, 90, 120)], None),
        (["202401011200.jpg", "000000000139.jpg"], None),
        ([f"val2017/{n:012}.jpg" for n in (1, 2, 3)], None),
        (["train2017/000000000001.jpg", "val2017/000000000001.jpg"], None),
        (["a.jpg", "b.jpg"], 0),
        (["a.jpg", "b.jpg"], -1),
        (["a.jpg", "b.jpg", "c.jpg"], 7),
    ],
)
def test_frame_numbers_and_placeholder_ids_are_not_cocos(names, coco_id):
    assert keys({"mine/a.jsonl": json_lines(scene(name, coco_id=coco_id) for name in names)}) == {
        n: n for n in names
    }


def test_a_copy_of_cocos_photos_keeps_their_keys():
    numbers = (9, 25, 30, 139)
    found = keys({"mine/a.json": as_coco({f"{n:012}.jpg": CAT for n in numbers})})
    assert set(found.values()) == {f"coco/{n}" for n in numbers}


def test_sources_meet_on_cocos_names_in_its_folders():
    files = {"a/a.jsonl": scene("x/val2017/000000000139.jpg"), "b/b.jsonl": scene("coco/000000000139.jpg")}
    assert list(keys(files).values()) == ["coco/139"] * 2


def test_a_path_has_one_key_whichever_source_gives_its_id():
    files = {
        "a/a.jsonl": scene("p.jpg"),
        "b/b.jsonl": scene("p.jpg", coco_id=5),
        "c/c.json": as_coco({"q.jpg": CAT}),
    }
    found = read(files | {"d/d.jsonl": scene("c/q.jpg")})
    assert set(found.of(Fact.THING, "image", "image_key")) == {("p.jpg", "coco/5"), ("c/q.jpg", "q")}


def test_roboflows_copies_of_a_photo_share_a_key():
    names = ["a_jpg.rf.0f3a.jpg", "a_jpg.rf.77c1.jpg", "b_JPG.rf.0f3a.jpg"]
    found = keys({"train/_annotations.coco.json": as_coco(dict.fromkeys(names, CAT))})
    assert list(found.values()) == ["a", "a", "b"]
