"""Each rule, called directly: on a photo that it must drop, and on a like one that it must keep."""

from dataclasses import replace

import numpy as np
import polars as pl
import pytest

from vlfoil.transforms.batches import Exclusions, SourceTraits
from vlfoil.transforms.rules.order import REASONS
from vlfoil.transforms.rules.rule import Rule
from vlfoil.transforms.slot_kinds import ATTRIBUTE, OBJECT, PART_STATE, PREDICATE, SUBJECT, THING
from vlfoil.transforms.vocabulary.table import NO_WORD

from .scenes import World, facts_of

# A rule, a kind of slot, and two cases, each as "photo: word" or "photo: word/replacement".
CASES = [
    ("unreadable", ATTRIBUTE, "red|it: red", "red|kettle: red"),
    ("unreadable", THING, "girafe: ", "giraffe: giraffe"),
    ("unclassified", ATTRIBUTE, "noisy|rope: noisy", "wet|rope: wet"),
    ("repeated", ATTRIBUTE, "red|sled; red|sled#2: red", "red|sled; red|tent: red"),
    ("imitation", OBJECT, "stone|lion; girl|riding|lion: lion", "stone|bench; girl|on|bench: bench"),
    ("imitation", THING, "toy|truck: truck", "metal|truck: truck"),
    (
        "against_the_interaction",
        PART_STATE,
        "person|pull|kite; person|hand|push|kite: pushing",
        "person|push|cart; person|hand|push|cart: pushing",
    ),
    ("no_box", THING, "dog@800,10,50,50: dog", "dog@680,10,50,50: dog"),
    ("no_box", ATTRIBUTE, "red|van@800,10,50,50: red", "red|van: red"),
    ("hard_to_make_out", THING, "?dog: dog", "dog; ?dog#2@0,0,30,30: dog"),
    ("hard_to_make_out", THING, "sheep@0,0,30,30; *sheep#2: sheep", "sheep; *sheep#2@0,0,30,30: sheep"),
    ("too_small_to_name", THING, "cup@9,9,19,20: cup", "cup@9,9,20,20: cup"),
    ("too_small_to_name", THING, "pen@9,9,11,90: pen", "pen@9,9,12,90: pen"),
    (
        "inconspicuous",
        THING,
        "spoon@9,9,50,50; cat; dog; cup; jug; pot: spoon",
        "spoon@9,9,50,50; cat: spoon",
    ),
    (
        "inconspicuous",
        THING,
        "kite@9,9,70,70; cat; dog; cup; jug; pot: kite",
        "!kite; kite@9,9,70,70; cat; dog; cup; jug; pot: kite",
    ),
    ("incidental", THING, "mug@9,9,120,120; cat; dog; kite: mug", "mug@9,9,120,120; cat; dog: mug"),
    ("incidental", THING, "purse@9,9,120,120; cat; dog; bus: purse", "kite@9,9,120,120; cat; dog; bus: kite"),
    ("incidental", THING, "oven@0,9,90,90; cat: oven", "oven@9,9,90,90; cat: oven"),
    (
        "incidental",
        THING,
        "bowl@0,9,200,200; cat@300,9,300,300: bowl",
        "bowl@9,9,200,200; cat@300,9,300,300: bowl",
    ),
    ("incidental", ATTRIBUTE, "red|basket@9,9,120,120; cat; dog; bus: red", "red|basket; cat; dog; bus: red"),
    ("mixed", ATTRIBUTE, "white|stop sign: white", "white|mailbox: white"),
    ("labelled_both_ways", ATTRIBUTE, "white|bus; red|bus: white", "white|bus; red|bus#2; tall|bus: white"),
    ("labelled_both_ways", ATTRIBUTE, "wooden|post; concrete|post: wooden", "gray|post; white|post: gray"),
    ("patch_of_background", ATTRIBUTE, "tan|wall; cat; dog; cup; jug; pot: tan", "tan|wall; cat: tan"),
    ("outside_the_lists", THING, "!cat,dog; cat: cat/kite", "!cat,kite; cat: cat/kite"),
    ("seldom_named", THING, "gondola: gondola", "kite: kite"),
    ("backdrop", THING, "!dining table; dining table: dining table", "!bench; bench: bench"),
    (
        "part_of_a_thing",
        THING,
        "!keyboard; cat; laptop; keyboard#2@0,0,1,1: cat/keyboard",
        "!keyboard; cat; kite: cat/keyboard",
    ),
    ("too_small_to_see", ATTRIBUTE, "flying|bird@9,9,60,60: flying", "flying|bird@9,9,65,65: flying"),
    ("too_small_to_see", SUBJECT, "man|holding|phone@9,9,25,25: man", "man@9,9,25,25|holding|kite: man"),
    ("too_small_to_judge", ATTRIBUTE, "metal|pail@9,9,80,80: metal", "metal|pail@9,9,90,90: metal"),
    (
        "too_small_to_see",
        PREDICATE,
        "man@9,9,60,60|pushing|cart: pushing",
        "man|pushing|cart@9,9,60,60: pushing",
    ),
    ("too_small_to_judge", ATTRIBUTE, "long|hair@9,9,80,80: long", "long|hair: long"),
    ("passed_over", THING, "cat; box: cat/box", "!cat,box; cat: cat/box"),
    ("too_small_to_judge", ATTRIBUTE, "red|pail@9,9,80,80: red", "small|pail@9,9,80,80: small"),
    (
        "too_small_to_place",
        PREDICATE,
        "cat@9,9,90,90|above|piano: above",
        "!cat,piano; cat@9,9,90,90|on|piano: on",
    ),
    (
        "mostly_out_of_frame",
        PREDICATE,
        "oven@0,0,60,500|behind|dog: behind",
        "oven@9,9,60,500|behind|dog: behind",
    ),
    (
        "against_the_boxes",
        PREDICATE,
        "clock@280,350,99,99|above|vase@280,9,99,99: above",
        "clock|above|vase: above",
    ),
    ("against_the_boxes", PREDICATE, "cat@9,9,99,99|on|sofa@400,300,200,200: on", "cat|on|sofa: on"),
    (
        "against_the_boxes",
        PREDICATE,
        "cow@99,300,200,200|behind|car@150,200,200,150: behind",
        "cow|behind|car: behind",
    ),
    (
        "against_the_boxes",
        PREDICATE,
        "fork@400,9,99,99|left of|bowl@9,9,99,99: to the left of",
        "fork|left of|bowl: to the left of",
    ),
    ("all_around", PREDICATE, "girl|left of|wall: to the left of", "girl|left of|piano: to the left of"),
    ("all_around", PREDICATE, "wheel|on|tractor: on", "crate|on|tractor: on"),
    ("second_instance", ATTRIBUTE, "red|car; car#2: red", "red|car; white|car#2: red"),
    ("second_instance", ATTRIBUTE, "standing|person; man: standing", "standing|person; dog: standing"),
    ("second_instance", ATTRIBUTE, "red|boat; boats: red", "red|boat; ship@283,193,160,160: red"),
    ("second_instance", ATTRIBUTE, "red|bus; tall|bus#2: red", "red|bus; bus#2@290,200,160,160: red"),
    ("second_instance", PREDICATE, "cat|on|table; kitten@9,9,40,40: on", "cat|on|table; dog: on"),
    ("second_owner", ATTRIBUTE, "white|shirt; man; woman: white", "white|shirt; man; woman@0,0,20,30: white"),
    ("second_owner", ATTRIBUTE, "long|tail; horses: long", "long|tail; horse: long"),
    ("patch_of_background", ATTRIBUTE, "green|post@9,9,30,400: green", "green|post@9,9,60,400: green"),
    ("comes_in_numbers", ATTRIBUTE, "open|window: open", "open|window@9,9,300,300: open"),
    ("comes_in_numbers", PREDICATE, "cat|below|window: below", "!window; cat|below|window: below"),
    ("opinion", ATTRIBUTE, "calm|lake: calm", "full|jug: full"),
    ("opinion", ATTRIBUTE, "old|truck: old", "old|woman: old"),
    ("opinion", ATTRIBUTE, "dusty|floor: dusty", "dusty|laptop: dusty"),
    ("no_usual_size", ATTRIBUTE, "large|wall: large", "large|apple: large"),
    ("no_usual_size", ATTRIBUTE, "small|ear: small", "long|hair: long"),
    ("size_against_the_box", ATTRIBUTE, "large|dog@9,9,99,99: large", "small|dog@9,9,99,99: small"),
    ("size_against_the_box", ATTRIBUTE, "small|dog@9,9,500,400: small", "large|dog@9,9,500,400: large"),
    ("mixed", ATTRIBUTE, "white|zebra: white", "white|goat: white"),
    ("sensitive", ATTRIBUTE, "white|man: white", "sitting|man: sitting"),
    ("too_general", THING, "vehicle: vehicle", "!vehicle; vehicle: vehicle"),
    ("names_no_place", OBJECT, "man|for|kite: kite", "man|near|kite: kite"),
    ("one_name_twice", SUBJECT, "man|behind|person: man", "man|behind|camel: man"),
    ("part_as_a_landmark", OBJECT, "hair|behind|statue: statue", "saddle|on|horse: horse"),
    ("said_twice", ATTRIBUTE, "glass|glass: glass", "glass|bottle: glass"),
    ("lifeless_doer", ATTRIBUTE, "sitting|vase: sitting", "sitting|cat: sitting"),
    ("worn_or_aimed_at", OBJECT, "man|in|phone: phone", "man|in|boat: boat"),
    ("adverb_as_a_noun", SUBJECT, "man|in|outdoors: man", "man|in|tent: man"),
    (
        "body_as_a_tool",
        PREDICATE,
        "man|weeding with|hand: weeding with",
        "man|weeding with|hoe: weeding with",
    ),
    ("written_backwards", OBJECT, "person|on|hat: hat", "person|on|horse: horse"),
    ("preposition_on_no_axis", PREDICATE, "cup|near|drum: near", "cup|under|drum: under"),
    ("verb_on_no_scale", PREDICATE, "man|imitating|duck: imitating", "man|feeding|duck: feeding"),
    ("excluded_word", ATTRIBUTE, "red|anvil: red", "red|barrel: red"),
    ("excluded_pair", ATTRIBUTE, "purple|van: purple/yellow", "purple|van: purple/green"),
    ("related_nouns", THING, "bus: bus/train", "!bus,train; bus: bus/train"),
    ("confused_classes", THING, "!car,truck; car: car/truck", "!cat,dog; cat: cat/dog"),
    (
        "confused_classes",
        THING,
        "!tomato leaf,tomato leaf blight; tomato leaf: tomato leaf/tomato leaf blight",
        "!tomato leaf,potato leaf; tomato leaf: tomato leaf/potato leaf",
    ),
    ("same_meaning", ATTRIBUTE, "large|box; big|drum: large/big", "large|box: large/small"),
    ("can_hold_together", ATTRIBUTE, "large|box: large/tall", "large|box: large/small"),
    ("can_hold_together", ATTRIBUTE, "gray|van: gray/white", "gray|van: gray/red"),
    (
        "echo_of_the_person",
        PART_STATE,
        "person|wash|horse; person|hand|wash|horse; person|hand|feed|goat: washing/feeding",
        "person|hand|wash|horse: washing/feeding",
    ),
    ("no_evidence", THING, "cat: cat/dog", "!cat,dog; cat: cat/dog"),
    ("pictured", THING, "piano; puppy: piano/dog", "piano; cactus: piano/dog"),
    ("pictured", THING, "!piano,car,truck; piano; truck: piano/car", "!piano,cat,dog; piano; cat: piano/dog"),
    (
        "said_of_such_a_thing",
        ATTRIBUTE,
        "red|car; navy|car#2; blue|vase: red/blue",
        "red|car; blue|vase: red/blue",
    ),
    ("passed_over", THING, "piano; tree: piano/tree", "!tree; piano: piano/tree"),
    ("noun_goes_along", THING, "mortar: mortar/pestle", "!pestle; mortar: mortar/pestle"),
    ("often_nearby", SUBJECT, "cat|near|easel: cat/parrot", "cat|near|drum: cat/parrot"),
    ("implied", THING, "cat; easel: cat/parrot", "cat; drum: cat/parrot"),
    ("link_goes_along", ATTRIBUTE, "pink|pennant: pink/green", "pink|pennant: pink/black"),
    ("alike_things", PREDICATE, "man|behind|boy: behind", "man|behind|goat: behind"),
    ("not_opposites", ATTRIBUTE, "gray|van; silver|drum: gray/silver", "gray|van: gray/red"),
    ("excluded_nouns", PREDICATE, "candle|on|crate: on", "cup|on|crate: on"),
    ("goes_both_ways", PREDICATE, "woman|hugging|bear: hugging", "woman|chasing|bear: chasing"),
    ("reverse_is_said", PREDICATE, "dog|chasing|cat; cat|chasing|dog: chasing", "dog|chasing|cat: chasing"),
    ("cannot_change_places", PREDICATE, "man|holding|hand: holding", "man|holding|goose: holding"),
    ("maybe_backwards", PREDICATE, "dog|on|scarf: on", "cup|on|book: on"),
]
OWN_TESTS = {
    "smaller_than_its_twin",
    "copy_of_a_photo",
    "no_picture",
    "turned_picture",
    "against_the_pixels",
    "against_the_checker",
    "not_recognised",
}
_COMPANY = """anchor barrel cannon drum guitar kettle ladder mailbox piano sled telescope tractor trumpet
violin wagon camel donkey goose otter pumpkin radish lemon hammer wrench toaster blender bicycle canoe helmet
vase zebra giraffe rabbit turtle carrot banana laptop scissors"""
# What the rules that count learn from.
COUNTED = [
    *(f"window; window#2; cat#{n}" for n in range(12)),
    *["mortar; pestle"] * 4,
    *(f"easel; parrot; {other}" for other in _COMPANY.split()),
    *["pink|pennant; green|pennant"] * 3,
    "black|bench; train; yellow|cab; big|pear",
]
OTHERS = {
    "big.jpg": "large|melon@9,9,200,200",
    "little.jpg": "small|melon@9,9,300,300",
    "little.jpg+copy": "small|melon",
}


