import json
import shutil
import subprocess
import sys
import zlib

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pytest
from PIL import Image

import vlfoil
from vlfoil.models import dual
from vlfoil.schemas.errors import OptionError, VlfoilError
from vlfoil.schemas.taxonomy import CELLS

from .score_helpers import Answers, ColourEncoders, colour_rows, image_name, write_colours

ROWS = colour_rows()
ROWS_OF_AN_IMAGE = 8


@pytest.fixture
def folder(tmp_path):
    return write_colours(tmp_path)


def score(folder, model=None, **options):
    options = {"images": folder / "images", "out": folder / "run"} | options
    return vlfoil.score(folder / "corpus", model or ColourEncoders(), **options)


def test_the_run_has_the_contracts_files(folder):
    score(folder)
    summary = json.loads((folder / "run/summary.json").read_text())
    assert list(summary["cells"]) == list(CELLS)
    assert summary["overall"].keys() == {"accuracy", "low", "high", "rows"}
    assert (summary["overall"]["accuracy"], summary["rows"], summary["skipped"], summary["ties"]) == (
        1,
        96,
        0,
        0,
    )
    assert summary["fingerprint"] == vlfoil.open_corpus(folder / "corpus").manifest.fingerprint
    scores = pd.read_parquet(folder / "run/scores")
    assert list(scores) == ["id", "positive_score", "negative_score"]
    assert sorted(scores["id"]) == sorted(ROWS["id"].to_pylist())


def test_each_picture_and_caption_is_encoded_once(tmp_path):
    rows = colour_rows(images=40)
    model = ColourEncoders()
    score(write_colours(tmp_path, rows, images=40), model)
    # But for the one picture that shows whether the plug-in is repeatable.
    assert sorted(model.images[:-1]) == sorted(set(rows["image"].to_pylist()))
    last = rows.filter(pc.field("image") == model.images[-1]).to_pydict()
    again = len({*last["positive"], *last["negative"]})
    assert sorted(model.captions[:-again]) == sorted(set(rows["positive"].to_pylist()))


def test_captions_that_outgrow_memory_score_the_same(folder, monkeypatch):
    in_memory = score(folder)
    monkeypatch.setattr(dual, "_IN_MEMORY", 100)
    assert score(folder, out=folder / "spilled") == in_memory


def test_a_model_that_ignores_the_picture_gets_one_half(folder):
    summary = score(folder, Answers(lambda image, caption: zlib.crc32(caption.encode())))
    assert {cell.accuracy for cell in summary.cells.values()} == {0.5}


def test_a_constant_model_gets_nothing_and_is_told_why(folder, caplog):
    summary = score(folder, Answers(lambda image, caption: 1.0))
    assert (summary.overall.accuracy, summary.ties) == (0, 96)
    assert "A tie counts as wrong" in caplog.text


def test_a_nan_names_its_row(folder):
    row = ROWS.to_pylist()[0]
    spoilt = (row["image"], row["negative"])
    with pytest.raises(
        VlfoilError, match=f"image {row['image']}, caption '{row['negative']}'.*NaN"
    ) as caught:
        score(folder, Answers(lambda *pair: float("nan") if pair == spoilt else 1.0))
    named = next(other for other in ROWS.to_pylist() if other["id"] in str(caught.value))
    assert named["image"] == row["image"]
    assert row["negative"] in (named["positive"], named["negative"])


def test_missing_pictures_stop_the_run_before_the_model_loads(folder):
    (folder / "images" / image_name(3)).unlink()
    (folder / "images" / image_name(7)).write_bytes(b"")
    (folder / "model.py").write_text("raise SystemExit('loaded')")
    with pytest.raises(
        VlfoilError, match=r"(?s)2 images are.*7\.png: .*unreadable.*3\.png: no such.*--skip-missing"
    ):
        score(folder, f"{folder}/model.py:Model")
    assert not (folder / "run").exists()


