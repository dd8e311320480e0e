import json

import numpy as np
import pytest

import vlfoil
from vlfoil.cli.main import main
from vlfoil.curation.groups import row_groups
from vlfoil.curation.review.drawing import draw
from vlfoil.schemas.answers import Answer
from vlfoil.scoring.readings import Readings

from ..scoring.analysis_helpers import row, store, table, twins, write_answers
from ..scoring.score_helpers import PLACES


def audited(tmp_path, rows, lines, **options):
    ids = rows["id"].to_pylist()
    answers = write_answers(tmp_path / "a.csv", *((ids[number], *rest) for number, *rest in lines), **options)
    return vlfoil.audit(store(tmp_path / "corpus", rows), answers=answers).review


def test_overall_is_weighted_back_to_the_corpus(tmp_path):
    kinds = ["color"] * 70 + ["size"] * 10 + ["state"] * 20
    rows = table([row(n, "a", "b", kind=kind) for n, kind in enumerate(kinds)])
    lines = [(n, "Ann", "positive") for n in (0, 1, 2, 3, 70)] + [(71, "Ann", "both")]
    review = audited(tmp_path, rows, lines)
    assert {name: group.sound.accuracy for name, group in review.groups.items()} == {
        "attribute/color": 1,
        "attribute/size": 0.5,
    }
    assert (review.overall.sound.accuracy, review.overall.sound.rows) == (pytest.approx(75 / 80), 6)
    assert review.overall.failures == {"negative": 0, "both": 5 / 80, "neither": 0, "unclear": 0}
    assert (review.overall.coverage, review.overall.agreement) == (0.8, None)


def test_agreement_and_alpha_by_hand(tmp_path):
    pairs = [("positive", "positive")] * 2 + [("both", "both"), ("positive", "both")]
    lines = [
        (n, name, answer) for n, pair in enumerate(pairs) for name, answer in zip("AB", pair, strict=True)
    ]
    rows = table([row(n, "a", "b") for n in range(5)])
    overall = audited(tmp_path, rows, [*lines, (4, "A", "unclear")]).overall
    # Two of eight ordered pairs differ, where 2 * 5 * 3 of 8 * 7 would by chance.
    assert (overall.rows_read_twice, overall.agreement) == (4, 0.75)
    assert overall.alpha == pytest.approx(1 - (2 / 8) / (30 / 56))


def test_open_and_targeted_answers_enter_no_figure(tmp_path, capsys):
    lines = [(0, "Ann", "positive", "", ""), (1, "Ann", "both", "open", ""), (2, "Ann", "both", "", "clip")]
    rows = table([row(n, "a", "b") for n in range(3)])
    audited(tmp_path, rows, lines, header="id,reviewer,answer,page,missed_by")
    command = ["audit", str(tmp_path / "corpus"), "--answers", str(tmp_path / "a.csv")]
    assert not main([*command, "--json"])
    review = json.loads(capsys.readouterr().out)["review"]
    assert (review["overall"]["sound"]["accuracy"], review["answers_set_apart"]) == (1, 2)
    assert not main(command)
    assert "enter no figure" in capsys.readouterr().err


@pytest.mark.parametrize("twins_fail_together", [False, True])
def test_the_interval_holds_a_known_error_rate(twins_fail_together):
    generator = np.random.default_rng(0)
    sizes = [20, 15, 5, 60, 60, 20, 300, 200, 40, 30, 30, 40, 20, 10, 30, 250]
    places = [{"kind": None} | place for place, size in zip(PLACES, sizes, strict=True) for _ in range(size)]
    photos = generator.integers(0, 2000, (len(places), 2))
    rows = table(
        [r for two, place in zip(photos, places, strict=True) for r in twins(*two, "a", "b", **place)], True
    )
    rates = np.repeat(generator.uniform(0.02, 0.3, 16), 2 * np.array(sizes))
    ids, groups, everything = rows["id"].to_pylist(), row_groups(rows, False), np.arange(len(rows))
    held = []
    for _ in range(200):
        samples = draw(groups, generator.random(len(rows)), 25, everything ^ 1, lambda _: True, False)
        fails = generator.random(len(rows))[everything & ~1 if twins_fail_together else everything] < rates
        answers = [
            Answer(ids[n], "Ann", "both" if fails[n] else "positive") for s in samples.values() for n in s
        ]
        readings = Readings(rows, answers)
        found = readings.estimate(*readings.weights(everything))
        held.append(found.low <= 1 - rates.mean() <= found.high)
    assert 0.92 <= np.mean(held) <= 0.99
