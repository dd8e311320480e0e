import json
import re
from pathlib import Path

import pytest

from vlfoil.schemas.errors import InputError
from vlfoil.schemas.facts import Fact

from .folders import json_lines, read, scene

SCENES = "plants/scenes.jsonl"


def test_a_scene():
    found = read({SCENES: json_lines([scene("pots\\a.jpg"), scene("b.jpg", coco_id=831)])})
    assert set(found.boxes) == {("leaf", 10, 20, 30, 40), ("pot", None, None, None, None)}
    assert set(found.of(Fact.ATTRIBUTE)) == {("leaf", "wilted")}
    assert set(found.of(Fact.RELATION)) == {("leaf", "above", "pot")}
    assert found.of(Fact.RELATION, "source", "image", "image_key") == [
        ("plants", "b.jpg", "coco/831"),
        ("plants", "pots/a.jpg", "pots/a.jpg"),
    ]


@pytest.mark.parametrize(
    ("line", "reason"),
    [
        ('{"image": "a.jpg", "objects": [}', "malformed"),
        (json.dumps(scene("/home/me/a.jpg")), "is absolute"),
        (json.dumps(scene("C:\\me\\a.jpg")), "is absolute"),
        (json.dumps(scene("../a.jpg")), "leaves the images folder"),
        (json.dumps(scene(width=None)), "needs its `width`"),
        (json.dumps(scene(objects=[{"id": 1, "name": "leaf"}])), "'pot', which is no object's"),
        (json.dumps(scene(objects=[{"id": 1, "name": "a"}, {"id": "1", "name": "b"}])), "the same `id`"),
        (json.dumps(scene(objects=[{"name": "a", "box": [1, 2]}])), "$.objects[0].box"),
    ],
)
def test_a_bad_scene_is_rejected_with_its_line(line, reason):
    tally = read({SCENES: f"{json.dumps(scene())}\n\n{line}\n{json.dumps(scene())}"}).tallies[SCENES]
    (rejected,) = tally.rejected
    assert (tally.read, rejected.place, rejected.record) == (3, "line 3", line)
    assert reason in rejected.reason


def test_every_split_reads_each_line_once():
    text = json_lines({"image": f"{n}.jpg", "objects": [{"name": "leaf"}]} for n in range(4))
    for range_bytes in range(20, len(text), 7):
        found = read({SCENES: text}, range_bytes=range_bytes)
        assert found.of(Fact.THING, "image") == [(f"{n}.jpg",) for n in range(4)]


@pytest.mark.parametrize("name", ["words.json", "plants/words.json"])
def test_own_words(name):
    own = {"classes": {"state": ["Wilted", "fresh"]}, "opposites": [["wilted", " Fresh"]]}
    words = read({SCENES: json_lines([scene()]), name: own}).context.words
    assert words.own_kinds == {"wilted": "state", "fresh": "state"}
    assert words.own_opposites == (("wilted", "fresh"),)


@pytest.mark.parametrize(
    ("own", "problem"),
    [
        ({"classes": {"colour": ["red"]}}, "colour.*color, material"),
        ({"oposites": []}, "oposites"),
        ({"opposites": [["wet"]]}, "length >= 2"),
        ({"classes": {"size": ["light"], "color": ["Light"]}}, "'light' is in two classes"),
    ],
)
def test_mistakes_in_own_words(own, problem):
    with pytest.raises(InputError, match=problem):
        read({SCENES: json_lines([scene()]), "words.json": own})


def test_the_examples_in_the_manual():
    manual = (Path(__file__).parents[3] / "docs/input.md").read_text(encoding="utf-8")
    example, own = map(json.loads, re.findall(r"```json\n(.*?)```", manual, re.DOTALL))
    found = read({SCENES: json_lines([example]), "words.json": own})
    assert found.of(Fact.RELATION) == [("leaf", "above", "pot")]
    assert found.context.words.own_kinds["wilted"] == "state"


