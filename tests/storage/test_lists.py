import json

import pytest

from vlfoil.schemas.errors import InputError
from vlfoil.storage.exclusion_list import ExclusionList
from vlfoil.storage.image_list import ImageList
from vlfoil.storage.lists import UserList

ID = "0a" * 10
PHOTOS = [
    ("vg/VG_100K/1.jpg", "coco/831"),
    ("hake/vcoco/COCO_val2014_000000000831.jpg", "coco/831"),
    ("vg/VG_100K_2/831.jpg", "vg/831"),
    ("vg/VG_100K/2.jpg", "vg/2"),
    ("hake/hcvrd/2.jpg", "vg/2"),
    ("swig/dialing_8.jpg", "swig/dialing_8.jpg"),
    ("flipped/voc/JPEGImages/2007_27.jpg", "voc/JPEGImages/2007_27.jpg"),
    ("own/a.jpg", "coco/70"),
    ("own/b.jpg", "coco/71"),
]


def words(text, name="list.txt"):
    return ExclusionList.parse(UserList(name, text))


def photos(text, name="list.txt", *splits):
    return ImageList.parse(UserList(name, text, splits)).match(PHOTOS)


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.txt", "# mine\r\n\r\n Fire  Hydrant \r\nkite, # rare\r\n"),
        ("a.csv", ",word\n0,kite\n1,fire hydrant\n"),
        ("a.txt", ",my things\n4,kite\n9,fire hydrant\n"),
        ("a.csv", "0\nkite\nfire hydrant\n"),
        ("a.csv", "0,kite\n1,fire hydrant\n"),
        ("a.csv", "#,Word,Why\n1,kite,odd\n#N/A,fire hydrant,rare\n"),
        ("a.csv", "Word\nkite\nfire hydrant\n"),
        ("a.txt", 'word,reason\nkite,"a bird, or\na toy"\nfire hydrant,rare\n'),
        ("a.csv", "Left out in May;;\n;;\nid;Why;Noun\n1;odd/rare;kite\n2;;fire hydrant\n;;\n"),
        ("a.tsv", "thing\tcount\tcomment\nkite\t4\todd\nfire hydrant\t2\t\n"),
        ("a.json", '["kite", "Fire hydrant"]'),
        ("a.json", '{"words": ["kite", "fire hydrant"]}'),
        ("a.json", '{"kite": "odd", "fire hydrant": "rare"}'),
        ("a.json", '{"word": {"0": "kite", "1": "fire hydrant"}, "reason": {"0": "odd", "1": null}}'),
        ("a.json", '{"word": ["kite", "fire hydrant"], "reason": ["odd", "rare"]}'),
        ("a.jsonl", '{"word": "kite", "reason": "odd"}\n{"word": "fire hydrant"}\n'),
    ],
)
def test_words_are_read_however_they_were_saved(name, text):
    found = words(text, name)
    assert (found.words, found.pairs, found.ids) == ({"kite", "fire hydrant"}, set(), set())


@pytest.mark.parametrize(
    "text",
    [
        *(
            "red/green",
            "Green, RED",
            "red\tgreen",
            '"red","green"',
            "red -> green # why",
            "red/green, too near",
        ),
        *("original,replacement,reason\nred,green,too near", ",0,1\n0,red,green", '[["red", "green"]]'),
    ],
)
def test_a_pair_is_excluded_however_it_is_typed(text):
    found = words(text)
    assert (found.words, found.pairs) == (set(), {("red", "green"), ("green", "red")})


@pytest.mark.parametrize(
    "text", [ID.upper(), f"{ID}, wrong colour, too small", f"id,original,foil\n{ID},a,b"]
)
def test_a_row_id_keeps_its_notes_apart(text):
    found = words(text)
    assert (found.ids, found.words, found.pairs) == ({ID}, set(), set())


def test_a_typed_list_may_start_with_a_word_that_heads_columns():
    assert words("label\nword\n").words == {"label", "word"}
    with pytest.raises(InputError, match=r"list\.txt, line 2.*word,reason"):
        words("red\nred, green, blue")


