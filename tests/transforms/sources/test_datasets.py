"""COCO, LVIS, YOLO, VOC and GQA, in the layouts in which people have them."""

import codecs
import io
import json

import msgspec
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from vlfoil.schemas.errors import InputError
from vlfoil.schemas.facts import Fact, Mark
from vlfoil.transforms.sources import coco_instances, plan, ranges
from vlfoil.transforms.sources.sections import read_sections
from vlfoil.transforms.sources.splitter import Sizes

from .datasets import (
    CLASSES,
    PHOTOS,
    as_coco,
    picture,
    pictures_in,
    voc_file,
    voc_files,
    voc_object,
    yolo_labels,
)
from .folders import encode, read, zipped

YAML = f"train: ../train/images\nnc: 3\nnames: {CLASSES}\n"
NAMES = "\n".join(CLASSES) + "\n"
FIRST, REST = dict(list(PHOTOS.items())[:1]), dict(list(PHOTOS.items())[1:])
CAPTIONS = as_coco() | {"annotations": [{"image_id": 0, "caption": "a cat"}]}
STUFF = as_coco() | {"categories": [{"id": n, "name": "sky"} for n in (1, 2, 3)]}
COCO = {"annotations/instances_val.json": as_coco(), **pictures_in("val/")}
YOLO = {"data.yaml": YAML, **yolo_labels("labels/val/"), **pictures_in("images/val/")}
VOC = voc_files("Annotations/") | pictures_in("JPEGImages/")
LAYOUTS = {
    "coco": COCO | {"annotations/captions_val.json": CAPTIONS, "annotations/stuff_val.json": STUFF},
    "coco below images": {
        "annotations/val.json": as_coco(),
        "texts.json": CAPTIONS,
        **pictures_in("images/val/"),
    },
    "coco zipped": {"annotations_trainval2017.zip": zipped({"annotations/instances_val2017.json": as_coco()})}
    | pictures_in("val2017/"),
    "coco from roboflow": {
        "train/_annotations.coco.json": as_coco(FIRST),
        "valid/_annotations.coco.json": as_coco(REST),
    }
    | {"test/_annotations.coco.json": as_coco({})}
    | pictures_in("train/", FIRST)
    | pictures_in("valid/", REST),
    "coco in folders of any name": {"json/all.json": as_coco(), **pictures_in("photos/")},
    "coco from cvat": {"annotations/instances_default.json": as_coco(), **pictures_in("images/default/")},
    "coco from windows": {
        "result.json": codecs.BOM_UTF8
        + json.dumps(
            as_coco({f"C:\\me\\{k}": v for k, v in PHOTOS.items()}), indent=2, sort_keys=True
        ).encode(),
        **pictures_in("images/"),
    },
    "yolo": YOLO
    | {"runs/detect/labels/yard.txt": "0 .5 .5 .1 .1 .9", "runs/detect/yard.png": b"", "args.yaml": "a: 1"},
    "yolo from roboflow": {"data.yaml": YAML, "README.dataset.txt": "# Pets and more"}
    | yolo_labels("train/labels/", FIRST)
    | pictures_in("train/images/", FIRST)
    | yolo_labels("valid/labels/", REST)
    | pictures_in("valid/images/", REST),
    "yolo from cvat": {"obj.names": NAMES, "train.txt": "data/obj_train_data/yard.jpg"}
    | yolo_labels("obj_train_data/")
    | pictures_in("obj_train_data/"),
    "darknet": {"train/_darknet.labels": "".join(f"{n} {name}\r\n" for n, name in enumerate(CLASSES))}
    | yolo_labels("train/")
    | pictures_in("train/"),
    "labelimg": {"labels/classes.txt": NAMES} | yolo_labels("labels/") | pictures_in("photos/"),
    "yolo named by words": {"words.json": {"rename": dict(enumerate(CLASSES))}}
    | yolo_labels("labels/")
    | pictures_in("images/"),
    "voc": VOC | {"SegmentationClass/yard.png": b"", "ImageSets/Main/cat_val.txt": "yard  1\nstreet -1\n"},
    "voc from roboflow": voc_files("train/") | pictures_in("train/"),
}


