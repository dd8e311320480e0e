"""Swapped attributes and arguments."""

import pytest

from .inputs import SAMPLERS, Annotations, assert_whole_twins

pytestmark = pytest.mark.usefixtures("embedded")

# A photo's facts, and those of its twin.
SWAPPED = {
    "colours": ("red|shirt, blue|hat", "blue|shirt, red|hat"),
    "materials": ("wooden|table, metal|spoon", "metal|table, wooden|spoon"),
    "sizes": ("large|dog, small|ball", "small|dog, large|ball"),
    "states": ("open|door, closed|laptop", "closed|door, open|laptop"),
    "postures": ("standing|man, lying|dog", "lying|man, standing|dog"),
    "on": ("cup|on|book", "book|on|cup"),
    "behind": ("bus|behind|bicycle", "bicycle|behind|bus"),
    "above": ("clock|above|vase", "vase|above|clock"),
    "a verb": ("dog|chasing|goose", "goose|chasing|dog"),
    "two animals": ("dog|chasing|cat", "cat|chasing|dog"),
    "a and an": ("apple|behind|bottle", "bottle|behind|apple"),
}
# The first photo must give no swap, though the second offers a twin.
NEVER = {
    "attributes of two classes": ("red|van, large|boat", "large|van, red|boat"),
    "attributes that may both hold": ("gray|car, silver|pole", "silver|car, gray|pole"),
    "sizes on two scales": ("large|tent, tall|statue", "tall|tent, large|statue"),
    "two things of one name": ("pink|bowl, green|bowl#2", "green|bowl, pink|bowl#2"),
    "two things of like names": ("pink|couch, black|sofa", "black|couch, pink|sofa"),
    "a thing with both attributes": ("red|bag, green|bag, green|vase", "green|bag, red|vase"),
    "another thing with the attribute": ("red|tie, green|cap, red|cap#2", "green|tie, red|cap"),
    "a related thing with a near one": ("orange|bike, blue|bench, navy|bicycle", "blue|bike, orange|bench"),
    "a person's colour": ("white|man, black|horse", "black|man, white|horse"),
    "near": ("cow|near|tractor", "tractor|near|cow"),
    "next to": ("lamp|next to|piano", "piano|next to|lamp"),
    "beside": ("drum|beside|guitar", "guitar|beside|drum"),
    "against": ("ladder|against|crate", "crate|against|ladder"),
    "across from": ("stove|across from|sink", "sink|across from|stove"),
    "facing": ("zebra|facing|giraffe", "giraffe|facing|zebra"),
    "hugging": ("woman|hugging|bear", "bear|hugging|woman"),
    "kissing": ("girl|kissing|goat", "goat|kissing|girl"),
    "touching": ("pen|touching|wallet", "wallet|touching|pen"),
    "meeting": ("sheep|meeting|pig", "pig|meeting|sheep"),
    "playing with": ("monkey|playing with|rabbit", "rabbit|playing with|monkey"),
    "walking with": ("boy|walking with|camel", "camel|walking with|boy"),
    "sitting next to": ("duck|sitting next to|frog", "frog|sitting next to|duck"),
    "one name": ("box|on|box#2", "box#2|on|box"),
    "two people": ("man|behind|boy", "boy|behind|man"),
    "the reverse": ("truck|behind|horse, horse#2|behind|truck", "horse|behind|truck"),
    "the reverse by a converse": ("pizza|above|candle, pizza|below|candle#2", "candle|above|pizza"),
    "the reverse in like words": ("kettle|above|toaster, toaster#2|over|kettle", "toaster|above|kettle"),
    "the reverse of like things": ("dog|behind|barrel, barrel#2|behind|puppy", "barrel|behind|dog"),
}


@pytest.fixture(scope="module", params=SAMPLERS)
def built(request, tmp_path_factory):
    data = Annotations()
    photos = {name: [data.vg(*facts.split(", ")) for facts in two] for name, two in (SWAPPED | NEVER).items()}
    return data.build(tmp_path_factory.mktemp("swaps"), edits="swap", **SAMPLERS[request.param]), photos


@pytest.mark.parametrize("name", SWAPPED)
def test_swaps_come_out(built, name):
    corpus, photos = built
    rows = [corpus.where(photo) for photo in photos[name]]
    assert list(map(len, rows)) == [1, 1]
    (first,), (second,) = rows
    assert (first["positive"], first["negative"]) == (second["negative"], second["positive"])
    assert first["evidence"] == {"attribute": "opposite", "relation": "asymmetric"}[first["aspect"]]


def test_the_true_caption_is_the_annotated_one(built):
    corpus, photos = built
    assert corpus.captions(image=photos["on"][0]) == {("cup on a book", "book on a cup")}
    (row,) = corpus.where(photos["colours"][0])
    assert set(row["positive"].split(" and ")) == {"red shirt", "blue hat"}
    assert {row["original"], row["replacement"]} == {"red", "blue"}


@pytest.mark.parametrize("name", NEVER)
def test_a_swap_that_may_be_true_never_comes_out(built, name):
    corpus, photos = built
    assert corpus.captions(image=photos[name][0]) == set()


def test_both_captions_have_the_same_words(built):
    corpus, _ = built
    for row in corpus.rows:
        assert row["edit"] == "swap"
        assert row["positive"] != row["negative"]
        assert sorted(row["positive"].split()) == sorted(row["negative"].split())
    assert not any(corpus.manifest.cells.values())
    if corpus.manifest.options["sampling"] == "mirrored":
        assert_whole_twins(corpus.rows)
