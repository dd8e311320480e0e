import pytest

import vlfoil
from vlfoil.cli.main import main
from vlfoil.curation.filter import filter_corpus
from vlfoil.schemas.errors import OptionError
from vlfoil.storage.pictures import Pictures

from ..scoring.analysis_helpers import store, table, twins, write_answers
from ..scoring.score_helpers import image_name, write_colours

CAPTIONS = [
    ("red cup", "blue cup"),
    ("red cupboard", "green cupboard"),
    ("man riding a horse", "man feeding a horse"),
    ("Two Cups on a table.", "Two mugs on a table."),
    ("cat above a bed", "cat behind a bed"),
    ("blue hat", "red hat"),
]
ROWS = table([record for n, pair in enumerate(CAPTIONS) for record in twins(2 * n, 2 * n + 1, *pair)], True)
IDS = ROWS["id"].to_pylist()


@pytest.fixture
def corpus(tmp_path):
    return write_colours(tmp_path, ROWS) / "corpus"


def twins_left(corpus, **options):
    """The numbers of the twins that stay, and the record."""
    manifest = filter_corpus(corpus, out=corpus.with_name("filtered"), **options)
    kept = [
        IDS.index(row_id)
        for row_id in vlfoil.open_corpus(corpus.with_name("filtered")).rows["id"].to_pylist()
    ]
    kept.sort()
    assert kept[1::2] == [number + 1 for number in kept[::2]]
    return [number // 2 for number in kept[::2]], manifest.filtered


def test_a_row_needs_most_of_its_reviewers_and_takes_its_twin_along(corpus, tmp_path):
    votes = {0: "both", 2: "positive neither", 4: "positive positive unclear", 5: "positive", 6: "positive"}
    lines = [
        (IDS[row], name, answer)
        for row, given in votes.items()
        for name, answer in zip(("Ann", "Bo", "model:reader-1"), given.split(), strict=False)
    ]
    answers = write_answers(tmp_path / "answers.csv", *lines)
    kept, record = twins_left(corpus, answers=answers)
    assert (kept, record["removed"]) == ([2, 3, 4, 5], {"failed_review": 2, "twin": 2})
    assert record["failed"] == {IDS[0]: "both", IDS[2]: "neither"}
    assert record["parent"] == vlfoil.open_corpus(corpus).manifest.fingerprint
    review = record["review"]
    assert (review["people"], review["models"], record["favours"]) == (2, ["reader-1"], [])
    assert review["overall"]["sound"]["accuracy"] == pytest.approx((0.5 + 2 / 3 + 2) / 5)
    assert "Ann" not in (tmp_path / "filtered/manifest.json").read_text("utf-8")
    assert "filtered this corpus" in vlfoil.audit(tmp_path / "filtered", answers=answers).review.remarks[-1]
    again = filter_corpus(tmp_path / "filtered", answers=answers, out=tmp_path / "again").filtered
    assert (again["review"]["overall"], again["earlier"]["review"]) == (None, review)
    assert twins_left(corpus, answers=[answers], only_confirmed=True)[0] == [2]


@pytest.mark.parametrize(
    ("entry", "gone"),
    [
        ("cup", [0, 3]),
        ("Cups", [0, 3]),
        ("ride", [2]),
        ("red/blue", [0, 5]),
        ("below", [4]),
        ("below/in front of", [4]),
        (IDS[3], [1]),
    ],
)
def test_a_list_excludes_ids_pairs_and_words_in_their_forms(corpus, tmp_path, entry, gone):
    (tmp_path / "list.txt").write_text(f"{entry}\nzebra\n")
    said = []
    kept, _ = twins_left(corpus, exclude=tmp_path / "list.txt", on_message=said.append)
    assert kept == [number for number in range(6) if number not in gone]
    assert said[0].startswith("1 of 2 entries") and "'zebra'" in said[0]


def test_filtering_again_keeps_the_history_and_the_favoured_runs(corpus, tmp_path, capsys):
    header = "id,reviewer,answer,missed_by"
    answers = write_answers(tmp_path / "a.csv", (IDS[0], "Ann", "both", "siglip | clip"), header=header)
    (tmp_path / "photos.txt").write_text(image_name(11))
    first = filter_corpus(corpus, answers=answers, out=tmp_path / "first")
    assert first.filtered["review"]["overall"] is None
    kept, record = twins_left(tmp_path / "first", exclude_images=tmp_path / "photos.txt")
    assert (kept, record["removed"]) == ([1, 2, 3, 4], {"excluded_images": 1, "twin": 1})
    assert (record["favours"], record["parent"]) == (["clip", "siglip"], first.fingerprint)
    assert record["earlier"]["failed"] == {IDS[0]: "both"}
    assert not main(["filter", str(corpus), "--answers", str(answers), "--out", str(tmp_path / "first")])
    assert "favours clip, siglip" in capsys.readouterr().err


def test_embedded_pictures_stay_with_their_rows(corpus, tmp_path):
    vlfoil.export(corpus, format="hf", images=tmp_path / "images", out=tmp_path / "hub")
    twins_left(tmp_path / "hub", answers=write_answers(tmp_path / "a.csv", (IDS[0], "Ann", "both")))
    pictures = Pictures(None, tmp_path / "filtered")
    assert [pictures.has(image_name(number)) for number in (0, 1, 2, 11)] == [False, False, True, True]


def test_rows_below_the_scene_bound_are_counted_again(tmp_path):
    thing = {"aspect": "object", "kind": None, "size": "large", "location": "mid"}
    rows = table(
        [r for n in (1, 2, 5) for r in twins(n, n + 9, "cat", "dog", scene_match=n / 10, **thing)],
        mirrored=True,
    )
    corpus = store(tmp_path / "corpus", rows, options={"min_scene_match": 0.3}, below_scene_bound={"vg": 4})
    answers = write_answers(tmp_path / "a.csv", (rows["id"][0].as_py(), "Ann", "both"))
    assert filter_corpus(corpus, answers=answers, out=tmp_path / "out").below_scene_bound == {"vg": 2}


def test_nothing_is_written_over_the_parent_or_without_rows(corpus, tmp_path):
    answers = write_answers(tmp_path / "a.csv", (IDS[0], "Ann", "positive"))
    for options, message in (
        ({"answers": answers, "out": corpus}, "the corpus itself"),
        ({"answers": answers, "only_confirmed": True}, "No row would stay"),
        ({"only_confirmed": True}, "needs --answers"),
        ({}, "Say which rows"),
    ):
        with pytest.raises(OptionError, match=message):
            filter_corpus(corpus, **{"out": tmp_path / "out"} | options)
    assert not (tmp_path / "out").exists() and vlfoil.open_corpus(corpus).manifest.rows == 12
