"""Rows from a source that has only boxes, and lists every instance of its classes."""

import json
import random
from collections import Counter

import pytest

import vlfoil
from vlfoil.cli.main import main
from vlfoil.schemas.rows import FLIPPED

from .inputs import assert_whole_twins, build

pytestmark = pytest.mark.usefixtures("embedded")

LEFT, MIDDLE, RIGHT = [20, 150, 180, 180], [230, 150, 180, 180], [440, 150, 180, 180]
SCENES = {
    "kitchen": ("oven", "sink", "refrigerator", "bottle", "bowl", "pizza"),
    "street": ("bus", "bench", "fire hydrant", "traffic light", "bicycle", "umbrella"),
    "farm": ("cow", "sheep", "horse", "dog", "cat", "bird"),
}


def photo(name, *things, size=(640, 480), **more):
    objects = [{"name": noun, "box": box} for noun, box in things]
    return {
        "image": f"{name}.jpg",
        "width": size[0],
        "height": size[1],
        "objects": objects,
        "complete": True,
    } | more


def built(folder, photos, words=None, **options):
    (folder / "data/own").mkdir(parents=True)
    (folder / "data/own/scenes.jsonl").write_text("".join(json.dumps(scene) + "\n" for scene in photos))
    if words:
        (folder / "data/words.json").write_text(json.dumps(words))
    return build(folder / "data", folder / "corpus", **options)


def scenes(count):
    chance = random.Random(0)
    for number in range(count):
        kind = chance.choice(list(SCENES))
        yield photo(
            f"{kind}{number}", *zip(chance.sample(SCENES[kind], 3), (LEFT, MIDDLE, RIGHT), strict=True)
        )


@pytest.fixture(scope="module")
def corpus(tmp_path_factory):
    return built(tmp_path_factory.mktemp("boxes"), scenes(400))


def scene_of(row):
    return row["image"].rstrip("0123456789.jpg")


def test_object_twins_come_from_like_scenes(corpus):
    assert_whole_twins(corpus.rows)
    by_id, objects = {row["id"]: row for row in corpus.rows}, corpus.where(aspect="object")
    assert len(objects) > 800
    assert {row["evidence"] for row in objects} == {"labelled"}
    assert all(scene_of(row) == scene_of(by_id[row["mirror_id"]]) for row in objects)
    assert min(row["scene_match"] for row in objects) >= corpus.manifest.options["min_scene_match"] - 1e-6
    assert ("a picture containing a cat", "a picture containing a dog") in corpus.captions()


def test_no_false_noun_is_in_its_photo(corpus):
    nouns = {scene["image"]: {thing["name"] for thing in scene["objects"]} for scene in scenes(400)}
    for row in corpus.where(aspect="object"):
        assert row["original"] in nouns[row["image"]] and row["replacement"] not in nouns[row["image"]]
        assert row["boxes"] == [row["box"]]