def test_each_entry_counts_once_and_a_converse_counts_for_it():
    found = words(f"above\nbelow/behind\nred/green\ngreen/red\nkyte\n{ID}")
    assert found.words == {"above", "below", "kyte"}
    assert ("in front of", "above") in found.pairs
    counts, message = found.match(["below", "green/red", "red/green", "above/in front of"])
    assert counts == {"entries": 5, "matched": 3}
    assert message == f"3 of 5 entries of list.txt matched. Not matched: 'kyte', '{ID}'."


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
        ("2007_27", "voc/JPEGImages/2007_27.jpg"),
        ("voc/JPEGImages/2007_27.jpg", "voc/JPEGImages/2007_27.jpg"),
    ],
)
def test_an_entry_names_one_photo(entry, key):
    assert photos(entry).keys == {key}


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.txt", "70 # twice\n71\n70\n"),
        ("a.txt", "70, 71"),
        ("a.txt", "70, blurred\n71, seen in training\n"),
        ("a.csv", ",image_id\n1,70.0\n2,71.0\n"),
        ("a.csv", "1,70\n2,71\n"),
        ("a.csv", "1,a.jpg\n7,b.jpg\n"),
        ("a.csv", "id;Reason;File name\n1;dup;a.jpg\n2;dup;b.jpg\n"),
        ("a.json", "[70, 71]"),
        ("a.json", '[{"image": "val2014/COCO_val2014_000000000070.jpg", "image_id": 1}, {"image": "b.jpg"}]'),
        (
            "a.json",
            '{"images": [{"id": 1, "file_name": "a.jpg"}, {"id": 2, "coco_url": "x/000000000071.jpg"}]}',
        ),
    ],
)
def test_photos_are_read_however_they_were_saved(name, text):
    match = photos(text, name)
    assert (match.keys, match.matched, match.entries) == ({"coco/70", "coco/71"}, 2, 2)


def test_two_columns_of_numbers_need_a_header():
    with pytest.raises(InputError, match=r"line 1: 2 and 70 could each be.*image_id"):
        photos("2,70\n9,71\n", "a.csv")


def test_karpathys_splits_are_chosen_after_the_file_name(tmp_path):
    splits = {70: "train", 71: "restval", 831: "test"}
    images = [{"imgid": 2, "cocoid": n, "split": split, "sentences": [{}]} for n, split in splits.items()]
    path = tmp_path / "dataset_coco.json"
    path.write_text(json.dumps({"images": images, "dataset": "coco"}))
    whole, chosen = UserList.read(path), UserList.read(f"{path}#train,restval")
    assert whole.sha256 != chosen.sha256
    assert ImageList.parse(chosen).match(PHOTOS).keys == {"coco/70", "coco/71"}
    assert "All its splits were taken (restval, test, train)" in ImageList.parse(whole).match(PHOTOS).message
    with pytest.raises(InputError, match=r"no split 'val'\. Choose from restval, test, train"):
        ImageList.parse(UserList.read(f"{path}#val"))
    assert photos('{"train": [70], "test": [71]}', "a.json", "test").keys == {"coco/71"}


def test_a_bare_number_is_both_kinds_of_id_and_the_message_says_so():
    match = photos("831\n2\n77")
    assert (match.keys, match.matched, match.entries) == ({"coco/831", "vg/831", "vg/2"}, 2, 3)
    assert "Not matched: '77'." in match.message
    assert "1 matched COCO's and 2 Visual Genome's" in match.message


@pytest.mark.parametrize("text", ["", "coco/1\nialing_8.jpg"])
def test_a_list_that_matches_nothing_fails(text):
    with pytest.raises(InputError, match="none of its"):
        photos(text)


def test_a_list_that_cannot_be_read_is_named(tmp_path):
    (tmp_path / "seen.txt").write_text("831", encoding="utf-16")
    with pytest.raises(InputError, match=r"seen\.txt.*UTF-8"):
        UserList.read(tmp_path / "seen.txt")
    with pytest.raises(InputError, match=r"a\.json: it is not a JSON list"):
        photos('["a.jpg", ', "a.json")
