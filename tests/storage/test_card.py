import pytest
import yaml
from markdown_it import MarkdownIt

from vlfoil.schemas.manifest import Manifest, Terms
from vlfoil.storage.card import dataset_card

HOSTILE = "<script>x</script> | [a](b) *c*\n# d"


def hub_licence(card):
    return yaml.safe_load(card.split("---\n")[1])["license"]


@pytest.mark.parametrize(
    ("sources", "licence"),
    [(["hake"], "mit"), (["vg", "swig"], "cc-by-4.0"), (["vaw"], "other"), (["vg", "mine"], "unknown")],
)
def test_the_card_states_the_strictest_licence(sources, licence):
    card = dataset_card(Manifest(sources=sources))
    assert hub_licence(card) == licence
    assert ("Non-commercial" in card) == ("vaw" in sources)
    assert ("Visual Genome" in card) == (sources != ["hake"])


@pytest.mark.parametrize(
    ("stated", "licence"),
    [
        ("CC BY 4.0 for the annotations; photos differ", "cc-by-4.0"),
        ("CC BY-NC 4.0", "cc-by-nc-4.0"),
        ("MIT, but not for sale", "other"),
    ],
)
def test_a_sources_own_terms_reach_the_card(stated, licence):
    terms = {"weeds": Terms("Weeds", "Ada", stated, "https://example.org/a (b)")}
    card = dataset_card(Manifest(sources=["hake", "weeds"], terms=terms))
    assert hub_licence(card) == licence
    assert f"| [Weeds](https://example.org/a%20%28b%29) | Ada | {stated} |" in card


def test_the_card_states_what_a_reader_must_know_and_a_users_text_stays_text():
    sound = {"sound": {"accuracy": 0.95, "low": 0.92, "high": 0.97, "rows": 338}, "agreement": None}
    review = {"people": 2, "models": [HOSTILE], "rows_read": 400, "overall": sound, "groups": {}}
    earlier = {"parent": "f00d", "parent_rows": 1300, "removed": {"excluded": 100}, "review": None}
    filtered = {"parent": "beef", "parent_rows": 1200, "removed": {"twin": 11}, "favours": [HOSTILE]}
    manifest = Manifest(
        sources=[HOSTILE],
        terms={HOSTILE: Terms(HOSTILE, HOSTILE, HOSTILE, "javascript:x")},
        options={"pictures": True, "min_scene_match": 0.3},
        search={"checker": HOSTILE},
        complete={HOSTILE: 415},
        below_scene_bound={"coco": 12},
        flipped=80,
        filtered=filtered | {"review": review, "earlier": earlier},
    )
    card = dataset_card(manifest)
    for fact in (
        *("(415 photos)", "than 0.3: coco (12 rows)", "80 rows have an `image`", "share the corpus itself"),
        *(
            "favours that model",
            "`beef`, which has 1,200 rows",
            "| The twin of a row that left | 11 |",
            "`f00d`",
        ),
        *(
            "read by 2 people and the model",
            "partly model-labelled",
            "| all | 338 | 95.0% | 92.0% to 97.0% |",
        ),
    ):
        assert fact in card
    html = MarkdownIt().enable("table").render(card.split("---\n", 2)[2])
    assert not any(markup in html for markup in ("<script", "<em>", 'href="b"', "javascript", "<h1>d"))
    assert "Assumptions" not in dataset_card(Manifest(sources=["vg"]))