@pytest.fixture(scope="module")
def world(encoders):
    photos = {
        f"{n} {m}": case.partition(": ")[0] for n, row in enumerate(CASES) for m, case in enumerate(row[2:])
    }
    exclusions = Exclusions(frozenset({"anvil"}), frozenset({("purple", "yellow"), ("candle", "crate")}))
    photos |= OTHERS | {"clock.jpg": "red|clock; clock|above|vase"}
    counted = facts_of({f"counted {n}": text for n, text in enumerate(COUNTED)}, "counted")
    return World(
        encoders,
        facts_of(photos),
        counted,
        exclusions=exclusions,
        sources={"own": SourceTraits(trusted_names=False)},
    )


@pytest.mark.parametrize("number", range(len(CASES)), ids=[case[0] for case in CASES])
def test_a_rule_drops_one_case_and_keeps_the_other(world, number):
    name, kind, *cases = CASES[number]
    found = [
        world.candidates(f"{number} {m}", kind, *case.partition(": ")[2].split("/"))
        for m, case in enumerate(cases)
    ]
    assert [REASONS[name](candidates).any() for candidates in found] == [True, False]


def test_every_rule_has_a_test_and_a_sentence():
    rules = {name for name, reason in REASONS.items() if isinstance(reason, Rule)}
    assert rules == {case[0] for case in CASES} | OWN_TESTS
    assert all(reason.sentence.endswith(".") for reason in REASONS.values())


