import json

import pytest

from vlfoil.schemas.facts import Fact

from .folders import image, read, relation, thing, vg_folder

CAT, MAT = thing("cat", object_id=1), thing("mat", (0, 50, 100, 50), object_id=2)


def test_a_relation_gives_its_ends_with_their_boxes():
    found = read(
        vg_folder(relations=[relation(CAT, "  Sitting   ON", {**MAT, "names": None, "name": "Mat"})])
    )
    assert found.of(Fact.RELATION) == [("cat", "sitting on", "mat")]
    assert found.boxes == [("cat", 10, 20, 30, 40), ("mat", 0, 50, 100, 50)]
    where = ("source", "image", "image_key", "image_width", "image_height")
    assert found.of(Fact.RELATION, *where) == [("vg", "vg/VG_100K/1.jpg", "vg/1", 200, 100)]


def test_attributes_and_further_names():
    found = read(vg_folder([thing("", names=["man", "chef"], attributes=["Tall ", "", "cafe\u0301"]), CAT]))
    assert found.of(Fact.THING) == [("cat",), ("man",)]
    assert found.of(Fact.HINT) == [("chef",)]
    assert found.of(Fact.ATTRIBUTE) == [("man", "café"), ("man", "tall")]
    assert found.notes == {"empty_label": 1}


def test_a_coco_id_names_the_photo():
    assert read(vg_folder([CAT], coco_id=831)).of(Fact.THING, "image_key") == [("coco/831",)]


def test_a_relation_to_itself_is_left_out_but_not_one_between_twins():
    found = read(
        vg_folder(relations=[relation(CAT, "on", CAT), relation(CAT, "near", {**CAT, "object_id": 3})])
    )
    assert found.of(Fact.RELATION) == [("cat", "near", "cat")]
    assert found.notes == {"relation_to_itself": 1}


def test_a_bad_piece_costs_no_other_label():
    relations = [relation(CAT, None, MAT), {"predicate": "on"}, 7, relation({**CAT, "x": "left"}, "on", MAT)]
    found = read(vg_folder([thing("cup", attributes=["red", None])], relations))
    assert found.of(Fact.RELATION) == [("cat", "on", "mat")]
    assert found.of(Fact.ATTRIBUTE) == [("cup", "red")]
    assert ("cat", None, None, None, None) in found.boxes
    assert found.notes == {"malformed_value": 5}
    assert not found.tallies["vg/relationships.json"].rejected


@pytest.mark.parametrize(
    ("box", "clipped", "note"),
    [
        ((-10, -5, 30, 25), (0, 0, 20, 20), "box_clipped"),
        ((150, 60, 60, 50), (150, 60, 50, 40), "box_clipped"),
        ((150, 60, 900, 900), (None,) * 4, "box_outside_image"),
        ((200, 0, 10, 10), (None,) * 4, "box_outside_image"),
        ((5, 5, 0, 10), (None,) * 4, "box_of_no_area"),
        ((50, 50, -9, -9), (None,) * 4, "box_of_no_area"),
    ],
)
def test_boxes_are_clipped_and_the_thing_stays(box, clipped, note):
    found = read(vg_folder([thing("cup", box)]))
    assert found.boxes == [("cup", *clipped)]
    assert found.notes == {note: 1}


@pytest.mark.parametrize(
    "boxes",
    [
        [(0, 80, 90, 60), (10, 90, 50, 100), (0, 0, 9, 9)],  # width and height swapped
        [(300, 10, 50, 50), (400, 200, 50, 50), (20, 300, 50, 50), (0, 0, 9, 9)],  # a larger picture's boxes
        [(190, 90, 120, 120), (150, 160, 200, 40)],
    ],
)
def test_a_wrong_size_is_dropped_and_the_boxes_wait_for_the_real_one(boxes):
    found = read(vg_folder([thing("cup", box, attributes=["red"]) for box in boxes]))
    assert set(found.of(Fact.THING, "x", "y", "w", "h", "image_width")) == {(*box, None) for box in boxes}
    assert len(found.of(Fact.ATTRIBUTE)) == len(boxes)
    assert found.notes["wrong_image_size"] == 1


def test_one_stray_box_in_many_relations_does_not_condemn_the_size():
    found = read(vg_folder(relations=[relation(thing("cup", (300, 300, 50, 50)), "on", MAT)] * 5))
    assert ("mat", 0, 50, 100, 50) in found.boxes


@pytest.mark.parametrize("width", [0, None, -5])
def test_an_image_without_a_size_keeps_its_labels(width):
    found = read(vg_folder([CAT], width=width))
    assert found.of(Fact.THING, "subject", "x", "image_width") == [("cat", 10, None)]
    assert found.notes == {"box_without_image_size": 1}


def test_rejected_records_have_their_place_and_reason():
    records = [{"image_id": n, "attributes": [CAT]} for n in (1, 2, 99, 3, "x")]
    text = json.dumps(records, indent=1)
    found = read({"vg/image_data.json": [image(n) for n in (3, 1, 2)], "vg/attributes.json": text})
    tally = found.tallies["vg/attributes.json"]
    assert (tally.read, tally.used, len(found.rows)) == (5, 3, 3)
    at = {
        json.JSONDecoder().raw_decode(text, int(r.place[5:]))[0]["image_id"]: r.reason for r in tally.rejected
    }
    assert at[99] == "the image is not in vg/image_data.json"
    assert "$.image_id" in at["x"]


def test_a_repeated_image_id_gives_one_answer_in_any_order():
    folder, entries = vg_folder([CAT]), [image(1), image(1, width=300)]
    one, other = (read(folder | {"vg/image_data.json": order}) for order in (entries, entries[::-1]))
    assert one.rows == other.rows
    assert one.notes == {"repeated_image_id": 1}


@pytest.mark.parametrize("version", ["v1.2", "v1.4"])
def test_official_records(shared, version):
    samples = shared / "data/samples/vg"
    files = {
        f"vg/{path.name}": path.read_bytes()
        for path in [*samples.glob(f"{version}/*"), *samples.glob("alias/*")]
    }
    stated = json.loads(files["vg/relationships.json"])
    pictured = {
        record["image_id"]
        for name in ("relationships", "objects")
        for record in json.loads(files[f"vg/{name}.json"])
    }
    files.setdefault("vg/image_data.json", [image(n, 1280, 1280) for n in pictured])
    found = read(files, range_bytes=9000)
    assert not any(tally.rejected for tally in found.tallies.values())
    loops = found.notes.get("relation_to_itself", 0)
    assert len(found.of(Fact.RELATION)) + loops == sum(len(one["relationships"]) for one in stated)
    assert ("keyboard", "with", "keyboard") not in found.of(Fact.RELATION)
    assert ("man", "wears", "sneakers" if version == "v1.2" else "shoes") in found.of(Fact.RELATION)
    assert ("shade", 119, 338, 274, 192) in found.boxes
    assert "wrong_image_size" not in found.notes
    assert ("near", "next to") in found.context.words.predicate_aliases
    assert ("saver", "savers") in found.context.words.object_aliases


@pytest.mark.parametrize("line", ["cup,mug", "cup;mug;", "cup\tmug", '"cup","mug"', '"cup,mug"'])
def test_an_alias_list_saved_by_a_spreadsheet_reads_the_same(line):
    found = read(vg_folder(relations=[relation(CAT, "on", MAT)]) | {"vg/object_alias.txt": f"{line}\r\n"})
    assert found.context.words.object_aliases == (("cup", "mug"),)
