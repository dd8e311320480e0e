"""The model of a photo: which boxes are one instance, and what a source is complete for."""

import numpy as np
import pytest

from vlfoil.schemas.options import Recipe
from vlfoil.transforms.scenes.box_lists import unpack_boxes
from vlfoil.transforms.slot_kinds import THING

from .scenes import World, facts_of

# Two sources' labels of one photo, and how many things a reader could call by the first name.
COUNTS = {
    "one box twice": ("car@9,9,99,99", "car@9,9,99,99", 1),
    "two annotators": ("car@9,9,99,99; car#2@14,12,99,99", "sky", 1),
    "two names": ("couch@9,9,99,99", "sofa@12,9,99,99", 1),
    "a kind and its name": ("dog@9,9,99,99", "poodle@12,9,99,99", 1),
    "two things": ("car@9,9,99,99", "car@300,9,99,99", 2),
    "two things that overlap": ("man@9,9,99,99", "woman@50,9,99,99", 2),
    "one of several": ("boat@9,9,99,99", "boats@9,9,99,99", 3),
    "unlike things in one box": ("dog@9,9,99,99", "sofa@9,9,99,99", 1),
    "a complete source's two boxes": ("!zebra; zebra@9,9,99,99; zebra#2@14,12,99,99", "sky", 2),
}


@pytest.fixture(scope="module")
def world(encoders):
    return World(
        encoders,
        *(
            facts_of({name: case[n] for name, case in COUNTS.items()}, source)
            for n, source in enumerate("ab")
        ),
    )


@pytest.mark.parametrize("name", COUNTS)
def test_boxes_of_one_thing_are_one_instance(world, name):
    first, _, count = COUNTS[name]
    noun = first.removeprefix("!zebra; ").partition("@")[0]
    assert set(world.scenes.instances.count[world.candidates(name, THING, noun)["subject_thing"]]) == {count}


def test_an_object_slot_has_every_box_of_its_noun_once(encoders):
    first = facts_of({"a": "sheep@9,9,99,99; *sheep#2@300,9,60,60; dog"}, "first")
    world = World(encoders, first, facts_of({"a": "sheep@12,9,99,99; sheep#2@500,300,40,40"}, "second"))
    boxes = world.nouns.rows["boxes"][world.candidates("a", THING, "sheep").index]
    boxes = unpack_boxes(boxes).to_list()
    assert sorted(sorted(box[0] for box in found) for found in boxes) == [[9, 300, 500], [12, 300, 500]]


@pytest.mark.parametrize(("incomplete", "listed"), [((), ["couch", "sofa", "man", "dog"]), (("boxes",), [])])
def test_a_source_is_complete_for_its_classes_alone_and_for_every_source_on_the_photo(
    encoders, incomplete, listed
):
    nouns = ["couch", "sofa", "man", "dog", "puppy", "animal", "piano"]
    boxes = facts_of({"a": "!couch,person,dog; dog", "b": "dog"}, "boxes")
    world = World(
        encoders, boxes, facts_of({"a": "; ".join(nouns)}, "graphs"), recipe=Recipe(incomplete=incomplete)
    )
    words = np.array([world.word(noun, 0) for noun in nouns])
    for image, expected in (("a", listed), ("b", [])):
        photo = world.scenes.photos.photo_key[world.scenes.things.view[world.things(image)[:1]]]
        found = world.scenes.contents.lists_every(photo.repeat(len(words)), words)
        assert [noun for noun, known in zip(nouns, found, strict=True) if known] == expected
