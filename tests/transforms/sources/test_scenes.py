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
        (json.dumps(scene("/home/me/a.jpg")), "leaves the images folder"),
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
