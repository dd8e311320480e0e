import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

from vlfoil.schemas.errors import OptionError
from vlfoil.schemas.taxonomy import CELLS
from vlfoil.scoring.metrics import cell_members
from vlfoil.scoring.selection import corpus_folder, sample_rows, select_split, shard_rows, without

from .score_helpers import colour_rows, image_name

ROWS = colour_rows()


def ids(rows, column="id"):
    return set(rows[column].to_pylist())


@given(st.integers(2, 100), st.integers(0, 5))
def test_a_sample_is_whole_twins_and_grows_with_its_limit(limit, seed):
    sample = sample_rows(ROWS, limit, seed)
    assert len(sample) == min(limit // 2 * 2, len(ROWS))
    assert ids(sample) == ids(sample, "mirror_id")
    assert ids(sample) <= ids(sample_rows(ROWS, limit + 6, seed))
    assert ids(sample) == ids(sample_rows(ROWS[::-1], limit, seed))


def test_twenty_rows_reach_all_thirteen_cells():
    assert {cell: len(rows) for cell, rows in cell_members(sample_rows(ROWS, 20)).items()} == dict.fromkeys(
        CELLS, 2
    )
    assert ids(sample_rows(ROWS, 20, seed=1)) != ids(sample_rows(ROWS, 20))


def test_leaving_out_an_image_takes_its_twins():
    left = without(ROWS, "image", [image_name(3)])
    assert len(left) == len(ROWS) - 2 * ROWS["image"].to_pylist().count(image_name(3))
    assert ids(left) == ids(left, "mirror_id")


def test_shards_share_out_the_images():
    shards = [shard_rows(ROWS, index, 3) for index in range(3)]
    assert sorted(image for shard in shards for image in ids(shard, "image")) == sorted(ids(ROWS, "image"))
    assert sum(map(len, shards)) == len(ROWS)


def test_the_test_split_is_the_default():
    rows = pa.table({"split": ["train", "test", "train"]})
    assert [len(select_split(rows, split)) for split in (None, "train", "all")] == [1, 2, 3]
    with pytest.raises(OptionError, match="--train-share"):
        select_split(ROWS, "train")
    with pytest.raises(OptionError, match="not 'validation'"):
        select_split(rows, "validation")


def test_a_hub_address_names_a_dataset_and_a_revision(monkeypatch, tmp_path):
    asked = []
    monkeypatch.setattr(
        "huggingface_hub.snapshot_download", lambda *a, **k: asked.append((*a, k)) or tmp_path
    )
    assert corpus_folder("hf://lab/foils@refs/pr/1") == corpus_folder("hf://datasets/lab/foils") == tmp_path
    assert asked == [
        ("lab/foils", {"repo_type": "dataset", "revision": "refs/pr/1"}),
        ("lab/foils", {"repo_type": "dataset", "revision": None}),
    ]
    with pytest.raises(OptionError, match="hf://owner/name"):
        corpus_folder("hf://foils")