def test_words_rename_classes_and_say_which_are_the_same():
    own = {
        "rename": {"Leaf": "tomato_leaf"},
        "same": [["leaf", "Foliage"]],
        "different": [["pot", "plant-pot"]],
    }
    found = read({SCENES: json_lines([scene()]), "plants/words.json": own})
    assert found.of(Fact.RELATION) == [("tomato leaf", "above", "pot")]
    assert found.context.words.own_same == (("tomato leaf", "foliage"),)
    assert found.context.words.own_different == (("pot", "plant pot"),)


def test_scenes_say_what_they_are_complete_for():
    def only(name, noun, complete):
        return {"image": name, "objects": [{"name": noun}], "complete": complete}

    scenes = [
        only("a", "cat", True),
        only("b", "Dog", True),
        only("c", "sofa", ["cow"]),
        only("d", "hen", False),
    ]
    found = read({SCENES: json_lines(scenes)}, range_bytes=70)
    lists = set(found.of(Fact.CLASS))
    assert {
        image: {noun for noun, title in lists if title == word}
        for image, word in found.of(Fact.COMPLETE, "image", "word")
    } == {"a": {"cat", "dog"}, "b": {"cat", "dog"}, "c": {"cow"}}


def boxed(boxes, **more):
    return {
        SCENES: json_lines(
            scene(f"{n}.jpg", objects=[{"name": "a", "box": box}], relations=[], **more)
            for n, box in enumerate(boxes)
        )
    }


CORNERS = [(120, 40, 180, 70), (10, 10, 30, 30), (50, 20, 90, 45)]


@pytest.mark.parametrize(
    ("boxes", "problem"),
    [
        ([(0.5, 0.5, 0.2, 0.25)], "normalised"),
        (CORNERS, "look like corners.*box_format"),
        ([(60, 30, 140, 70), *CORNERS[1:]], "look like corners"),  # as a width, it just reaches the edge
    ],
)
def test_boxes_in_another_convention_are_refused(boxes, problem):
    with pytest.raises(InputError, match=f"^{SCENES}: .*{problem}"):
        read(boxed(boxes))


def test_a_stated_box_format_decides():
    assert read(boxed(CORNERS, box_format="xyxy")).boxes[1] == ("a", 120, 40, 60, 30)
    assert read(boxed(CORNERS, box_format="xywh")).boxes[0] == ("a", 10, 10, 30, 30)


def test_large_central_boxes_are_not_taken_for_corners():
    assert len(read(boxed([(n, n, 150, 70) for n in range(1, 30)])).boxes) == 29


@pytest.mark.parametrize(
    ("key", "written"), [("box", "bbox"), ("relations", "relationships"), ("attributes", "Attribute")]
)
def test_a_key_that_was_meant_for_one_of_ours_is_named(key, written):
    text = json_lines([scene()]) + json_lines([scene()]).replace(f'"{key}"', f'"{written}"')
    with pytest.raises(InputError, match=f"line 2: the key `{written}` is not read.*`{key}`"):
        read({SCENES: text})


def test_other_keys_are_counted():
    found = read({SCENES: json_lines([scene(location="garden", relationships=[])])})
    assert found.notes == {"unread_key:location": 1, "unread_key:relationships": 1}
    assert found.of(Fact.RELATION) == [("leaf", "above", "pot")]


@pytest.mark.parametrize("name", [SCENES, "plants/scenes.json", "scenes.jsonl"])
@pytest.mark.parametrize("save", [json_lines, lambda scenes: json.dumps(scenes, indent=2)])
def test_scenes_may_be_lines_or_an_array_under_either_ending(name, save):
    found = read({name: save([scene(f"{n}.jpg") for n in range(5)])}, range_bytes=400)
    assert found.of(Fact.RELATION, "image") == [(f"{n}.jpg",) for n in range(5)]
