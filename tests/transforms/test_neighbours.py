import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from vlfoil.transforms.neighbours import Search, cosines


def unit_vectors(count, seed=0):
    vectors = np.random.default_rng(seed).normal(size=(count, 8)).astype(np.float32)
    return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)


def assert_brute_force_agrees(vectors, least):
    first, second = np.hstack([np.empty((2, 0), int), *Search().near_pairs(vectors, least)])
    found = np.zeros((len(vectors), len(vectors)), bool)
    found[first, second] = True
    assert found.sum() == len(first)
    exact = vectors.astype(np.float64) @ vectors.T
    assert (np.abs(exact[found != (exact >= least)] - least) < 1e-6).all()


@given(st.integers(0, 80), st.floats(-1, 1), st.integers(0, 99))
def test_near_pairs_of_few_vectors(count, least, seed):
    assert_brute_force_agrees(unit_vectors(count, seed), least)


@pytest.mark.parametrize("least", [0.2, 0.9])
def test_near_pairs_of_more_vectors_than_one_gpu_search_returns(least):
    assert_brute_force_agrees(unit_vectors(2100), least)


@pytest.mark.parametrize(("queries", "known"), [(0, 5), (5, 1), (40, 3), (200, 2100)])
def test_nearest(queries, known):
    queries, vectors = unit_vectors(queries, 1), unit_vectors(known)
    rows, found = Search().nearest(queries, vectors)
    assert rows.tolist() == (queries @ vectors.T).argmax(1).tolist()
    assert found == pytest.approx((queries @ vectors.T).max(1), abs=1e-6)


def test_cosines_of_many_pairs():
    vectors = unit_vectors(50)
    first, second = np.divmod(np.arange(2500), 50)
    assert cosines(vectors, first, second) == pytest.approx((vectors @ vectors.T).ravel(), abs=1e-6)