def test_the_large_twin_needs_the_larger_box(world):
    large, small = (
        world.candidates("big.jpg", ATTRIBUTE, "large", "small"),
        world.candidates("little.jpg", ATTRIBUTE, "small"),
    )
    assert REASONS["smaller_than_its_twin"](replace(large, twin=small.index)).all()
    assert not REASONS["smaller_than_its_twin"](replace(large, twin=large.index)).any()


def test_a_further_copy_of_a_photo_gives_no_row_and_no_second_instance(world):
    first, copy = (world.candidates(image, ATTRIBUTE, "small") for image in ("little.jpg", "little.jpg+copy"))
    assert [REASONS["copy_of_a_photo"](c).any() for c in (copy, first)] == [True, False]
    assert world.scenes.instances.count[first["subject_thing"]].tolist() == [1]


@pytest.mark.parametrize(
    ("name", "kind", "word", "finding"),
    [
        ("no_picture", ATTRIBUTE, "red", "missing"),
        ("turned_picture", PREDICATE, "above", "turned"),
        ("against_the_pixels", ATTRIBUTE, "red", "pixels"),
        ("against_the_checker", ATTRIBUTE, "red", "checker"),
        ("not_recognised", THING, "clock", "checker"),
    ],
)
def test_what_the_pictures_show(world, name, kind, word, finding):
    before, photos = world.candidates("clock.jpg", kind, word), world.scenes.photos
    seen = photos.views.with_columns(
        photo=photos.photo_key, usable=finding != "missing", turned=finding == "turned"
    )
    attribute = np.full(len(before), NO_WORD) if name == "not_recognised" else before.original
    label = photos.label_keys(before["subject_thing"], attribute)
    doubts = pl.DataFrame({"label": label}).with_columns(
        pixels=finding == "pixels", checker=finding == "checker"
    )
    try:
        world.look(
            seen=seen.with_columns(vector=np.zeros((len(seen), 2), np.float32)).to_arrow(),
            doubts=doubts.to_arrow(),
        )
        assert [REASONS[name](c).any() for c in (world.candidates("clock.jpg", kind, word), before)] == [
            True,
            False,
        ]
    finally:
        world.look()
