import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import binomtest

from vlfoil.scoring.intervals import Clusters, pooled

from .score_helpers import scored_rows


def clusters_of(photos, twinned=False):
    twin = (lambda n: f"r{n ^ 1}") if twinned else (lambda n: None)
    return Clusters(scored_rows(*({"image_key": str(p), "mirror_id": twin(n)} for n, p in enumerate(photos))))


def estimate(clusters, outcomes):
    return clusters.estimate(np.array(outcomes, bool), pooled(np.arange(len(outcomes))))


@pytest.mark.parametrize(("right", "rows"), [(0, 1), (1, 1), (0, 20), (7, 20), (20, 20)])
def test_independent_rows_get_wilsons_interval(right, rows):
    found = estimate(clusters_of(range(rows)), np.arange(rows) < right)
    assert (found.low, found.high) == pytest.approx(binomtest(right, rows).proportion_ci(method="wilson"))


@pytest.mark.parametrize("right", [0, 7, 20])
def test_rows_that_only_repeat_their_photo_or_twin_add_no_certainty(right):
    outcomes = np.arange(20) < right
    alone = estimate(clusters_of(range(20)), outcomes)
    by_photo = estimate(clusters_of(np.repeat(range(20), 5)), np.repeat(outcomes, 5))
    by_twin = estimate(clusters_of(range(40), twinned=True), np.repeat(outcomes, 2))
    for found in (by_photo, by_twin):
        assert (found.low, found.high) == pytest.approx((alone.low, alone.high))


def test_a_text_only_model_is_pinned_to_one_half():
    found = estimate(clusters_of(range(400), twinned=True), [True, False] * 200)
    assert 0.48 < found.low < found.accuracy == 0.5 < found.high < 0.52


@given(st.lists(st.tuples(st.integers(0, 4), st.booleans()), min_size=1, max_size=30), st.booleans())
def test_an_interval_has_a_width_and_holds_its_estimate(rows, twinned):
    photos, outcomes = zip(*rows, strict=True)
    found = estimate(clusters_of(photos, twinned), outcomes)
    assert 0 <= found.low <= found.accuracy <= found.high <= 1
    assert found.low < found.high


@pytest.mark.parametrize("twin_sign", [1, -1])
def test_intervals_cover_the_truth_when_photos_and_twins_move_rows_together(twin_sign):
    random = np.random.default_rng(0)
    photos = random.integers(0, 100, 800)
    clusters, covered = clusters_of(photos, twinned=True), []
    for _ in range(1000):
        shared = random.normal(size=100)[photos] + np.outer(random.normal(size=400), [1, twin_sign]).ravel()
        found = estimate(clusters, (shared + random.normal(size=800)) / np.sqrt(3) < 0.8416)  # 80% right
        covered.append(found.low <= 0.8 <= found.high)
    assert 0.93 <= np.mean(covered) <= 0.975
