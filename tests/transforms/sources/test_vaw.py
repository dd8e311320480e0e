from vlfoil.schemas.facts import Fact

from .folders import image, instance, read

INDEX = {"vg/image_data.json": [image(1, coco_id=831)]}


def test_each_attribute_meets_each_denial():
    found = read(INDEX | {"vaw/val.json": [instance(1, "Cup", ["red", "full"], ["blue", "empty"])]})
    assert found.boxes == [("cup", 0.5, 1.5, 20.25, 30)]
    assert found.of(Fact.ATTRIBUTE) == [("cup", "full"), ("cup", "red")]
    assert found.of(Fact.DENIAL) == [("cup", a, b) for a in ("full", "red") for b in ("blue", "empty")]
    assert found.of(Fact.THING, "source", "image", "image_key") == [("vaw", "vg/VG_100K/1.jpg", "coco/831")]


def test_unusable_instances_are_rejected():
    found = read(INDEX | {"vaw/val.json": [instance(1, " "), instance(2), instance(1), instance(1, held=[])]})
    reasons = [rejected.reason for rejected in found.tallies["vaw/val.json"].rejected]
    assert reasons == ["the object has no name", "the image is not in vg/image_data.json"]
    assert found.of(Fact.THING) == [("cup",), ("cup",)]


def test_types_and_their_parents():
    files = INDEX | {
        "vaw/val.json": [instance(1)],
        "vaw/attribute_types.json": {
            "color": ["Red"],
            "height": ["tall"],
            "length": ["tall"],
            "shape": ["round"],
        },
    }
    assert read(files).context.words.attribute_kinds == {"red": "color"}
    parents = {"size": ["height", "not a type"], "shape": ["shape"]}
    words = read(files | {"vaw/attribute_parent_types.json": parents}).context.words
    assert words.attribute_kinds == {"red": "color", "tall": "size", "round": ""}
    assert words.attribute_types["tall"] == ("height", "length")


def test_an_official_instance(shared):
    record = (shared / "data/samples/vaw/one_instance.json").read_bytes()
    found = read({"vg/image_data.json": [image(2373241, 500, 332)], "vaw/test.json": record})
    assert found.boxes == [("floor", 0, 182.5, 500, 148.5)]
    assert len(found.of(Fact.DENIAL)) == 15
    assert ("floor", "tiled", "carpeted") in found.of(Fact.DENIAL)