def test_left_and_right_follow_the_boxes_and_flip_with_the_picture(corpus):
    lefts = {
        scene["image"]: {thing["name"]: thing["box"][0] for thing in scene["objects"]}
        for scene in scenes(400)
    }
    rows = corpus.where(subset="left-right")
    for row in rows:
        subject, _, target = row["positive"].partition(f" {row['original']} ")
        left = lefts[row["image"].removeprefix(FLIPPED)]
        as_stored = left[subject] < left[target.partition(" ")[2]]
        assert (row["original"] == "to the left of") == (as_stored != row["image"].startswith(FLIPPED))
    said = Counter(row["original"] for row in rows if not row["image"].startswith(FLIPPED))
    assert 0.45 < said["to the left of"] / said.total() < 0.55
    assert (corpus.manifest.format_version, corpus.manifest.flipped) == (2, len(rows) // 2)


def test_without_flips_left_and_right_need_another_photo(tmp_path):
    corpus = built(tmp_path, scenes(40), flip=False)
    assert_whole_twins(corpus.rows)
    assert corpus.where(subset="left-right")
    assert (corpus.manifest.format_version, corpus.manifest.flipped) == (1, 0)


def test_an_incomplete_source_gives_no_places_and_no_labelled_evidence(tmp_path):
    corpus = built(tmp_path, scenes(40), incomplete="own")
    assert {(row["aspect"], row["evidence"]) for row in corpus.rows} == {("object", "dissimilar")}
    assert not corpus.manifest.complete


def test_removing_a_hundredth_of_the_photos_keeps_most_rows(corpus, tmp_path):
    fewer = built(tmp_path, [scene for number, scene in enumerate(scenes(400)) if number % 100])
    assert len(fewer.ids & corpus.ids) >= 0.85 * len(corpus.ids)


def test_a_limit_takes_the_best_matched_first(corpus, tmp_path):
    kept = built(tmp_path, scenes(400), max_per_cell=20).where(location="center")
    matches = sorted((row["scene_match"] for row in corpus.where(location="center")), reverse=True)
    assert sorted((row["scene_match"] for row in kept), reverse=True) == matches[: len(kept)] != []


@pytest.mark.parametrize(("bound", "rows"), [(0.3, 60), (0, 120)])
def test_a_cell_keeps_a_few_twins_below_the_bound(tmp_path, bound, rows):
    specks = {"cow": "kite", "bus": "pizza", "oven": "bird"}
    photos = [
        photo(f"{noun}{n}", (noun, MIDDLE), (speck, [0, 0, 5, 5]))
        for noun, speck in specks.items()
        for n in range(40)
    ]
    corpus = built(tmp_path, photos, min_scene_match=bound)
    assert rows - 12 <= len(corpus.rows) <= rows
    assert sum(corpus.manifest.below_scene_bound.values()) == (rows if bound else 0)
    assert (corpus.manifest.drops["unlike_scenes"] > 0) == bool(bound)


def test_a_large_group_of_unlike_scenes_keeps_a_few_twins_and_counts_the_rest_as_unlike(tmp_path):
    photos = [
        photo(f"{noun}{n}", (noun, MIDDLE), (speck, [0, 0, 5, 5]))
        for noun, speck in (("cow", "kite"), ("bus", "pizza"))
        for n in range(300)
    ]
    corpus = built(tmp_path, photos)
    drops = corpus.manifest.drops
    assert len(corpus.rows) == 60 and drops["unlike_scenes"] > 500
    assert drops["unlike_scenes"] + drops["unmatched"] == 540


@pytest.mark.parametrize(("sampling", "rows"), [("mirrored", 6), ("random", 3)])
def test_a_photo_gives_three_left_right_facts(tmp_path, sampling, rows):
    things = [
        (noun, [10 + 125 * n, 150, 110, 110])
        for n, noun in enumerate(("cow", "bus", "oven", "kite", "piano"))
    ]
    corpus = built(tmp_path, [photo("row", *things), photo("other", *things[::-1])], sampling=sampling)
    assert len(corpus.where(subset="left-right")) == 2 * rows


def test_a_fields_own_nouns_fill_slots_with_one_class_in_each_photo(tmp_path, capsys):
    names = [
        "waterhemp",
        "tomato leaf",
        "tomato leaf blight",
        "potato leaf",
        "stink bug",
        "corn",
        "0",
        "7",
        "ragweed",
        "pigweed",
    ]
    photos = [photo(f"{name}{n}", (name, MIDDLE)) for name in names for n in range(12)]
    corpus = built(tmp_path, photos, {"rename": {"0": "aphid"}, "same": [["waterhemp", "pigweed"]]})
    assert {row["original"] for row in corpus.rows} == {*names, "aphid"} - {"0", "7"}
    assert not corpus.words() & {("tomato leaf", "tomato leaf blight"), ("waterhemp", "pigweed")}
    assert corpus.manifest.scenes_unknown == {"own": len(corpus.rows)}

    (lost,) = vlfoil.why(tmp_path / "corpus").words
    assert (lost.labels, lost.word) == ({"7": 12}, None)
    assert main(["why", str(tmp_path / "corpus"), "Stink_Bug"]) == 0
    assert "Read 12 times" in capsys.readouterr().out


def test_two_nouns_that_differ_by_the_users_word_may_pair(tmp_path):
    photos = [photo(name, (name, MIDDLE)) for name in ("car", "truck")]
    assert built(tmp_path, photos, {"different": [["car", "truck"]]}).words() == {
        ("car", "truck"),
        ("truck", "car"),
    }


def test_a_very_large_photo_is_measured_as_if_it_were_640_wide(tmp_path):
    sizes = {"small": 190, "medium": 400, "large": 700}
    photos = [
        photo(f"{size} {noun}", (noun, [2000 - side / 2, 1500 - side / 2, side, side]), size=(4000, 3000))
        for size, side in sizes.items()
        for noun in ("cow", "bus")
    ]
    assert sorted((row["image"].split()[0], row["size"]) for row in built(tmp_path, photos).rows) == sorted(
        [(size, size) for size in sizes] * 2
    )


def test_why_accounts_for_a_word(tmp_path):
    photos = [
        photo("a", ("cow", MIDDLE)),
        photo("b", ("bus", MIDDLE)),
        photo("c", ("cow", [9, 9, 8, 8])),
        photo("d", ("cow", MIDDLE), ("bus", [0, 0, 9, 9])),
    ]
    corpus = built(tmp_path, photos)
    (cow,) = vlfoil.why(tmp_path / "corpus", "cows").words
    assert (cow.read, cow.rows, cow.cells["object/size/large"]) == (3, 1, 1)
    dropped = {drop.rule: (drop.count, drop.example.image) for drop in cow.dropped}
    assert dropped.items() >= {"too_small_to_name": (1, "c.jpg"), "no_twin": (1, "d.jpg")}.items()
    rules = corpus.manifest.rules.values()
    assert sum(rule.slots for rule in rules) + len(corpus.rows) == corpus.manifest.slots["found"]
    assert sum(rule.slots + rule.pairs for rule in rules) == sum(corpus.manifest.drops.values())