def below(folder, files):
    return {folder + name: content for name, content in files.items()}


def facts_of(found):
    columns = ("image_key", "image_width", "image_height", "subject", "word", "x", "y", "w", "h", "marks")
    return found.of(Fact.THING, *columns), found.of(Fact.COMPLETE, *columns), set(found.of(Fact.CLASS))


@pytest.mark.parametrize(
    ("folder", "source"), [("", "DATA"), ("pets/", "pets"), ("pets/VOCdevkit/2007/", "pets")]
)
@pytest.mark.parametrize("layout", LAYOUTS)
def test_every_layout_gives_the_same_facts(layout, folder, source):
    files = below(folder, LAYOUTS[layout])
    found = read(files)
    assert facts_of(found) == facts_of(read(COCO))
    assert found.boxes == [("cat", 10, 20, 30, 40), ("dog", 100, 5, 90, 60), ("fire hydrant", 0, 0, 25, 100)]
    assert found.of(Fact.COMPLETE, "image_key") == [("empty",), ("street",), ("yard",)]
    assert {row["source"] for row in found.rows} == {source}
    assert {row["image"] for row in found.rows} == {name for name in files if name.endswith(".jpg")}
    assert (found.notes, found.plan.terms) == ({}, {})


@pytest.mark.parametrize(
    ("files", "image"),
    [
        ({"annotations/instances_val.json": as_coco()}, "val/yard.jpg"),
        ({"annotations/instances_default.json": as_coco()}, "images/yard.jpg"),
        ({"valid/_annotations.coco.json": as_coco()}, "valid/yard.jpg"),
        (voc_files("Annotations/") | {"SegmentationClass/yard.png": b""}, "JPEGImages/yard.jpg"),
    ],
)
def test_without_pictures_the_layout_says_where_they_belong(files, image):
    assert ("cat", f"pets/{image}") in read(below("pets/", files)).of(Fact.THING, "subject", "image")


def test_splits_with_the_same_file_names_are_other_photos():
    files = {
        f"annotations/instances_{split}.json": as_coco(photos)
        for split, photos in (
            ("train", {"1.jpg": PHOTOS["yard.jpg"]}),
            ("val", {"1.jpg": PHOTOS["street.jpg"]}),
        )
    }
    found = read(files | {"images/train/1.jpg": b"", "images/valid/1.jpg": b""})
    assert found.of(Fact.THING, "subject", "image", "image_key")[1:] == [
        ("dog", "images/train/1.jpg", "images/train/1.jpg"),
        ("fire hydrant", "images/valid/1.jpg", "images/valid/1.jpg"),
    ]


@pytest.mark.parametrize(
    "files",
    [
        {f"annotations/instances_{split}.json": as_coco(FIRST) for split in ("train", "val")},
        voc_files("train/", FIRST) | voc_files("val/", FIRST),
        {"a.json": as_coco({f"{split}/yard.jpg": PHOTOS["yard.jpg"] for split in ("train", "val")})},
        {"a.json": as_coco({f"/home/me/{split}/yard.jpg": PHOTOS["yard.jpg"] for split in ("train", "val")})},
    ],
)
def test_a_missing_picture_is_not_replaced_by_another_of_its_name(files):
    found = read(files | {"val/yard.jpg": b""})
    assert found.of(Fact.COMPLETE, "image") == [("train/yard.jpg",), ("val/yard.jpg",)]


def test_the_frames_of_many_videos_keep_apart():
    files = {}
    for video in range(12):
        files |= voc_files(f"xmls/clip{video}/", FIRST) | pictures_in(f"frames/clip{video}/", FIRST)
    assert {key for (key,) in read(files).of(Fact.COMPLETE, "image_key")} == {p for p in files if "jpg" in p}


