"""Splits and samples rest on these values, so a release must not change them unnoticed."""

import numpy as np

from vlfoil.transforms.hashing import hash_texts, mix
from vlfoil.transforms.scenes.photos import in_train


def test_texts_have_pinned_hashes():
    assert hash_texts(["coco/831", "café"]).tolist() == [16246502939550068078, 2843156860494566873]
    assert hash_texts(["coco/831"], 1).tolist() == [3456696525345033106]


def test_mixing_is_splitmix64():
    # The generator's published first output for the seed 0.
    assert mix(np.array([1]), 0).tolist() == [0xE220A8397B1DCDAF]


def test_an_integer_mixes_alike_in_any_type_and_the_input_is_kept():
    first = np.array([3, 4], np.uint64)
    assert mix(first, -1).tolist() == mix(first.astype(np.int8), np.int32([-1, -1])).tolist()
    assert first.tolist() == [3, 4]


def test_a_larger_train_share_only_adds_photos():
    photos = hash_texts(f"vg/{number}" for number in range(10_000))
    none, some, more, every = (in_train(photos, share) for share in (0, 0.2, 0.5, 1))
    assert every.all() and not none.any() and more[some].all()
    assert abs(some.mean() - 0.2) < 0.02
