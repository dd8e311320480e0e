"""Each screen drops what it should, beside a like photo that keeps its row."""

import pytest

from .inputs import SAMPLERS, Annotations, assert_whole_twins

pytestmark = pytest.mark.usefixtures("embedded")

# A photo's fact, a twin's fact, and further labels of the photo that make the twin's caption doubtful there.
PRESENT = {
    "the noun itself": ("laptop|on|bed", "dog|on|bed", "dog"),
    "a hyponym": ("bicycle|near|bench", "dog|near|bench", "puppy"),
    "its young": ("toaster|near|barn", "horse|near|barn", "foal"),
    "a hypernym": ("clock|near|tent", "pigeon|near|tent", "bird"),
    "a synonym": ("piano|near|statue", "couch|near|statue", "sofa"),
    "a plural": ("truck|near|fountain", "goose|near|fountain", "geese"),
    "a head word": ("toaster|near|barrel", "dog|near|barrel", "tiny scruffy puppy"),
    "a word within a phrase": ("laptop|near|vase", "pizza|near|vase", "slice of pizza"),
    "another word for a person": ("piano|near|hydrant", "woman|near|hydrant", "skier"),
    "the end of another relation": ("cow|near|ladder", "bus|near|ladder", "kite|above|bus"),
    "an alias": ("lamp|near|drum", "zebra|near|drum", "anvil"),
    "a second colour": ("orange|towel", "green|towel", "green|towel"),
    "another instance": ("red|car", "blue|car", "blue|car#2"),
    "a thing of a related name": ("green|couch", "purple|couch", "purple|sofa"),
    "a shade": ("pink|bus", "blue|bus", "light blue|bus"),
    "a near colour": ("orange|truck", "blue|truck", "navy|truck"),
    "a colour among several": ("purple|van", "white|van", "black and white|van"),
    "a colour within a name": ("black|bowl", "yellow|bowl", "yellow bowl"),
    "a like size": ("small|boat", "large|boat", "huge|boat#2"),
    "a kind of the material": ("wooden|chair", "metal|chair", "steel|chair"),
    "a posture within a relation": ("standing|man", "sitting|man", "man#2|sitting on|wall"),
    "a posture of another person": ("standing|woman", "sitting|woman", "sitting|lady"),
    "a like preposition": ("cat|on|table", "cat|under|table", "cat#2|beneath|table"),
    "a converse": ("clock|above|shelf", "clock|below|shelf", "shelf|above|clock#2"),
    "a converse in depth": ("dog|behind|car", "dog|in front of|car", "car#2|behind|dog"),
    "a preposition after a verb": ("dog|under|desk", "dog|on|desk", "puppy|lying on|desk"),
    "a verb of another person": ("man|feeding|horse", "man|riding|horse", "guy|rides|pony"),
}
OTHER_SOURCES = {
    "vaw noun": ("cat|near|crate", "sheep|near|crate", lambda data, photo, _: data.vaw("lamb", photo=photo)),
    "vaw attribute": ("red|tie", "green|tie", lambda data, photo, _: data.vaw("tie", ["green"], photo=photo)),
    "hake noun": ("cat|near|cannon", "cake|near|cannon", lambda data, _, n: data.hake("cut|cake", coco_id=n)),
    "hake verb": (
        "man|washing|bicycle",
        "man|riding|bicycle",
        lambda data, _, n: data.hake("ride|bicycle", coco_id=n),
    ),
}
# Two photos' facts, of which the first's word must not stand in the second's caption.
BARRED = {
    "a part of the subject": ("horse|has|ear", "horse|has|foot"),
    "a part of something pictured": ("wheel|near|kiosk", "bicycle|near|kiosk"),
    "the sky": ("sky|behind|tower", "elephant|behind|tower"),
    "the ground": ("box|on|ground", "box|on|stove"),
    "a pronoun": ("it|near|windmill", "giraffe|near|windmill"),
    "a typing error": ("girafe|near|silo", "train|near|silo"),
    "has and with": ("girl|has|kite", "girl|with|kite"),
    "a person's colour": ("red|boy", "blue|boy"),
    "a race": ("asian|near|gate", "camel|near|gate"),
    "an alias of a predicate": ("boy|pushing|sled", "boy|pulling|sled"),
    "an alias of a noun": ("anvil|near|well", "zebra|near|well"),
}