def test_several_datasets_lie_side_by_side():
    found = read(
        below("a/", COCO)
        | below("b/", YOLO)
        | below("c/", VOC)
        | {"b/words.json": {"rename": {"Cat": "lynx"}}}
    )
    assert [source for name, source in found.of(Fact.THING, "subject", "source") if name == "cat"] == [
        "a",
        "c",
    ]
    assert {name for name, _ in found.of(Fact.CLASS)} == {"cat", "lynx", "dog", "fire hydrant"}
    assert len({key for (key,) in found.of(Fact.COMPLETE, "image_key")}) == 9


@pytest.mark.parametrize("files", [below("flipped/", COCO), {"a.json": as_coco(), **pictures_in("flipped/")}])
def test_flipped_is_no_name_for_a_folder(files):
    with pytest.raises(InputError, match=r"`flipped.*Rename"):
        read(files)


def test_crowds_polygons_and_a_grouping_category():
    data = as_coco()
    data["categories"] = [{"id": 0, "name": "pets", "supercategory": "none"}, *data["categories"]]
    data["annotations"][0] |= {"iscrowd": 1, "segmentation": {"counts": [1, 2], "size": [100, 200]}}
    data["annotations"][1] |= {"bbox": [], "image_id": "0"}
    found = read({"a.json": data})
    assert found.of(Fact.THING, "subject", "marks", "x", "w")[:2] == [
        ("cat", Mark.CROWD, 10, 30),
        ("dog", 0, 1, 4),
    ]
    assert [name for name, _ in found.of(Fact.CLASS)] == ["cat", "dog", "fire hydrant"]


def test_a_photo_with_a_lost_label_is_not_complete():
    data = as_coco()
    data["annotations"][0]["category_id"] = 99
    found = read({"a.json": data})
    assert found.of(Fact.COMPLETE, "image_key") == [("empty",), ("street",)]
    assert [record.place for record in found.tallies["a.json"].rejected] == ["annotation 1"]


def test_lvis_is_complete_only_for_the_classes_that_were_checked():
    data = as_coco({"000000000139.jpg": PHOTOS["yard.jpg"]}, official=True)
    data["images"][0] |= {"file_name": None, "neg_category_ids": [3], "not_exhaustive_category_ids": [2]}
    found = read({"lvis/lvis_v1_val.json": data, "coco/val2017/000000000139.jpg": b""})
    assert found.of(Fact.EXHAUSTIVE) == [("cat",), ("fire hydrant",)]
    assert not found.of(Fact.COMPLETE)
    assert set(found.of(Fact.THING, "image", "image_key")) == {("coco/val2017/000000000139.jpg", "coco/139")}
    assert found.plan.terms["lvis"].title == "LVIS"


def with_boxes(change):
    data = as_coco()
    return data | {"annotations": [one | {"bbox": change(*one["bbox"])} for one in data["annotations"]]}


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({"a.json": encode(as_coco())[:-30]}, "a.json, byte .*truncated"),
        ({"instances_a.json": b""}, "the file is empty. Mend the file, or export"),
        ({"a.json": encode(as_coco()) * 2}, "more follows"),
        ({"a.json": as_coco() | {"categories": []}}, "no `categories`"),
        (
            {"a.json": as_coco() | {"images": [{"id": 0, "file_name": name} for name in PHOTOS]}},
            "both have the id 0",
        ),
        ({"a.json": with_boxes(lambda *box: [side / 200 for side in box])}, "normalised"),
        ({"a.json": with_boxes(lambda x, y, w, h: [x, y, x + w, y + h])}, "look like corners"),
        (yolo_labels("labels/") | pictures_in("images/"), "no file names their classes"),
        (yolo_labels("labels/") | {"data.yaml": YAML}, "need the pictures' sizes"),
        (YOLO | {"data.yaml": "names: [cat"}, "data.yaml: the YAML is broken"),
        (YOLO | {"data.yaml": "names: [cat]"}, r"labels/val/street.txt, line 1: .*class 2 has no name"),
        (YOLO | {"dataset.yaml": "names: [dog, cat]"}, "different class names"),
        (dict.fromkeys(voc_files("Annotations/"), "<annotation><object>"), "XML is broken"),
        ({"export.zip": b"PK"}, "export.zip.*Unpack"),
    ],
)
def test_a_users_bad_dataset_gets_its_cause_and_no_advice_to_download(files, message):
    with pytest.raises(InputError, match=message) as caught:
        read(files)
    assert "fetch it" not in str(caught.value)


