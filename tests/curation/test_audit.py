import json
import random
from collections import Counter

import numpy as np
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

import vlfoil
from vlfoil.cli.main import main
from vlfoil.curation.audit.attacks import FOLDS, assign_folds, run_attacks, training_rows
from vlfoil.curation.audit.findings import count_faults
from vlfoil.curation.audit.ngrams import count_ngrams
from vlfoil.schemas.errors import OptionError, SetupError
from vlfoil.schemas.taxonomy import CELLS
from vlfoil.scoring.intervals import twin_positions
from vlfoil.scoring.word_pairs import unordered_pairs

from ..scoring.analysis_helpers import HOSTILE, rich_rows, row, store, table, twins

CAPTIONS = st.text("ab Aé", max_size=12)
TWINS = st.lists(
    st.tuples(st.integers(0, 40), st.integers(0, 40), CAPTIONS, CAPTIONS), min_size=1, max_size=40
)


def mirrored(pairs):
    return table([record for pair in pairs for record in twins(*pair)], mirrored=True)


def accuracies(rows):
    results = run_attacks(rows, *assign_folds(rows, twin_positions(rows)))
    return {name: result.mean() for name, result in results.items()}


def nonsense(generator, length=6):
    return "".join(generator.choices("bcdfghjklm", k=length))


@given(TWINS)
def test_every_attack_scores_exactly_one_half_on_twins(pairs):
    assert set(accuracies(mirrored(pairs)).values()) == {0.5}


@given(TWINS)
def test_a_fold_has_whole_twins_and_learns_from_none_of_its_photos(pairs):
    rows = mirrored(pairs)
    photos, folds = assign_folds(rows, twin_positions(rows))
    keys = np.array(rows["image_key"].to_pylist())
    assert (folds[::2] == folds[1::2]).all()
    for fold in range(FOLDS):
        assert (training_rows(photos, folds)[:, fold] == ~np.isin(keys, keys[folds == fold])).all()


@given(st.lists(CAPTIONS, min_size=1, max_size=8))
def test_ngram_counts_equal_a_plain_count(captions):
    def phrases(caption):
        words = caption.split(" ")
        return Counter([*words, *zip([None, *words], words, strict=False)])

    def characters(caption):
        words = [f" {word} ".encode() for word in caption.split(" ")]
        return Counter(
            word[at : at + n] for word in words for n in (2, 3, 4) for at in range(len(word) - n + 1)
        )

    found = count_ngrams(pa.array(captions))
    for matrix, count in ((found.phrases, phrases), (found.words @ found.spelling, characters)):
        counts = list(map(count, captions))
        overlaps = [[sum(first[key] * second[key] for key in first) for second in counts] for first in counts]
        assert (matrix @ matrix.T).toarray().tolist() == overlaps


@pytest.mark.parametrize(
    ("attack", "captions"),
    [
        ("words", lambda word: ("cup on table", "table on cup")),
        ("words", lambda word: (f"{word()} ON table", f"{word()} on table")),
        ("characters", lambda word: (f"{word()}ing", f"{word()}ous")),
        ("length", lambda word: (word(5), word(7))),
        ("length", lambda word: (word(7), word(5))),
        ("frequency", lambda word: (f"common {word()}", f"{word()} {word()}")),
    ],
)
def test_each_attack_finds_its_kind_of_shortcut(attack, captions):
    generator = random.Random(0)
    rows = table([row(n, *captions(lambda length=6: nonsense(generator, length))) for n in range(200)])
    assert accuracies(rows)[attack] > 0.95


def test_words_that_belong_to_one_photo_are_no_shortcut(tmp_path):
    generator = random.Random(0)
    own_words = [(nonsense(generator, 9), nonsense(generator, 9)) for _ in range(100)]
    rows = table([row(n, *words) for n, words in enumerate(own_words) for _ in range(10)])
    found = vlfoil.audit(store(tmp_path, rows))
    assert found.cells["attribute/color"].attacks["words"] == 0.5
    assert found.verdict == "no shortcut found"


def test_plain_faults_are_counted():
    rows = table(
        [
            row(1, "red cup", "red cup"),
            row(2, "cup ON table", "cup under table"),
            row(2, "cup ON table", "cup under table"),
            row(3, "cup under table", "cup on table"),
            row(4, "A Cup", "A cup"),
            row(5, "A dog", "A cat"),
        ]
    )
    faults = count_faults(rows)
    assert (faults.identical_captions, faults.repeated_rows, faults.case_differences) == (1, 1, 3)
    assert (faults.word_pairs, faults.commonest_pair, faults.commonest_pair_share) == (
        3,
        ("on", "under"),
        0.5,
    )