@pytest.fixture(scope="module", params=SAMPLERS)
def built(request, tmp_path_factory):
    """Each case has a doubtful photo, a clear one, and two twins."""
    data, photos = Annotations(), {}
    for coco_id, (name, (fact, twin, more)) in enumerate((PRESENT | OTHER_SOURCES).items(), start=1):
        if name in PRESENT:
            doubtful = data.vg(fact, more)
        else:
            more(data, doubtful := data.vg(fact, coco_id=coco_id), coco_id)
        photos[name] = (doubtful, data.vg(fact), differing(fact, twin))
        data.vg(twin), data.vg(twin)
    photos |= {name: [data.vg(fact) for fact in facts] for name, facts in BARRED.items()}

    for _ in range(30):  # labelled together so often that a lone label says little
        data.vg("blue|flag", "yellow|flag")
        data.hake("ride|motorcycle", "sit_on|motorcycle")
        data.vg("fork", "napkin")
    photos["counted"] = [data.vg(fact) for fact in ("blue|flag", "fork|near|jug")]
    for fact in ("yellow|flag", "napkin|near|jug"):
        data.vg(fact)

    photos["denied"] = data.vaw("pillow", ["purple"], ["green"])
    photos["denied but alike"] = data.vaw("kettle", ["gray"], ["silver"])
    data.vaw("pillow", ["green"]), data.vaw("kettle", ["silver"], ["gray"])
    photos["contradicted"] = data.vaw("vase", ["red"], ["blue"], photo=data.vg("blue|vase"))
    data.vaw("vase", ["blue"], ["red"])

    photos["own"] = [data.vg(f"{word}|fern") for word in ("dormant", "sprouting")]
    data.files["words.json"] = {
        "classes": {"state": ["dormant", "sprouting"]},
        "opposites": [["dormant", "sprouting"]],
    }
    data.files["vg/object_alias.txt"] = "anvil,zebra\n"
    data.files["vg/relationship_alias.txt"] = "pushing,pulling\n"
    return data.build(tmp_path_factory.mktemp("screens"), **SAMPLERS[request.param]), photos


def differing(fact, other):
    return next(new for old, new in zip(fact.split("|"), other.split("|"), strict=True) if old != new)


@pytest.mark.parametrize("name", PRESENT | OTHER_SOURCES)
def test_a_replacement_that_the_photo_may_hold_is_dropped(built, name):
    corpus, photos = built
    doubtful, clear, word = photos[name]
    original = differing(*(PRESENT | OTHER_SOURCES)[name][1::-1])
    assert (original, word) not in corpus.words(image=doubtful)
    assert (original, word) in corpus.words(image=clear), "the clear photo lost its row"


@pytest.mark.parametrize("name", BARRED)
def test_barred_words_are_no_replacements(built, name):
    corpus, photos = built
    first, second = BARRED[name]
    assert differing(second, first) not in corpus.replacements(image=photos[name][1])


def test_words_that_often_hold_together_are_dropped(built):
    corpus, photos = built
    flag, fork = photos["counted"]
    assert "yellow" not in corpus.replacements(image=flag)
    assert "napkin" not in corpus.replacements(image=fork)
    assert not {("riding", "sitting on"), ("sitting on", "riding")} & corpus.words()


def test_a_denial_is_evidence_unless_it_is_doubtful(built):
    corpus, photos = built
    assert corpus.captions(evidence="labelled") >= {("purple pillow", "green pillow")}
    assert corpus.where(positive="green pillow", evidence="labelled") == []
    assert "silver" not in corpus.replacements(image=photos["denied but alike"])
    assert "blue" not in corpus.replacements(image=photos["contradicted"])


def test_a_users_words_are_classified_and_opposed(built):
    corpus, photos = built
    rows = corpus.where(photos["own"][0], aspect="attribute")
    assert [(r["negative"], r["kind"], r["evidence"]) for r in rows] == [
        ("sprouting fern", "state", "opposite")
    ]


def test_each_screen_counts_what_it_drops(built):
    corpus, _ = built
    for screen in ("related", "present", "likely", "compatible", "ungroundable", "sensitive"):
        assert corpus.manifest.drops[screen] > 0, screen
    if corpus.manifest.options["sampling"] == "mirrored":
        assert_whole_twins(corpus.rows)
