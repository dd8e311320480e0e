"""What must hold of a build of real scenes, from their annotations alone."""

import json
import random
from collections import Counter

import pytest

import vlfoil

from .transforms.inputs import assert_whole_twins, build


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("real") / "corpus"


@pytest.fixture(scope="module")
def coco(shared, folder):
    return build(shared / "data/real/coco", folder)


def test_cocos_boxes_give_object_and_spatial_rows(coco, folder):
    assert_whole_twins(coco.rows)
    rows = Counter(row["size"] or row["kind"] for row in coco.rows)
    assert rows["medium"] >= 50 and rows["large"] >= 110 and rows["spatial"] >= 150
    assert {
        accuracy for cell in vlfoil.audit(folder).cells.values() for accuracy in cell.attacks.values()
    } == {0.5}


def test_removing_a_hundredth_of_cocos_photos_keeps_most_rows(coco, shared, tmp_path):
    (tmp_path / "coco/annotations").mkdir(parents=True)
    for path in sorted((shared / "data/real/coco/annotations").iterdir()):
        content = json.loads(path.read_bytes())
        gone = {
            image["id"] for image in random.Random(0).sample(content["images"], len(content["images"]) // 100)
        }
        content["images"] = [image for image in content["images"] if image["id"] not in gone]
        content["annotations"] = [box for box in content["annotations"] if box["image_id"] not in gone]
        (tmp_path / "coco/annotations" / path.name).write_text(json.dumps(content))
        split = path.stem.removeprefix("instances_")
        (tmp_path / "coco" / split).symlink_to(shared / "data/real/coco" / split)
    assert len(build(tmp_path / "coco", tmp_path / "corpus").ids & coco.ids) >= 0.85 * len(coco.ids)


def test_no_scene_graph_row_places_a_thing_by_a_wall_or_gives_an_opinion(shared, tmp_path):
    gqa = build(shared / "data/real/gqa", tmp_path / "corpus")
    assert gqa.where(aspect="attribute") and gqa.where(kind="spatial")
    assert not [
        row for row in gqa.where(kind="spatial") if {"wall", "pole", "hair"} & set(row["positive"].split())
    ]
    assert not {"large wall", "hazy sky", "calm water", "dusty floor"} & {row["positive"] for row in gqa.rows}
