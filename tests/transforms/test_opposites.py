"""The paper's examples, and clear opposites like them, come out with well-formed captions."""

import pytest

from .inputs import SAMPLERS, Annotations, assert_whole_twins, pairs

pytestmark = pytest.mark.usefixtures("embedded")

# A frame, the two words for it, the frame of their captions, and the kind.
PAPER = [
    ("{}|apple", "red/green", "{} apple", "color"),
    ("{}|apple", "large/small", "{} apple", "size"),
    ("{}|box", "metal/wooden", "{} box", "material"),
    ("{}|hair", "wet/dry", "{} hair", "state"),
    ("{}|man", "standing/sitting", "{} man", "action"),
    ("cat|{}|table", "on/under", "cat {} a table", "spatial"),
    ("cat|{}|fish", "catching/eating", "cat {} a fish", "action"),
]
OTHERS = [
    ("{}|car", "blue/yellow", "{} car", "color"),
    ("{}|mug", "red/green", "{} mug", "color"),
    ("{}|cat", "black/white", "{} cat", "color"),
    ("{}|shirt", "purple/green", "{} shirt", "color"),
    ("{}|bottle", "glass/plastic", "{} bottle", "material"),
    ("{}|fence", "wooden/metal", "{} fence", "material"),
    ("{}|chair", "plastic/wooden", "{} chair", "material"),
    ("{}|wall", "brick/wooden", "{} wall", "material"),
    ("{}|vase", "tall/short", "{} vase", "size"),
    ("{}|skirt", "long/short", "{} skirt", "size"),
    ("{}|dog", "big/little", "{} dog", "size"),
    ("{}|book", "thick/thin", "{} book", "size"),
    ("{}|door", "open/closed", "{} door", "state"),
    ("{}|cup", "full/empty", "{} cup", "state"),
    ("{}|plate", "clean/dirty", "{} plate", "state"),
    ("{}|woman", "young/old", "{} woman", "state"),
    ("{}|banana", "ripe/unripe", "{} banana", "state"),
    ("{}|boy", "running/sitting", "{} boy", "action"),
    ("{}|dog", "sleeping/running", "{} dog", "action"),
    ("{}|bird", "flying/standing", "{} bird", "action"),
    ("{}|horse", "standing/lying", "{} horse", "action"),
    ("clock|{}|shelf", "above/below", "clock {} a shelf", "spatial"),
    ("dog|{}|car", "in front of/behind", "dog {} a car", "spatial"),
    ("dog|{}|bed", "on/under", "dog {} a bed", "spatial"),
    ("dog|{}|tent", "inside/outside", "dog {} a tent", "spatial"),
    ("fork|{}|bowl", "to the left of/to the right of", "fork {} a bowl", "spatial"),
    ("man|{}|horse", "riding/feeding", "man {} a horse", "action"),
    ("boy|{}|ball", "throwing/kicking", "boy {} a ball", "action"),
    ("girl|{}|frisbee", "throwing/catching", "girl {} a frisbee", "action"),
    ("woman|{}|cart", "pushing/pulling", "woman {} a cart", "action"),
    ("man|{}|car", "washing/driving", "man {} a car", "action"),
    ("man|{}|door", "opening/closing", "man {} a door", "action"),
    ("woman|{}|bench", "sitting on/standing on", "woman {} a bench", "action"),
    ("{}|near|bench", "dog/bicycle", "{} near a bench", None),
    ("{}|behind|fence", "zebra/truck", "{} behind a fence", None),
    ("woman|holding|{}", "kite/pizza", "woman holding a {}", None),
]
# Two photos' facts, and their captions.
GRAMMAR = [
    ("girl|holding|umbrella", "girl|holding|banana", "girl holding an umbrella", "girl holding a banana"),
    ("boy|holding|ukulele", "boy|holding|hourglass", "boy holding a ukulele", "boy holding an hourglass"),
    ("man|ride|elephant", "man|washes|elephant", "man riding an elephant", "man washing an elephant"),
    ("Cat|ON|Stool", "cat|is under|stool", "cat on a stool", "cat under a stool"),
    ("boy|holding|books", "boy|holding|bananas", "boy holding books", "boy holding bananas"),
    ("lady|pouring|milk", "lady|pouring|sand", "lady pouring milk", "lady pouring sand"),
    ("girl|sit on|log", "girl|stands on|log", "girl sitting on a log", "girl standing on a log"),
    ("boy|lie on|sofa", "boy|stand on|sofa", "boy lying on a sofa", "boy standing on a sofa"),
    ("wood|spoon", "metallic|spoon", "wooden spoon", "metal spoon"),
    ("grey|kettle", "RED |kettle", "gray kettle", "red kettle"),
    ("red|scissors", "blue|scissors", "red scissors", "blue scissors"),
]
# Two photos' facts, and the paraphrase of the first.
PARAPHRASES = [
    ("cup|above|book", "cup|below|book", "book below a cup"),
    ("ball|under|bench", "ball|on|bench", "ball that is under a bench"),
    ("large|pumpkin", "small|pumpkin", "big pumpkin"),
    ("red|couch", "blue|couch", "red sofa"),
    ("red|pepper", "green|pepper", "pepper that is red"),
    ("wooden|bowl", "metal|bowl", "bowl that is made of wood"),
    ("sitting|girl", "standing|girl", "girl who is sitting"),
    ("black|jeans", "white|jeans", "jeans that are black"),
    ("girl|feeding|camel", "girl|riding|camel", "girl who is feeding a camel"),
]


