import pytest

from vlfoil.scoring.metrics import Tally

from .score_helpers import scored_rows


def verdicts(pattern, **columns):
    return [{"right": mark == "1", **columns} for mark in pattern]


def figures(estimates):
    return {name: (pytest.approx(found.accuracy), found.rows) for name, found in estimates.items()}


def test_aspects_are_means_of_cells_and_overall_of_aspects():
    rows = scored_rows(
        *verdicts("1110", aspect="object", size="large", location="center"),
        *verdicts("00", aspect="object", size="small", location="center"),
        *verdicts("1", kind="color"),
        *verdicts("0001", kind="size"),
    )
    metrics = Tally(rows).metrics()
    assert figures(metrics.cells) == {
        "object/size/small": (0, 2),
        "object/size/large": (3 / 4, 4),
        "object/location/center": (1 / 2, 6),
        "attribute/color": (1, 1),
        "attribute/size": (1 / 4, 4),
    }
    assert figures(metrics.aspects) == {"object": (5 / 12, 6), "attribute": (5 / 8, 5)}
    assert metrics.overall.accuracy == pytest.approx(25 / 48)
    assert metrics.rows == metrics.overall.rows == 11
    assert metrics.paper is None


def test_a_tie_is_wrong():
    metrics = Tally(
        scored_rows({"kind": "color", "positive_score": 0.0}, *verdicts("1", kind="color"))
    ).metrics()
    assert (metrics.ties, metrics.overall.accuracy) == (1, 0.5)


def test_swaps_stay_out_of_the_cells():
    rows = scored_rows(
        *verdicts("11", kind="color"),
        *verdicts("0001", kind="color", edit="swap"),
        *verdicts("0", aspect="relation", kind="spatial", edit="swap"),
    )
    metrics = Tally(rows).metrics()
    assert figures(metrics.cells) == {"attribute/color": (1, 2)}
    assert figures(metrics.swaps) == {"attribute": (1 / 4, 4), "relation": (0, 1)}
    assert (metrics.overall.accuracy, metrics.overall.rows, metrics.rows) == (1, 2, 7)


def test_a_run_of_swaps_alone_has_a_headline():
    metrics = Tally(scored_rows(*verdicts("1000", kind="color", edit="swap"))).metrics()
    assert (metrics.cells, metrics.overall.accuracy) == ({}, 0.25)


def test_an_aspect_without_cells_is_the_mean_of_its_subsets():
    rows = scored_rows(
        *verdicts("1111", subset="add_att", edit="add"),
        *verdicts("10", subset="swap_att", edit="swap"),
        *verdicts("0", aspect="relation", subset="replace_rel"),
    )
    metrics = Tally(rows).metrics(imported=True)
    assert figures(metrics.subsets) == {"add_att": (1, 4), "replace_rel": (0, 1), "swap_att": (0.5, 2)}
    assert figures(metrics.aspects) == {"attribute": (0.75, 6), "relation": (0, 1)}
    assert (metrics.overall.accuracy, metrics.paper) == (0.375, None)


def test_body_part_rows_count_in_their_cell_and_as_a_subset():
    action = {"aspect": "relation", "kind": "action"}
    metrics = Tally(
        scored_rows(*verdicts("111", **action), *verdicts("0", subset="parts", **action))
    ).metrics()
    assert figures(metrics.aspects) == {"relation": (0.75, 4)}
    assert figures(metrics.subsets) == {"parts": (0, 1)}


def test_the_paper_averages_files_then_sources_then_cells():
    small = {"aspect": "object", "size": "small"}
    rows = scored_rows(
        *verdicts("1111", source="vg", subset="vg_obj", **small),
        *verdicts("0", source="vg", subset="vg_subj", **small),
        *verdicts("1000", source="hake", subset="hake", **small),
        *verdicts("1", aspect="object", location="mid", subset="vg_mid"),
    )
    metrics = Tally(rows).metrics(imported=True)
    assert metrics.cells["object/size/small"].accuracy == pytest.approx(5 / 9)
    assert metrics.paper.cells["object/size/small"].accuracy == 3 / 8
    assert metrics.paper.overall.accuracy == 11 / 16


def test_winoground_scores():
    # Scores of (caption A, caption B) on photo A, then on photo B.
    both, text_only, image_only, neither = (2, 0, 0, 2), (9, 8, 0, 1), (9, 0, 8, 1), (0, 1, 1, 0)
    records = []
    for pair, (aa, ab, ba, bb) in enumerate([both, text_only, text_only, image_only, neither]):
        a, b = f"a{pair}", f"b{pair}"
        records.append({"id": a, "mirror_id": b, "positive_score": aa, "negative_score": ab, "kind": "color"})
        records.append({"id": b, "mirror_id": a, "positive_score": bb, "negative_score": ba, "kind": "color"})
    metrics = Tally(scored_rows(*records, {"kind": "color", "mirror_id": "unscored"})).metrics()
    assert figures(metrics.twins) == {"text": (3 / 5, 10), "image": (2 / 5, 10), "group": (1 / 5, 10)}
    assert metrics.swap_twins == {}


def test_both_true_captions_must_beat_the_false_one():
    scores = [(True, 1.0), (True, 0.0), (False, 1.0), (True, -1.0), (True, None)]
    rows = scored_rows(
        *({"kind": "color", "right": right, "paraphrase_score": other} for right, other in scores)
    )
    assert figures(Tally(rows).paraphrases()) == {"attribute": (1 / 4, 4), "overall": (1 / 4, 4)}


def test_the_paired_test_is_mcnemars_on_independent_rows():
    first = Tally(scored_rows(*verdicts("1" * 8 + "0" + "1" * 11, kind="color")))
    second = Tally(scored_rows(*verdicts("0" * 8 + "1" + "1" * 11, kind="color")))
    found = first.compare(second)["overall"]
    assert found.difference == pytest.approx(7 / 20)
    assert found.p_value == pytest.approx(0.019631, abs=1e-6)  # z = (8 - 1) / sqrt(8 + 1)
    assert first.compare(first)["attribute/color"].p_value == 1


def test_a_paired_test_needs_the_same_rows():
    with pytest.raises(ValueError, match="same rows"):
        Tally(scored_rows({"id": "a"})).compare(Tally(scored_rows({"id": "b"})))


def test_a_drop_is_the_two_proportion_test_on_independent_rows():
    large, small = "1" * 40 + "0" * 10, "1" * 30 + "0" * 20
    tally = Tally(
        scored_rows(
            *verdicts(large, aspect="object", size="large"), *verdicts(small, aspect="object", size="small")
        )
    )
    drop = tally.drop("object/size/large", "object/size/small")
    assert drop.difference == pytest.approx(0.2)
    assert drop.p_value == pytest.approx(0.029096, abs=1e-6)  # z = 0.2 / sqrt(0.7 * 0.3 * 2 / 50)
    assert tally.drop("object/location/center", "object/location/margin") is None


def test_a_difference_of_nothing_is_not_certain():
    sizes = [*verdicts("11", aspect="object", size="large"), *verdicts("11", aspect="object", size="small")]
    tally = Tally(scored_rows(*sizes))
    for found in (tally.drop("object/size/large", "object/size/small"), tally.compare(tally)["overall"]):
        assert (found.difference, found.p_value) == (0, 1)
        assert found.high == -found.low > 0.4