_VALUES = st.recursive(
    st.integers() | st.text('a"\\]},[{: é', max_size=6) | st.none(),
    lambda inner: (
        st.lists(inner, max_size=3) | st.dictionaries(st.text('a"]', max_size=2), inner, max_size=2)
    ),
    max_leaves=6,
)
_RECORDS = st.lists(st.fixed_dictionaries({"id": _VALUES}), max_size=8)


@settings(max_examples=100, deadline=None, derandomize=True)
@given(
    st.permutations("abc"),
    _RECORDS,
    _RECORDS,
    st.dictionaries(st.just("x"), _VALUES),
    st.sampled_from([None, 1]),
)
def test_sections_give_each_record_once_and_refuse_a_cut_file(order, first, second, other, indent):
    padding = [{"id": "x" * 4040}]  # so that the first read ends among the records
    document = {"first": padding + first} | dict(zip(order, (first, second, other), strict=True))
    text = json.dumps(document, indent=indent).encode()

    def sections(text):
        found = read_sections(
            io.BytesIO(text), "a.json", lambda _, chunk: msgspec.json.decode(chunk.text), Sizes(64)
        )
        return [(key, record) for key, records in found for record in records]

    lists = {key: value for key, value in document.items() if isinstance(value, list)}
    assert sections(text) == [(key, record) for key, records in lists.items() for record in records]
    with pytest.raises(InputError):
        sections(text[: -1 - len(first) * 3])


@pytest.mark.parametrize("format", ["JPEG", "PNG", "TIFF"])
def test_yolo_boxes_lie_on_the_upright_picture(format):
    found = read(YOLO | {"images/val/yard.jpg": picture(100, 200, 6, format)})
    assert facts_of(found) == facts_of(read(YOLO))


@pytest.mark.parametrize(
    ("line", "settings_"),
    [
        ("0 0.05 0.2 0.2 0.2 0.1 0.6", ""),
        ("\ufeff0.0\t0.125 0.4 0.15 0.4 0.97\r\n\r\n", ""),
        ("0 0.125 0.4 0.15 0.4 0.9 0.9 2", "kpt_shape: [1, 3]"),
    ],
)
def test_yolo_polygons_scores_and_keypoints(line, settings_):
    found = read(YOLO | {"labels/val/yard.txt": line, "data.yaml": YAML + settings_})
    assert found.boxes[0] == ("cat", 10, 20, 30, 40)


@pytest.mark.parametrize(
    ("change", "reason"),
    [
        ({"labels/val/yard.txt": "0 .5 .5 .1 .1\n0 25 40 30 40"}, "not fractions"),
        ({"labels/val/yard.txt": "0 .5 .5 .1"}, "neither"),
        ({"images/val/yard.jpg": b"junk"}, "size of its picture"),
    ],
)
def test_one_bad_yolo_label_rejects_its_picture_alone(change, reason):
    found = read(YOLO | change | {"labels/val/gone.txt": "0 .5 .5 .1 .1", "images/test/new.jpg": picture()})
    (rejected,) = found.tallies["labels/val/*.txt"].rejected
    assert (rejected.file, reason in rejected.reason) == ("labels/val/yard.txt", True)
    assert found.of(Fact.COMPLETE, "image_key") == [("empty",), ("street",)]
    assert found.notes == {"label_file_without_picture": 1}


