import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from vlfoil.scoring.metrics import Tally

from .score_helpers import PLACES, scored_rows


def verdicts(pattern, **columns):
    return [{"right": mark == "1", **columns} for mark in pattern]


def figures(estimates):
    return {name: (pytest.approx(found.accuracy), found.rows) for name, found in estimates.items()}


def test_aspects_are_means_of_cells_and_overall_of_aspects():
    rows = scored_rows(
        *verdicts("1110" * 50, aspect="object", size="large", location="center"),
        *verdicts("00" * 50, aspect="object", size="small", location="center"),
        *verdicts("1" * 50, kind="color"),
        *verdicts("0001" * 50, kind="size"),
    )
    metrics = Tally(rows).metrics()
    assert figures(metrics.cells) == {
        "object/size/small": (0, 100),
        "object/size/large": (3 / 4, 200),
        "object/location/center": (1 / 2, 300),
        "attribute/color": (1, 50),
        "attribute/size": (1 / 4, 200),
    }
    assert figures(metrics.aspects) == {"object": (5 / 12, 300), "attribute": (5 / 8, 250)}
    assert metrics.overall.accuracy == pytest.approx(25 / 48)
    assert metrics.rows == metrics.overall.rows == 550
    assert (metrics.paper, metrics.missing_aspects) == (None, ["relation"])
    assert metrics.averaging == "the mean of the aspects, each the mean of its cells"


def test_thirteen_cells_of_thirty_rows_have_equal_weights():
    objects = [place for place in PLACES if place["aspect"] == "object"]
    rows = [row for place in PLACES for row in verdicts("1" * (10 if place in objects else 30), **place)]
    weights = Tally(scored_rows(*rows, *verdicts("1" * 900, kind="color"))).metrics().weights
    assert list(weights.values()) == pytest.approx([1 / 18] * 6 + [1 / 15] * 5 + [1 / 6] * 2)


def test_a_tiny_cell_gives_its_weight_to_the_rest_of_its_aspect():
    rows = scored_rows(
        *verdicts("11110" * 60, kind="color"),
        *verdicts("11110" * 60, aspect="relation", kind="action"),
        *verdicts("00", aspect="relation", kind="spatial"),
    )
    metrics = Tally(rows).metrics()
    assert list(metrics.weights.values()) == pytest.approx([1 / 2, 2 / 180, 88 / 180])
    assert metrics.overall.accuracy == pytest.approx(0.8 * 178 / 180)
    assert "less weight on those that have few rows" in metrics.averaging


@settings(max_examples=40, deadline=None, derandomize=True)
@given(
    st.lists(st.tuples(st.sampled_from(PLACES), st.integers(1, 90), st.booleans()), min_size=1, max_size=9)
)
def test_no_two_rows_of_500_move_overall_by_over_two_points(groups):
    records = [place | {"edit": "swap" if swap else "replace"} for place, n, swap in groups for _ in range(n)]
    tally = Tally(scored_rows(*records, *records[:1] * (500 - len(records))))
    weights = np.zeros(len(tally.rows))
    for members, weight in tally.averages["overall"]:
        weights[members] += weight / len(members)
    assert weights.sum() == pytest.approx(1)
    assert weights.max() <= 0.01 + 1e-12


@pytest.mark.parametrize(
    ("scores", "ties"),
    [
        ([(0.25, 0.25 + 3e-8), (1e-4, 1e-4 - 3e-8), (-0.2, -0.1)], [True, True, False]),
        ([(1e-12, 2e-12), (0.9, 0.90001), (0.9, 0.9000001)], [False, False, True]),
        ([(1e-9, -1e-9), (2e-9, 2.001e-9), (0.0, 0.0)], [False, False, True]),
    ],
)
def test_only_gaps_of_rounding_are_ties(scores, ties):
    rows = scored_rows(*({"positive_score": first, "negative_score": second} for first, second in scores))
    assert Tally(rows).tied.tolist() == ties


