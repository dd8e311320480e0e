import pytest

from .inputs import SAMPLERS, Annotations

pytestmark = pytest.mark.usefixtures("embedded")

INTERACTIONS = {
    "cutting": ["cut|cake|hand cut with something"],
    "holding": ["hold|cake|hand hold"],
    "both": ["cut|cake|hand cut with something|hand hold"],
    "held by the person": ["cut|cake|hand cut with something", "hold|cake"],
    "holding again": ["hold|cake|hand hold"],
    "throw": ["throw|frisbee|hand throw"],
    "throw out": ["throw|frisbee|hand throw out"],
    "touch": ["inspect|vase|hand touch"],
    "hold": ["hold|vase|hand hold"],
    "carry": ["carry|vase|hand carry"],
    "kick": ["kick|ball|foot kick"],
    "stand on": ["stand_on|ball|foot stand on"],
}


@pytest.fixture(scope="module", params=SAMPLERS)
def built(request, tmp_path_factory):
    data = Annotations()
    photos = {name: data.hake(*labels) for name, labels in INTERACTIONS.items()}
    return data.build(tmp_path_factory.mktemp("parts"), **SAMPLERS[request.param]), photos


def test_the_state_is_the_slot(built):
    corpus, photos = built
    (row,) = corpus.where(photos["cutting"], subset="parts", replacement="holding")
    assert (row["positive"], row["negative"]) == ("hand cutting a cake", "hand holding a cake")
    assert (row["source"], row["aspect"], row["kind"]) == ("hake", "relation", "action")


@pytest.mark.parametrize(
    ("name", "word"),
    [
        ("both", "holding"),
        ("both", "cutting"),
        ("held by the person", "holding"),
        ("throw", "throwing out"),
        ("throw out", "throwing"),
        ("touch", "holding"),
        ("hold", "touching"),
        ("hold", "carrying"),
        ("carry", "holding"),
    ],
)
def test_states_that_may_both_hold_are_dropped(built, name, word):
    corpus, photos = built
    assert word not in corpus.replacements(image=photos[name], subset="parts")


def test_no_pair_only_repeats_a_whole_person_row(built):
    corpus, photos = built
    for photo in photos.values():
        assert not corpus.words(image=photo, subset="parts") & corpus.words(image=photo, subset=None)