def test_voc_parts_difficult_things_and_stale_headers():
    part = voc_object("head", 12, 22, 5, 5, tag="part") + "<difficult>1</difficult>"
    text = voc_file("old.jpg", voc_object("pottedplant", 10, 20, 30, 40, part), size=(0, 0))
    found = read({"Annotations/a.xml": text, "JPEGImages/a.jpg": picture(), "JPEGImages/old.jpg": b""})
    assert found.of(Fact.THING, "subject", "x", "w", "marks", "image", "image_width") == [
        ("potted plant", 10, 30, Mark.DIFFICULT, "JPEGImages/a.jpg", 200)
    ]
    assert (found.of(Fact.HINT), found.of(Fact.CLASS, "subject")) == ([("head",)], [("potted plant",)])


def test_vocs_own_files_get_its_terms_and_its_action_photos_are_not_complete():
    acting = voc_object("person", 10, 20, 30, 40, "<actions><jumping>1</jumping></actions>")
    found = read(
        voc_files("Annotations/", {"000001.jpg": PHOTOS["yard.jpg"]})
        | {"Annotations/2011_000002.xml": voc_file("", acting)}
    )
    assert found.plan.terms["DATA"].title == "PASCAL VOC"
    assert found.of(Fact.COMPLETE, "image_key") == [("000001",)]


@pytest.mark.parametrize("files", [YOLO, VOC])
def test_small_files_are_read_in_pieces_and_listed_as_one(files, monkeypatch):
    whole = read(files)
    monkeypatch.setattr(plan, "RANGE_MEMBERS", 1)
    pieces = read(files)
    assert (len(pieces.plan.ranges), facts_of(pieces), pieces.tallies) == (3, facts_of(whole), whole.tallies)
    (name,) = (file.name for file in pieces.plan.files if file.members)
    changed = next(path for path in files if "yard" in path)
    assert read(files | {changed: files[changed] + "\n"}).tallies[name].digest != whole.tallies[name].digest
    assert facts_of(read({path: files[path] for path in whole.plan.paths})) == facts_of(whole)


def test_each_table_with_complete_photos_lists_the_classes(monkeypatch):
    monkeypatch.setattr(coco_instances, "_IMAGES_A_STEP", 1)
    monkeypatch.setattr(ranges, "BATCH_ROWS", 1)
    found = read(COCO)
    assert len(found.of(Fact.CLASS)) == 3 * len(found.of(Fact.COMPLETE)) == 9
    assert found.boxes == read(YOLO).boxes


GRAPH = {
    "width": 200,
    "height": 100,
    "objects": {
        "1": {
            "name": "cat",
            "x": 1,
            "y": 2,
            "w": 3,
            "h": 4,
            "relations": [{"name": "on", "object": "3"}, {"name": "on", "object": "9"}],
        },
        "2": {"name": "mat", "x": 5, "y": 5, "w": 9, "h": 9},
        "3": {"name": "mat", "x": 0, "y": 6, "w": 9, "h": 9, "attributes": ["red"]},
    },
}


def test_gqa_facts_point_at_their_things():
    found = read({"gqa/sceneGraphs/val_sceneGraphs.json": {"7": GRAPH, "8": GRAPH}, "gqa/images/7.jpg": b""})
    mats = [((f"gqa/images/{n}.jpg", "mat", 0, 6, 9, 9, 0),) for n in (7, 8)]
    assert found.of(Fact.RELATION, "object_thing") == found.of(Fact.ATTRIBUTE, "subject_thing") == mats
    assert found.notes == {"relation_to_unknown_object": 2}
    assert not found.of(Fact.COMPLETE)
    assert not found.plan.traits["gqa"].trusted_names