@pytest.mark.parametrize(
    ("columns", "pair"),
    [
        (("A red cup.", "a dark green cup"), ("dark green", "red")),
        (("a cup", "a tall cup"), ("", "tall")),
        (("a a", "a"), ("", "a")),
        (("plant IN pot", " customers"), ("customers", "plant in pot")),
        (("", "x"), ("", "x")),
    ],
)
def test_an_unstated_word_pair_is_the_span_that_differs(columns, pair):
    stated = row(2, "an apple", "a pear", original="pear", replacement="apple")
    found = unordered_pairs(table([stated, row(1, *columns), stated])).to_pylist()
    assert [tuple(words.values()) for words in found] == [("apple", "pear"), pair, ("apple", "pear")]


def test_swaps_and_parts_are_audited_apart(tmp_path, capsys):
    assert not main(["audit", str(store(tmp_path, rich_rows())), "--json"])
    found = json.loads(capsys.readouterr().out)
    assert list(found["cells"]) == list(CELLS)
    assert {name: group["rows"] for name, group in found["swaps"].items()} == {
        "attribute/color": 2,
        "relation/action": 2,
    }
    assert list(found["subsets"]) == ["parts"]
    assert found["cells"]["relation/action"]["rows"] == 6 + 2
    assert found["verdict"] == "chance"


def test_flipped_twins_and_binding_rows_form_groups_that_no_attack_solves(tmp_path):
    records = []
    for n in range(40):
        sides = [f"cat to the {side} of a thing {n % 3}" for side in ("left", "right")]
        plain, flipped = twins(n, n, *sides, aspect="relation", kind="spatial", subset="left-right")
        records += [plain, flipped | {"image": f"flipped/{plain['image']}"}]
        records += twins(n, n + 1, f"red car {n}", f"blue car {n}", subset="binding" if n % 2 else None)
    found = vlfoil.audit(store(tmp_path, table(records, mirrored=True)))
    assert {name: group.rows for name, group in found.subsets.items()} == {"binding": 40, "left-right": 80}
    assert [group.rows for group in found.cells.values()] == [80, 80]
    assert (found.verdict, found.subsets["left-right"].repeated_rows) == ("chance", 0)


def test_the_test_split_is_audited_unless_another_is_named(tmp_path, capsys):
    easy = [row(n, "[red]a[/red] cup", f"{HOSTILE} cup", split="train") for n in range(10, 70)]
    corpus = store(tmp_path, pa.concat_tables([mirrored([(1, 2, "red", "blue")]), table(easy)]))
    assert (vlfoil.audit(corpus).rows, vlfoil.audit(corpus).verdict) == (2, "chance")
    main(["audit", str(corpus), "--split", "train"])
    shown = capsys.readouterr().out
    assert "[red]a[/red]" in shown
    assert shown.splitlines()[-1].startswith("Verdict: shortcuts.")
    with pytest.raises(OptionError, match="--split"):
        vlfoil.audit(corpus, split="dev")


def test_a_language_model_finds_broken_english_and_cannot_beat_twins(tmp_path):
    nouns = ("cup", "book", "phone", "lamp", "plate", "laptop", "bowl", "vase")
    phrases = [
        (f"a {noun} on the {place}", f"on a the {place} {noun}")
        for noun in nouns
        for place in ("table", "floor", "shelf")
    ]
    broken = table([row(n, *pair, kind="size") for n, pair in enumerate(phrases)])
    fair = mirrored([(0, 1, "", "a cup"), *((n, n + 1, *pair) for n, pair in enumerate(phrases))])
    corpus = store(tmp_path, pa.concat_tables([broken, fair]))
    found = vlfoil.audit(corpus, language_model="distilbert/distilgpt2", language_model_rows=25)
    assert found.cells["attribute/size"].attacks["language_model"] > 0.9
    assert found.cells["attribute/color"].attacks["language_model"] == 0.5
    with pytest.raises(SetupError, match="--language-model"):
        vlfoil.audit(corpus, language_model=str(tmp_path))


def test_the_released_rows_are_solved_from_their_text(shared, tmp_path):
    manifest = vlfoil.import_corpus(shared / "data/released", format="vl-checklist", out=tmp_path)
    found = vlfoil.audit(tmp_path)
    assert (manifest.rows, len(manifest.inputs)) == (372_274, 46)
    assert list(found.cells) == list(CELLS)
    assert all(group.shortcut and group.attacks["words"] > 0.84 for group in found.cells.values())
    assert found.cells["attribute/color"].identical_captions == 66