def test_skipping_takes_twins_and_counts_them(folder):
    (folder / "images" / image_name(3)).unlink()
    summary = score(folder, skip_missing=True)
    assert (summary.rows, summary.skipped, summary.skipped_images) == (80, 2 * ROWS_OF_AN_IMAGE, 1)
    rows = vlfoil.open_run(folder / "run").rows
    assert set(rows["id"].to_pylist()) == set(rows["mirror_id"].to_pylist())
    assert score(folder, skip_missing=True, limit=30, out=folder / "sample").rows == 30


def test_a_picture_that_breaks_while_decoding_is_named_then_skipped_on_request(folder):
    path = folder / "images" / image_name(7)
    Image.effect_noise((96, 96), 80).save(path)
    path.write_bytes(path.read_bytes()[:500])
    with pytest.raises(VlfoilError, match=r"7\.png: the picture is unreadable"):
        score(folder)
    summary = score(folder, skip_missing=True)
    assert (summary.rows, summary.skipped) == (80, 16)
    assert len(pd.read_parquet(folder / "run/scores")) == 80


def test_skipping_everything_is_an_error(folder):
    with pytest.raises(VlfoilError, match="no row is left"):
        score(folder, images=folder / "corpus", skip_missing=True)


def test_pictures_may_lie_elsewhere(folder):
    shutil.move(folder / "images/vg/VG_100K", folder / "my copy")
    assert score(folder, images=[f"vg/VG_100K={folder}/my copy"]).overall.accuracy == 1


def test_an_export_with_its_pictures_scores_the_same(folder):
    original = score(folder)
    vlfoil.export(folder / "corpus", format="hf", images=folder / "images", out=folder / "hf")
    shutil.rmtree(folder / "images")
    exported = vlfoil.score(folder / "hf", ColourEncoders(), out=folder / "second")
    assert exported.shards == original.shards
    next((folder / "hf/images").iterdir()).write_bytes(b"cut")
    with pytest.raises(VlfoilError, match="pictures is damaged"):
        vlfoil.score(folder / "hf", ColourEncoders(), out=folder / "third")


def test_excluded_photos_go_with_their_twins(folder):
    (folder / "seen.txt").write_text("COCO_train2014_000000000504.jpg\ncoco/9\n")
    said = []
    summary = score(folder, exclude_images=folder / "seen.txt", on_message=said.append)
    assert (summary.rows, summary.excluded, summary.skipped) == (80, 16, 0)
    assert "coco/504" not in vlfoil.open_run(folder / "run").rows["image_key"].to_pylist()
    assert said[0].startswith("1 of 2 entries")


def test_only_the_test_split_is_scored_unless_asked(tmp_path):
    splits = pa.array(["train"] * 20 + ["test"] * 76)
    folder = write_colours(tmp_path, ROWS.set_column(ROWS.column_names.index("split"), "split", splits))
    assert score(folder).rows == 76
    assert score(folder, split="train", out=folder / "train").rows == 20


def test_paraphrases_are_scored_on_request(folder):
    summary = score(folder, paraphrases=True)
    assert (summary.paraphrases["overall"].accuracy, summary.paraphrases["overall"].rows) == (1, 48)
    rows = vlfoil.open_run(folder / "run").rows
    assert rows["paraphrase_score"].is_null().equals(rows["paraphrase"].is_null())


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"limit": 0}, "at least 1"),
        ({"limit": 1}, "twin"),
        ({"shard": "3/2"}, "I/N"),
        ({"shard": "0/0"}, "I/N"),
        ({"precision": "half"}, "float16"),
        ({"precison": "auto"}, "Did you mean precision"),
        ({"images": None}, "--images"),
    ],
)
def test_bad_options_are_refused(folder, options, message):
    with pytest.raises(OptionError, match=message):
        score(folder, **options)


def test_scoring_loads_none_of_the_builds_libraries():
    code = "import sys, vlfoil; vlfoil.score; print({'apache_beam', 'spacy', 'faiss'} & sys.modules.keys())"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"
