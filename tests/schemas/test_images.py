import pytest

from vlfoil.schemas.errors import InputError
from vlfoil.schemas.images import ImageList

PHOTOS = [
    ("vg/VG_100K/1.jpg", "coco/831"),
    ("hake/vcoco/COCO_val2014_000000000831.jpg", "coco/831"),
    ("vg/VG_100K_2/831.jpg", "vg/831"),
    ("vg/VG_100K/2.jpg", "vg/2"),
    ("hake/hcvrd/2.jpg", "vg/2"),
    ("swig/dialing_8.jpg", "swig/dialing_8.jpg"),
]


@pytest.mark.parametrize(
    ("entry", "key"),
    [
        ("coco/831", "coco/831"),
        ("000000000831", "coco/831"),
        ("000000000831.jpg", "coco/831"),
        ("COCO_train2014_000000000831", "coco/831"),
        ("C:\\coco\\val2017\\000000000831.jpg", "coco/831"),
        ("1", "coco/831"),
        ("vg/1", "coco/831"),
        ("https://example.org/VG_100K/1.jpg", "coco/831"),
        ("vg/831", "vg/831"),
        ("831.jpg", "vg/831"),
        ("hake/hcvrd/2.jpg", "vg/2"),
        ("dialing_8.jpg", "swig/dialing_8.jpg"),
        ("/data/images/swig/dialing_8.jpg", "swig/dialing_8.jpg"),
    ],
)
def test_an_entry_names_one_photo(entry, key):
    assert ImageList.parse(entry, "list").match(PHOTOS).keys == {key}


def test_a_bare_number_is_both_kinds_of_id_and_the_message_says_so():
    match = ImageList.parse("831\n2\n77", "list").match(PHOTOS)
    assert (match.keys, match.matched, match.entries) == ({"coco/831", "vg/831", "vg/2"}, 2, 3)
    assert "1 matched COCO's and 2 Visual Genome's" in match.message


def test_a_list_as_editors_save_it(tmp_path):
    path = tmp_path / "seen.txt"
    path.write_bytes(b'\xef\xbb\xbfcoco/831\r\n\r\n# seen in training\r\n "vg/2" \r\ncoco/831\r\n')
    match = ImageList.read(path).match(PHOTOS)
    assert (match.keys, match.matched, match.entries) == ({"coco/831", "vg/2"}, 2, 2)


@pytest.mark.parametrize("text", ["", "coco/1\nialing_8.jpg"])
def test_a_list_that_matches_nothing_fails(text):
    with pytest.raises(InputError, match="none of its"):
        ImageList.parse(text, "list").match(PHOTOS)


def test_a_list_in_another_encoding_is_named(tmp_path):
    (tmp_path / "seen.txt").write_text("831", encoding="utf-16")
    with pytest.raises(InputError, match=r"seen\.txt.*UTF-8"):
        ImageList.read(tmp_path / "seen.txt")
