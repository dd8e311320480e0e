import shutil
from pathlib import Path

import numpy as np
import pytest

import vlfoil
from vlfoil.cli.main import main
from vlfoil.curation.filter import filter_corpus
from vlfoil.schemas.errors import OptionError
from vlfoil.scoring.metrics import Tally
from vlfoil.scoring.report.objects import BY_SIZE, held_equal

from .analysis_helpers import store, table, twins, write_answers
from .report_helpers import colours, read_csv, report_of, tables_of, write_run
from .score_helpers import scored_rows

SPATIAL = {"aspect": "relation", "kind": "spatial"}


def group(right, wrong, **columns):
    """Rows whose words all differ, unless they are given."""
    verdicts = [True] * right + [False] * wrong
    return [
        {"right": own, "original": f"{n}", "replacement": "x"} | columns for n, own in enumerate(verdicts)
    ]


def things(right, wrong, size, noun="cup", **columns):
    return group(right, wrong, **{"aspect": "object", "location": "mid"} | columns, size=size, original=noun)


def findings_of(tmp_path, *records):
    return report_of(write_run(tmp_path / "run", scored_rows(*records))).findings["model"]


def test_the_opening_names_subsets_and_swaps_and_no_tiny_cell(tmp_path):
    found = findings_of(
        tmp_path,
        *group(100, 100, subset="left-right", **SPATIAL),
        *group(57, 3, **SPATIAL),
        *group(20, 80, kind="color", edit="swap"),
        *group(70, 30, kind="material"),
        *group(0, 2, kind="state"),
    )
    assert [line.partition(":")[0] for line in found] == [
        "Can't tell which of two things has which attribute (swaps)",
        "Can't tell left from right",
        "Often fails to tell materials apart",
        "It is surest at telling other spatial relations apart (95%).",
        "Too few rows to judge",
    ]
    assert "worse than guessing" in found[0] and "50.0% (43.1 to 56.9) on 200 rows" in found[1]
    assert found[4].endswith("attribute/state.")
    for name in ("report.html", "report.md"):
        assert "tell left from right" in (tmp_path / name).read_text("utf-8")


def test_a_common_pair_near_chance_is_named_and_rows_of_one_photo_are_not(tmp_path):
    found = findings_of(
        tmp_path,
        *group(50, 50, original="below", replacement="above", **SPATIAL),
        *group(0, 50, kind="color", image_key="one photo"),
    )
    assert [line.partition(":")[0] for line in found] == ["Can't tell “above” from “below”"]


def test_a_drop_that_is_all_source_and_noun_vanishes(tmp_path):
    rows = scored_rows(
        *things(90, 0, "large", source="hake"),
        *things(10, 0, "small", source="hake"),
        *things(5, 5, "large"),
        *things(45, 45, "small"),
        *things(0, 20, "small", "key"),
    )
    tables = tables_of(write_run(tmp_path / "run", rows))
    (line,) = tables["drops"].lines
    assert (line[1].difference, line[4]) == (pytest.approx(0), 200)
    assert line[6].difference == pytest.approx(0.95 - 55 / 120)
    assert [
        (size, mid.accuracy, edge, *rows) for _, size, _, mid, edge, *rows in tables["size-by-location"].lines
    ] == [
        ("large", 0.95, None, 0, 100, 0),
        ("small", pytest.approx(55 / 120), None, 0, 120, 0),
    ]


def test_a_real_drop_is_named_and_its_interval_holds(tmp_path):
    generator = np.random.default_rng(0)
    nouns, small = generator.integers(0, 80, 300), generator.random(300) < 0.4
    records = [
        things(1, 0, "small" if own else "large", f"{noun}")[0]
        for noun, own in zip(nouns, small, strict=True)
    ]
    tally, held = Tally(scored_rows(*records)), []
    for _ in range(100):
        tally.points = (generator.random(300) < 0.7 + nouns / 400 - 0.2 * small).astype(float)
        drop = held_equal(tally, nouns, *BY_SIZE)
        held.append(drop.low <= 0.2 <= drop.high)
    assert np.mean(held) >= 0.92
    found = findings_of(tmp_path, *things(95, 5, "large"), *things(75, 25, "small"))
    assert found[0].startswith("Does worse on a small object than on a large one: 20.0 points")


def test_painted_out_figures_stand_beside_whole_ones_without_rows_below_the_bound(tmp_path):
    records = [*things(3, 1, "large", scene_match=0.5), *things(2, 0, "large", scene_match=0.1)]
    for record, score in zip(records, [1, -1, -1, -1, 1, 1], strict=True):
        record |= {"hidden_positive_score": score, "hidden_negative_score": 0}
    rows = scored_rows(*records)
    done = report_of(write_run(tmp_path / "run", rows, corpus={"options": {"min_scene_match": 0.3}}))
    assert [(line[1], line[3].accuracy, line[4].accuracy) for line in done.tables["painted-out"].lines] == [
        ("all", 0.75, 0.25),
        ("large", 0.75, 0.25),
        ("below the scene bound", 1, 1),
    ]
    assert any(warning.startswith("2 of 6 object rows were kept below") for warning in done.warnings)