@pytest.fixture(scope="module")
def corpora(tmp_path_factory):
    data = Annotations()
    for frame, words, *_ in PAPER + OTHERS:
        for word in pairs(words)[0]:
            data.vg(frame.format(word))
    photos = {fact: data.vg(fact) for case in GRAMMAR + PARAPHRASES for fact in case[:2]}
    built = {name: data.build(tmp_path_factory.mktemp(name), **options) for name, options in SAMPLERS.items()}
    return built | {"photos": photos}


@pytest.mark.parametrize("sampler", SAMPLERS)
@pytest.mark.parametrize(("words", "caption", "kind"), [case[1:] for case in PAPER + OTHERS])
def test_opposites_come_out_both_ways(corpora, sampler, words, caption, kind):
    first, second = map(caption.format, words.split("/"))
    assert not {(first, second), (second, first)} - corpora[sampler].captions(kind=kind)


def test_the_twins_are_whole(corpora):
    assert_whole_twins(corpora["mirrored"].rows)
    assert {row["mirror_id"] for row in corpora["random"].rows} == {None}


@pytest.mark.parametrize("sampler", SAMPLERS)
def test_only_proof_lets_a_pair_over_the_threshold(corpora, sampler):
    corpus = corpora[sampler]
    assert max(row["cosine"] for row in corpus.where(evidence="dissimilar")) < 0.5
    (row,) = corpus.where(positive="red apple", negative="green apple")
    assert (row["evidence"], row["cosine"]) == ("opposite", pytest.approx(0.70, abs=0.01))


@pytest.mark.parametrize("sampler", SAMPLERS)
def test_captions_differ_in_the_slot_alone(corpora, sampler):
    def frame(caption, word):
        return f" {caption} ".replace(" an ", " a ").split(f" {word} ")

    for row in corpora[sampler].rows:
        assert row["positive"] == " ".join(row["positive"].lower().split())
        assert frame(row["positive"], row["original"]) == frame(row["negative"], row["replacement"])


@pytest.mark.parametrize(("fact", "_", "positive", "negative"), GRAMMAR)
def test_captions_are_grammatical(corpora, fact, _, positive, negative):
    assert (positive, negative) in corpora["mirrored"].captions(image=corpora["photos"][fact])


@pytest.mark.parametrize(("fact", "_", "paraphrase"), PARAPHRASES)
def test_paraphrases(corpora, fact, _, paraphrase):
    rows = corpora["mirrored"].where(image=corpora["photos"][fact])
    assert [row["paraphrase"] for row in rows if row["aspect"] != "object"] == [paraphrase]


def test_a_converse_that_no_label_names_has_its_own_cosine(tmp_path, encoders):
    data = Annotations()
    data.vg("man|behind|car")
    data.vg("car|behind|man")
    (row,) = data.build(tmp_path).where(positive="person in front of a car")
    assert row["cosine"] == pytest.approx(
        encoders.embed_words(["in front of", "behind"]).prod(0).sum(), abs=1e-4
    )


def test_a_verb_that_can_give_no_row_is_not_embedded(tmp_path, embedded):
    data = Annotations()
    for verb in ("inspecting", "feeding", "washing"):
        data.vg(f"man|{verb}|yak")
    embedded.clear()
    assert ("man feeding a yak", "man washing a yak") in data.build(tmp_path).captions()
    assert "feeding" in embedded and "inspecting" not in embedded
