"""How raw labels are read."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from vlfoil.transforms.vocabulary.lexicon import grammar
from vlfoil.transforms.vocabulary.lexicon.attributes import read_attribute
from vlfoil.transforms.vocabulary.lexicon.nouns import read_noun
from vlfoil.transforms.vocabulary.lexicon.predicates import read_predicate
from vlfoil.transforms.vocabulary.lexicon.rivals import rival_nouns
from vlfoil.transforms.vocabulary.lexicon.words import Form, Trait

from .inputs import pairs


@pytest.mark.parametrize(
    ("verb", "gerund"),
    pairs(
        "ride/riding, sit/sitting, lie/lying, tie/tying, ski/skiing, see/seeing, hug/hugging, open/opening"
    ),
)
def test_gerunds(verb, gerund):
    assert grammar.gerund(verb) == gerund
    assert grammar.lemma(gerund, "v") == verb


@pytest.mark.parametrize(
    ("article", "noun"),
    pairs("an/apple, a/dog, an/umbrella, a/uniform, a/unicycle, an/hourglass, an/suv, a/ewe"),
)
def test_articles_go_by_sound(article, noun):
    assert grammar.indefinite_article(noun) == article


@pytest.mark.parametrize(
    ("form", "names"),
    [
        (Form.COUNT, "dog, bus, dress, cactus, teddy bear, tennis racket, tv"),
        (Form.PLURAL, "dogs, geese, men, people, children, knives, scissors, pants, jeans, shorts, skis"),
        (Form.MASS, "water, milk, sand, rice, snow, grass, luggage, broccoli"),
    ],
)
def test_the_forms_of_nouns(form, names):
    words = {name: read_noun(name).word for name in names.split(", ")}
    assert {name: word and word.form for name, word in words.items()} == dict.fromkeys(words, form)


@pytest.mark.parametrize(
    ("label", "text"), pairs("the dog/dog, tiny puppy/puppy, hot dog/hot dog, white man/man")
)
def test_names_lose_articles_and_attributes(label, text):
    assert read_noun(label).word.text == text


@pytest.mark.parametrize("label", ["it", "this", "he", "girafe", "123", "?", ""])
def test_pronouns_and_typing_errors_are_no_nouns(label):
    assert read_noun(label).word is None


def test_people_are_told_from_things():
    for name in ("man", "skier", "bride", "toddler", "policeman", "people"):
        assert read_noun(name).word.traits & Trait.PERSON, name
    for name in ("dog", "toaster", "table", "cat", "horse"):
        assert not read_noun(name).word.traits & Trait.PERSON, name


@pytest.mark.parametrize(
    ("label", "text", "spatial"),
    [
        ("is on", "on", True),
        ("on a", "on", True),
        ("in front", "in front of", True),
        ("left of", "to the left of", True),
        ("ride", "riding", False),
        ("eats", "eating", False),
        ("is sitting on a", "sitting on", False),
    ],
)
def test_predicates(label, text, spatial):
    word = read_predicate(label).word
    assert (word.text, word.spatial) == (text, spatial)


def test_a_label_hints_at_what_it_implies():
    def hints(reading):
        return {word.text for word in reading.hints}

    assert "on" in hints(read_predicate("sitting on"))
    assert {"black", "white"} <= hints(read_attribute("black and white"))
    assert {"red", "pizza"} <= hints(read_noun("red slice of pizza"))


@pytest.mark.parametrize(("label", "plain"), pairs("grey/gray, vermilion/red, soggy/wet, mahogany/wooden"))
def test_an_attribute_takes_the_place_of_its_plain_word(label, plain):
    assert read_attribute(label).word.meaning >= read_attribute(plain).word.meaning


@given(
    st.text(max_size=20) | st.lists(st.sampled_from(["a", "is", "of", "ing", "s", "red", "on"])).map(" ".join)
)
def test_any_label_gives_a_tidy_word_or_none(label):
    for read in (read_noun, read_attribute, read_predicate):
        word = read(label).word
        assert word is None or word.text == " ".join(word.text.split()) != ""


@pytest.mark.parametrize(
    ("noun", "lookalike", "also_true"),
    [
        ("taxi", "truck", "car"),
        ("cows", "sheep", "cow"),
        ("couch", "chair", "sofa"),
        ("wine glass", "cup", "glass"),
    ],
)
def test_a_checker_is_offered_lookalikes_and_no_other_name_of_the_thing(noun, lookalike, also_true):
    assert lookalike in rival_nouns(noun)
    assert also_true not in rival_nouns(noun)
