"""What a build's options do to its rows."""

from collections import Counter
from itertools import count, product

import pytest

from vlfoil.schemas.errors import VlfoilError
from vlfoil.schemas.taxonomy import cells_of

from .inputs import Annotations, assert_whole_twins

pytestmark = pytest.mark.usefixtures("embedded")

THINGS = ("toaster", "dog", "bicycle", "pizza", "piano", "zebra")
BOXES = ((350, 260, 20, 20), (150, 260, 20, 20), (0, 0, 20, 20), (320, 230, 80, 80), (0, 0, 80, 80))
COLOURS = (("red", "green"), ("black", "white"), ("blue", "yellow"))
SHARED_PHOTOS = range(1, 13)


def annotations():
    data = Annotations()
    for coco_id in SHARED_PHOTOS:
        data.vg(f"{THINGS[coco_id % 6]}|behind|tent", "cake", coco_id=coco_id)
        data.hake(("ride|horse", "feed|horse")[coco_id % 2], coco_id=coco_id)
    for name, box, _ in product(THINGS, BOXES, range(2)):
        data.vg(f"{name}|near|bench", boxes={name: box})
    for noun, colours, _ in product(("car", "towel"), COLOURS, range(3)):
        for colour in colours:
            data.vg(f"{colour}|{noun}")
            data.vaw("umbrella", [colour])
    for size in ("large", "small") * 250:
        data.vg(f"{size}|apple")
    for (size, noun), _ in product(
        [("long", "boat"), ("short", "boat"), ("tall", "bottle"), ("short", "bottle")], range(20)
    ):
        data.vg(f"{size}|{noun}")
    return data


@pytest.fixture(scope="module")
def build(tmp_path_factory):
    folder, numbers = tmp_path_factory.mktemp("options"), count()
    return lambda data=None, **options: (data or annotations()).build(folder / str(next(numbers)), **options)


@pytest.fixture(scope="module")
def default(build):
    return build()


@pytest.fixture(scope="module")
def split(build):
    return build(train_share=0.5)


def cell_sizes(rows):
    return Counter(c for r in rows for c in cells_of(r["aspect"], r["kind"], r["size"], r["location"]))


def splits(corpus):
    return {(row["image_key"], row["split"]) for row in corpus.rows}


def test_the_order_of_records_changes_nothing_and_no_term_is_embedded_twice(build, default, embedded):
    embedded.clear()
    shuffled = build(shuffled=True)
    assert shuffled.rows == default.rows
    assert shuffled.manifest.drops == default.manifest.drops
    assert len(embedded) == len(set(embedded)) == shuffled.manifest.search["terms_embedded"]


def test_no_pair_dominates_a_cell(default):
    sizes = default.where(kind="size")
    apples = [row for row in sizes if row["positive"].endswith("apple")]
    assert 0 < len(apples) <= 100
    assert len(sizes) - len(apples) >= 70
    assert default.manifest.drops["variety"] > 0
    assert_whole_twins(default.rows)


def test_no_photo_is_in_both_splits(split):
    assert_whole_twins(split.rows)
    assert len(splits(split)) == len(dict(splits(split)))
    assert 0.35 < len(split.where(split="train")) / len(split.rows) < 0.65
    keys = [{row["image_key"] for row in split.where(source=source)} for source in ("vg", "hake")]
    assert keys[0] & keys[1]


def test_another_seed_gives_other_rows_but_the_same_splits(build, split):
    other = build(train_share=0.5, seed=1)
    assert other.ids != split.ids
    both = splits(other) | splits(split)
    assert len(both) == len(dict(both))


def test_more_input_keeps_the_splits_and_most_rows(build, split):
    data = annotations()
    for name in ("toaster", "giraffe"):
        data.vg(f"{name}|near|bench", boxes={name: BOXES[0]})
    grown = build(data, train_share=0.5)
    assert len(grown.ids & split.ids) > 0.9 * len(split.ids)
    both = splits(grown) | splits(split)
    assert len(both) == len(dict(both))


def test_a_limit_keeps_whole_twins_and_the_spread_of_sources_and_words(build, default):
    limited = build(max_per_cell=13)
    assert_whole_twins(limited.rows)
    assert limited.ids < default.ids
    assert cell_sizes(limited.rows).keys() == cell_sizes(default.rows).keys()
    assert max(cell_sizes(limited.rows).values()) == 12
    assert Counter(row["source"] for row in limited.where(kind="color")) == {"vg": 6, "vaw": 6}
    sized = Counter(row["positive"].split()[1] for row in limited.where(kind="size"))
    assert sized.total() == 12 and len(sized) == 3
    assert limited.manifest.drops["max_per_cell"] == len(default.rows) - len(limited.rows)


def test_a_limit_holds_for_random_rows_too(build):
    assert max(cell_sizes(build(sampling="random", max_per_cell=5).rows).values()) == 5


def test_each_slot_gets_up_to_so_many_distinct_negatives(build):
    rows = build(sampling="random", negatives=3).rows
    slots = Counter((row["image"], row["positive"], row["original"]) for row in rows)
    assert max(slots.values()) == 3
    assert len({(row["image"], row["positive"], row["negative"]) for row in rows}) == len(rows)


def test_the_threshold_binds_only_rows_without_proof(build, default):
    strict = build(threshold=0.25)
    assert max(row["cosine"] for row in default.where(evidence="dissimilar")) > 0.25
    assert max(row["cosine"] for row in strict.where(evidence="dissimilar")) < 0.25
    assert strict.where(evidence="opposite") == default.where(evidence="opposite")
    assert strict.manifest.drops["threshold"] > default.manifest.drops["threshold"]


def test_excluded_words_pairs_and_rows_are_left_out(build, default, tmp_path):
    row = default.where(positive="long boat")[0]
    (tmp_path / "exclude.txt").write_text(f"Zebras\ngreen/red\ntowel\n{row['id']}\n")
    corpus = build(exclude=tmp_path / "exclude.txt")
    assert_whole_twins(corpus.rows)
    words = {word for pair in corpus.captions() for caption in pair for word in caption.split()}
    assert not words & {"zebra", "towel"}
    assert {("red", "green"), ("green", "red")} <= default.words() - corpus.words()
    assert {"red", "green", "toaster"} <= words
    assert {r["id"] for r in default.where(kind="size")} - corpus.ids == {row["id"], row["mirror_id"]}
    assert corpus.manifest.drops["excluded"] > 0


SCARCE = {
    "only attributes": [["red|apple"], ["green|apple"]],
    "only relations": [["cat|on|table"], ["cat|under|table"]],
    "only related things": [["cat"], ["kitten"]],
    "one image": [["red|apple", "apple|on|table"]],
    "an empty image": [[]],
    "nothing readable": [["zzxq|qqzx", "it|qqq|this"]],
}


@pytest.mark.parametrize("name", SCARCE)
@pytest.mark.parametrize("options", [{"max_per_cell": 2}, {"sampling": "random"}], ids=["mirrored", "random"])
def test_a_scarce_input_gives_rows_or_a_message(build, name, options):
    data = Annotations()
    for facts in SCARCE[name]:
        data.vg(*facts)
    if name in ("only attributes", "only relations") or (name == "one image" and "sampling" in options):
        assert build(data, edits="replace,swap", **options).rows
    else:
        with pytest.raises(VlfoilError, match=r"(?i)no rows"):
            build(data, edits="replace,swap", **options)


def test_swaps_alone_of_an_input_without_any_give_a_message(build):
    with pytest.raises(VlfoilError, match=r"(?i)no rows"):
        build(edits="swap")
