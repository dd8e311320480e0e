import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from vlfoil.schemas.facts import Fact
from vlfoil.transforms.sources.abstracts import parse_abstract
from vlfoil.transforms.sources.swig_verbs import CORRECTIONS, NEEDS_COMPLEMENT, OBJECT_IS_OPTIONAL

from .folders import SPACE, read, situation

ROLES = {"agent", "item", "tool", "place", "feature", "container", "parachute", "obstacle"}


def read_swig(*records, space=SPACE):
    return read(
        {"swig/imsitu_space.json": space, "swig/dev.json": {f"{n}.jpg": r for n, r in enumerate(records)}}
    )


def test_the_majority_names_a_role_and_the_rest_are_hints():
    frames = ("n0", "n2", "n4", "n5"), ("n7", "n2", "", "n5"), ("n1", "n3", "", "n6")
    found = read_swig(situation(*frames, agent=[10, 20, 40, 80], liquid=[-1, -1, -1, -1]))
    assert found.boxes == [("kitchen", *[None] * 4), ("man", 10, 20, 30, 60), ("water", *[None] * 4)]
    assert found.of(Fact.HINT) == [("garden",), ("glass",), ("milk",), ("woman",)]
    assert found.of(Fact.RELATION) == [("man", "drinking", "water")]
    assert found.of(Fact.SETTING) == [("man", "drinking", "kitchen")]
    assert found.of(Fact.HINTED_RELATION) == [
        ("man", "drinking from", "glass"),
        ("woman", "drinking", "milk"),
        ("woman", "drinking in", "garden"),
    ]
    assert set(found.of(Fact.THING, "image", "image_key")) == {("swig/0.jpg", "swig/0.jpg")}
    assert found.notes == {}


def test_empty_and_unknown_votes():
    unknown = ("n99", "", "", "")
    found = read_swig(situation(), situation(unknown, unknown), situation() | {"verb": "sipping"})
    assert found.rows == []
    assert found.notes == {"unknown_noun": 2}
    assert found.tallies["swig/dev.json"].rejected[0].reason == "the verb is not in swig/imsitu_space.json"


@pytest.mark.parametrize(
    ("verb", "abstract", "captions"),
    [
        ("sewing", "an AGENT sews an ITEM using a TOOL at a PLACE", ["sewing", "sewing with", "sewing in"]),
        ("putting", "an AGENT puts an ITEM into a CONTAINER at a PLACE", ["putting"]),
        ("inflating", "AGENT is using TOOL to inflate ITEM in PLACE.", ["inflating"]),
        (
            "skipping",
            "an AGENT skips over/through an OBSTACLE (not the AIR)",
            ["skipping over", "skipping in"],
        ),
        ("gliding", "the AGENTs PARACHUTEd using a PARACHUTE", ["gliding with", "gliding in"]),
        ("tuning", "an AGENT tunes an ITEM\u2019s FEATURE", []),
        ("ducking", "an AGENT ducks to a avoid an ITEM", ["ducking in"]),
        ("unplugging", "the AGENT uses a PLIER to unplug ITEM", ["unplugging"]),
        ("raining", "it rains at a PLACE", []),
    ],
)
def test_only_links_that_read_alone_make_captions(verb, abstract, captions):
    links = parse_abstract(verb, abstract, ROLES).links.values()
    assert [link.predicate for link in links if link.reads_alone] == captions


@given(
    st.lists(
        st.sampled_from(["AGENT", "ITEM", "s", "'s", "(", ")", " ", " to ", " uses "]) | st.text(max_size=3)
    )
)
def test_any_abstract_links_only_known_roles(pieces):
    frame = parse_abstract("cooking", "".join(pieces), ROLES)
    assert set(frame.links) <= ROLES - {frame.subject}
    assert all(link.predicate.split()[0] == "cooking" for link in frame.links.values())


@pytest.fixture(scope="module")
def space(shared):
    return (shared / "data/recast/swig/imsitu_space.json").read_bytes()


def test_the_official_abstracts(space):
    frames, verbs = read_swig(space=space).context.kept["swig verbs"], json.loads(space)["verbs"]
    assert sum(any(link.reads_alone for link in frame.links.values()) for frame in frames.values()) > 480
    assert frames["pouring"].links["destination"] == ("pouring into", True)
    assert verbs.keys() >= OBJECT_IS_OPTIONAL | NEEDS_COMPLEMENT
    assert [(v, r) for v, roles in CORRECTIONS.items() for r in roles if r not in verbs[v]["order"]] == []


def test_official_records(shared, space):
    names = {"train": "imsitu_train_50", "dev": "swig_readme_drinking", "test": "swig_readme_hitchhiking"}
    files = {
        f"swig/{split}.json": (shared / f"data/samples/swig/{name}.json").read_bytes()
        for split, name in names.items()
    }
    found = read(files | {"swig/imsitu_space.json": space})
    assert [found.tallies[name].used for name in files] == [50, 1, 1]
    assert {("woman", "drinking", "water"), ("woman", "drinking from", "glass")} <= set(
        found.of(Fact.RELATION)
    )
    assert ("man", "hitchhiking", "highway") in found.of(Fact.SETTING)
    assert ("water", 128, 273, 165, 109) in found.boxes