def test_a_score_that_survives_painting_is_put_down_to_the_scene(tmp_path):
    records = [*things(45, 5, "small"), *things(45, 5, "large")]
    for n, record in enumerate(records):
        right = record["right"] and (record["size"] == "small" or n % 2)
        record |= {"hidden_positive_score": 1 if right else -1, "hidden_negative_score": 0}
    assert [line for line in findings_of(tmp_path, *records) if "from the scene" in line] == [
        "Its score on small objects may come from the scene: 90.0% with the object, and 90.0% without."
    ]


def test_screen_page_and_latex_carry_the_caveats(tmp_path, capsys):
    rows, checked = (
        scored_rows(*colours([True, False])),
        {"checker": "siglip2-base", "checker_family": "siglip2"},
    )
    runs = [
        write_run(tmp_path / "a", rows, corpus=checked, skipped=4, name="a", family="siglip"),
        write_run(tmp_path / "b", rows, corpus=checked, name="b", family="served", ask="choice"),
    ]
    assert not main(["report", *map(str, runs), "--out", str(tmp_path / "r.html")])
    averaging = vlfoil.open_run(runs[0]).summary.averaging
    for text in (
        "".join(capsys.readouterr()),
        *((tmp_path / f"r.{end}").read_text("utf-8") for end in ("html", "tex")),
    ):
        for part in (averaging, "lacks object and relation", "a: Skipped 4 rows", "asked in different ways"):
            assert part in text
        assert "a: The corpus" in text and "b: The corpus" not in text


def test_a_choice_has_half_points_and_no_scores(tmp_path):
    points = [0.0, 0.5, 1.0, 1.0]
    rows = scored_rows(
        *(
            {"kind": "color", "mirror_id": f"r{n ^ 1}", "positive_score": own, "negative_score": 1 - own}
            for n, own in enumerate(points)
        )
    )
    tables = tables_of(write_run(tmp_path / "run", rows, ask="choice"), heatmaps=1)
    assert tables["accuracy"].lines[0][2].accuracy == 0.625
    assert [line[0] for line in tables["twins"].lines] == ["text"]
    assert [(*line[3:5], line[-1]) for line in tables["worst-rows"].lines] == [
        (None, None, "r0"),
        (None, None, "r1"),
    ]


def test_a_filtered_corpus_reuses_the_scores_and_people_keep_their_misses(tmp_path):
    rows = table([record for n in range(5) for record in twins(n, n + 9, "red", "blue")], mirrored=True)
    ids, corpus = rows["id"].to_pylist(), store(tmp_path / "corpus", rows)
    scored = rows.append_column("positive_score", [[-1.0] * 3 + [1.0] * 7]).append_column(
        "negative_score", [[0.0] * 10]
    )
    run = write_run(tmp_path / "run", scored.sort_by("id"))
    lines = [
        (0, "Ann", "both", ""),
        (2, "Ann", "positive", ""),
        (4, "Ann", "positive", ""),
        (4, "Bo", "unclear", ""),
    ]
    lines += [(6, "Bo", "positive", "model"), (8, "model:reader", "positive", "")]
    answers = write_answers(
        tmp_path / "a.csv", *((ids[n], *rest) for n, *rest in lines), header="id,reviewer,answer,missed_by"
    )
    filtered = filter_corpus(corpus, answers=answers, out=tmp_path / "filtered")
    done = report_of(run, corpus=tmp_path / "filtered", answers=answers)

    overall = read_csv(tmp_path / "report.csv")[0]
    assert (overall["Rows"], float(overall["model"])) == ("6", pytest.approx(5 / 6))
    assert overall["corpus_fingerprint"] == overall["rows_fingerprint"] == filtered.fingerprint
    _, read, people, model = done.tables["people"].lines[0]
    assert (read, people.accuracy, model.accuracy) == (3, 0.5, pytest.approx(1 / 3))
    assert done.tables["model-reviewers"].lines[0][1] == 1
    assert "This corpus favours model" in (tmp_path / "report.tex").read_text("utf-8")
    with pytest.raises(OptionError, match="none of --corpus's rows"):
        report_of(run, corpus=store(tmp_path / "other", table(twins(1, 2, "cat", "dog"))))


def test_a_run_stored_by_the_first_release_is_reported(tmp_path):
    run = shutil.copytree(Path(__file__).with_name("run_format_1"), tmp_path / "run")
    summary = vlfoil.open_run(run).summary
    lines = {line[0]: line[2].accuracy for line in tables_of(run)["accuracy"].lines}
    assert {cell: lines[cell] for cell in summary.cells} == {
        cell: found.accuracy for cell, found in summary.cells.items()
    }