@pytest.mark.parametrize(("ask", "accuracy", "chance"), [(None, 0.25, 0.25), ("yes-no", 0.5, 0.5)])
def test_a_model_that_says_yes_or_no_at_random_is_at_chance(ask, accuracy, chance):
    rows = scored_rows(*({"positive_score": n // 2, "negative_score": n % 2} for n in range(4)))
    metrics = Tally(rows, ask).metrics()
    assert (metrics.overall.accuracy, metrics.chance, metrics.ties) == (accuracy, chance, 2)


def test_painted_rows_below_the_scene_bound_are_apart():
    def objects(pattern, hidden, size, scene_match):
        scores = {"hidden_positive_score": hidden, "hidden_negative_score": 0.0}
        return verdicts(pattern, aspect="object", size=size, scene_match=scene_match, **scores)

    rows = scored_rows(
        *objects("1110", -1.0, "large", 0.7),
        *objects("10", 1.0, "small", None),
        *objects("1", 1.0, "large", 0.69),
        *objects("0", None, "medium", 0.9),
    )
    hidden = Tally(rows, scene_bound=0.7).hidden()
    assert {name: (found.whole.accuracy, found.hidden.accuracy) for name, found in hidden.items()} == {
        "object": pytest.approx((4 / 6, 2 / 6)),
        "small": (0.5, 1),
        "large": (0.75, 0),
        "below_bound": (1, 1),
    }
    assert hidden["large"].drop.difference == 0.75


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
        *verdicts("1111" * 100, subset="add_att", edit="add"),
        *verdicts("10" * 100, subset="swap_att", edit="swap"),
        *verdicts("0" * 100, aspect="relation", subset="replace_rel"),
    )
    metrics = Tally(rows).metrics(imported=True)
    assert figures(metrics.subsets) == {"add_att": (1, 400), "replace_rel": (0, 100), "swap_att": (0.5, 200)}
    assert figures(metrics.aspects) == {"attribute": (0.75, 600), "relation": (0, 100)}
    assert (metrics.overall.accuracy, metrics.paper) == (0.375, None)


@pytest.mark.parametrize(
    ("subset", "cell"),
    [("parts", "relation/action"), ("left-right", "relation/spatial"), ("binding", "attribute/color")],
)
def test_a_subsets_rows_count_in_their_cell_and_its_swaps_in_none(subset, cell):
    place = dict(zip(("aspect", "kind"), cell.split("/"), strict=True))
    swap = verdicts("0", aspect="object", edit="swap", subset=subset)
    metrics = Tally(
        scored_rows(*verdicts("111", **place), *verdicts("0", subset=subset, **place), *swap)
    ).metrics()
    assert figures(metrics.cells) == {cell: (0.75, 4)}
    assert figures(metrics.aspects) == {place["aspect"]: (0.75, 4)}
    assert figures(metrics.subsets) == {subset: (0, 2)}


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


def test_twin_scores():
    # Scores of (caption A, caption B) on photo A, then on photo B.
    both, text_only, image_only, neither = (2, 0, 0, 2), (9, 8, 0, 1), (9, 0, 8, 1), (0, 1, 1, 0)
    records = []
    for pair, (aa, ab, ba, bb) in enumerate([both, text_only, text_only, image_only, neither]):
        a, b = f"a{pair}", f"b{pair}"
        records.append({"id": a, "mirror_id": b, "positive_score": aa, "negative_score": ab, "kind": "color"})
        records.append({"id": b, "mirror_id": a, "positive_score": bb, "negative_score": ba, "kind": "color"})
    metrics = Tally(scored_rows(*records, {"kind": "color", "mirror_id": "unscored"})).metrics()
    assert figures(metrics.twins) == {
        "text": (3 / 5, 10),
        "image": (2 / 5, 10),
        "group": (1 / 5, 10),
        "pairing": (4 / 5, 10),
    }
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
