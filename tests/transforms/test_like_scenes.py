"""Which twin a slot gets: by binding, by its photo's labels, and by the picture encoder's vectors."""

import numpy as np
import pytest

from vlfoil.pipeline.encoders import LocalEncoders
from vlfoil.transforms.encoders import Inspection

from .inputs import Annotations, assert_whole_twins

pytestmark = pytest.mark.usefixtures("embedded")


def twins(corpus, **values):
    by_id = {row["id"]: row for row in corpus.rows}
    return {(row["image"], by_id[row["mirror_id"]]["image"]) for row in corpus.where(**values)}


def test_attributes_and_relations_take_the_most_alike_scene(tmp_path):
    data, expected = Annotations(), set()
    for scene in (
        ["piano", "violin", "drum"],
        ["tractor", "goat", "barrel"],
        ["kettle", "toaster", "blender"],
    ):
        expected |= {
            tuple(data.vg(fact, *scene) for fact in two)
            for two in (("red|suitcase", "blue|suitcase"), ("cat|on|bench", "cat|under|bench"))
        }
    corpus = data.build(tmp_path)
    assert twins(corpus, original="red") | twins(corpus, original="on") == expected


def test_a_twin_that_binds_comes_before_a_more_alike_one(tmp_path):
    data = Annotations()
    red = data.vg("red|car", "blue|umbrella", "piano", "drum")
    data.vg("blue|car", "umbrella", "piano", "drum")
    binding = data.vg("blue|car", "red|suitcase")
    corpus = data.build(tmp_path)
    assert twins(corpus, positive="red car", subset="binding") == {(red, binding)}
    assert len(corpus.where(subset="binding")) == 2


def looking(monkeypatch, noise=0.0):
    """Photo n looks like every tenth other one, and photo 1 is missing."""

    def inspect(_, pictures, labels):
        numbers = [
            int(image.rpartition("/")[2].removesuffix(".jpg")) for image in pictures["image"].to_pylist()
        ]
        vectors = np.array(
            [_random(n % 10) + 0.6 * _random(n + 10) + noise * _random(n + 10**6) for n in numbers],
            np.float32,
        )
        return Inspection(
            found=np.array(["missing" if n == 1 else "readable" for n in numbers], object),
            sizes=np.column_stack([pictures["width"], pictures["height"]]),
            orientations=np.ones(len(numbers), np.int8),
            vectors=vectors / np.linalg.norm(vectors, axis=1, keepdims=True),
            pixels_contradict=np.zeros(len(labels), bool),
            checker_contradicts=np.zeros(len(labels), bool),
        )

    monkeypatch.setattr(LocalEncoders, "inspect", inspect)
    monkeypatch.setattr(LocalEncoders, "picture_provenance", lambda _: {})


def _random(seed):
    return np.random.default_rng(seed).normal(size=96)


def test_pictures_match_scenes_of_which_labels_say_nothing_and_noise_moves_few_rows(tmp_path, monkeypatch):
    data = Annotations()
    for number in range(900):  # more than one block of the search
        data.vg(("piano", "zebra", "tractor", "pizza", "kite", "drum", "violin")[number % 7])
    looking(monkeypatch)
    corpus = data.build(tmp_path / "first", images=tmp_path)
    assert_whole_twins(corpus.rows)
    assert len(corpus.rows) > 800
    assert all(first[-5] == second[-5] for first, second in twins(corpus))
    assert not corpus.where("vg/VG_100K/1.jpg")
    assert (corpus.manifest.pictures, corpus.manifest.drops["no_picture"]) == (
        {"readable": 899, "missing": 1},
        1,
    )

    looking(monkeypatch, noise=1e-4)
    assert len(data.build(tmp_path / "second", images=tmp_path).ids & corpus.ids) >= 0.95 * len(corpus.ids)
