"""Exports of flipped, turned and faulty pictures, and the harnesses' folders."""

import ast
import base64
import io
import json
import runpy

import numpy as np
import pandas as pd
import pyarrow.parquet as pq
import pytest
from PIL import ExifTags, Image

import vlfoil
from vlfoil.schemas.errors import OptionError
from vlfoil.storage.pictures import Pictures

from ..scoring.analysis_helpers import row, store, table, twins
from ..storage.test_corpus import contents

SIZE = {"image_width": 64, "image_height": 48}
SPATIAL = {"aspect": "relation", "kind": "spatial", **SIZE}
FLIPPED = "flipped/vg/VG_100K/0.png"
ROWS = table(
    [
        row(0, "cup left of a pen", "cup right of a pen", **SPATIAL),
        row(0, "cup right of a pen", "cup left of a pen", **SPATIAL) | {"image": FLIPPED},
        *twins(1, 2, 'red "cup"\tmug', "blue café", **SIZE),
        *twins(3, 4, "big dog", "small dog", **SIZE),
    ],
    mirrored=True,
)
IMAGE_OF = dict(zip(ROWS["id"].to_pylist(), ROWS["image"].to_pylist(), strict=True))


def noise(seed, width=64, height=48, channels=3):
    return Image.fromarray(np.random.default_rng(seed).integers(0, 256, (height, width, channels), np.uint8))


@pytest.fixture
def folder(tmp_path):
    """Picture 1 is a JPEG, 2 lies on its side, and 3 is partly transparent."""
    store(tmp_path / "corpus", ROWS)
    (pictures := tmp_path / "images/vg/VG_100K").mkdir(parents=True)
    turned = Image.Exif()
    turned[ExifTags.Base.Orientation] = 6
    noise(0).save(pictures / "0.png")
    noise(1).save(pictures / "1.png", "jpeg")
    noise(2, 48, 64).save(pictures / "2.png", "jpeg", exif=turned)
    noise(3, channels=4).save(pictures / "3.png")
    noise(4).save(pictures / "4.png")
    return tmp_path


def export(folder, format, **options):
    options = {"images": folder / "images", "split": "test", **options}
    return vlfoil.export(folder / "corpus", format=format, out=folder / "out", **options)


def assert_as_scored(folder, image, file):
    with Image.open(file) as found:
        assert found.convert("RGB").tobytes() == Pictures(folder / "images").load(image).tobytes()


def stored_rows(folder):
    return [json.loads(line) for line in (folder / "out/rows.jsonl").read_bytes().splitlines()]


@pytest.mark.parametrize("format", ["vl-checklist", "sugarcrepe", "negclip"])
def test_a_layout_without_pictures_leaves_out_and_counts_both_flipped_twins(folder, format):
    done = export(folder, format, images=None)
    assert (done.rows, done.flipped_left_out) == (4, 2)
    assert not any(b"of a pen" in data for data in contents(folder / "out").values())
    assert "Left out: 2 rows on flipped pictures" in (folder / "out/README.md").read_text()


def test_negclip_and_the_hub_folder_hold_the_flipped_picture(folder):
    export(folder, "negclip")
    lines = pd.read_csv(
        folder / "out/test_neg_clip.tsv", sep="\t", converters={"neg_image": ast.literal_eval}
    )
    (twin,) = lines[lines.title == "cup left of a pen"].neg_image
    with Image.open(lines.filepath[twin[0]]) as found:
        assert np.array_equal(found, np.asarray(noise(0))[:, ::-1])

    vlfoil.export(folder / "corpus", format="hf", out=folder / "hub", images=folder / "images")
    embedded = dict(zip(*pq.read_table(folder / "hub/images").to_pydict().values(), strict=True))
    assert_as_scored(folder, FLIPPED, io.BytesIO(embedded[FLIPPED]["bytes"]))
    assert vlfoil.export(folder / "hub", format="mteb", out=folder / "out").pictures == 6
    for record in stored_rows(folder):
        assert_as_scored(folder, IMAGE_OF[record["id"]], folder / "out" / record["image"])


def test_vlmevalkit_gets_each_rows_picture_and_twins_in_one_group(folder):
    export(folder, "vlmevalkit")
    (path,) = (folder / "out").glob("*circular.tsv")
    assert f"--data {path.stem} " in (folder / "out/README.md").read_text()
    lines = pd.read_csv(path, sep="\t")
    positives = dict(zip(ROWS["id"].to_pylist(), ROWS["positive"].to_pylist(), strict=True))
    for line in lines.to_dict("records"):
        assert line[line["answer"]] == positives[line["id"]]
        assert_as_scored(folder, IMAGE_OF[line["id"]], io.BytesIO(base64.b64decode(line["image"])))
    assert list(lines.g_index) == [0, 0, 2, 2, 4, 4]
    assert lines.groupby("g_index").A.nunique().max() == 1


def test_lmms_evals_functions_score_rows_and_twins(folder):
    export(folder, "lmms-eval")
    utils, docs = runpy.run_path(str(folder / "out/utils.py")), stored_rows(folder)
    assert all(f"{doc['answer']}. {doc['positive']}\n" in utils["doc_to_text"](doc) for doc in docs)
    assert utils["doc_to_visual"](docs[0])[0].size == (64, 48)
    replies = [" A.", "The answer is (B)", "a", "A", docs[4]["positive"], "A dog is here"]
    results = [utils["process_results"](doc, [reply]) for doc, reply in zip(docs, replies, strict=True)]
    assert [result["accuracy"] for result in results] == [1, 1, 1, 0, 1, 0]
    assert [result["unreadable"] for result in results] == [0, 0, 0, 0, 0, 1]
    assert utils["both_right"](result["twin_accuracy"] for result in results) == 1 / 3
    with pytest.raises(OptionError, match="--images"):
        export(folder, "lmms-eval", images=None)


@pytest.mark.parametrize("format", ["hf", "mteb"])
def test_a_cut_picture_is_never_embedded_and_the_last_export_stays(folder, format):
    export(folder, format)
    before, cut = contents(folder / "out"), folder / "images/vg/VG_100K/1.png"
    cut.write_bytes(cut.read_bytes()[:-600])
    with pytest.raises(vlfoil.VlfoilError, match=r"1\.png: the picture is unreadable"):
        export(folder, format)
    assert contents(folder / "out") == before
    assert export(folder, format, skip_missing=True).skipped == 2


def test_a_few_pictures_of_another_shape_are_skipped_and_many_stop_the_export(folder):
    noise(0, 32, 24).save(folder / "images/vg/VG_100K/0.png")
    noise(1, 48, 48).save(folder / "images/vg/VG_100K/1.png")
    done = export(folder, "mteb")
    assert (done.rows, done.skipped) == (4, 2)
    assert ["1.png: the picture is 48 by 48" in fault for fault in done.faults] == [True]
    for number in (2, 3):
        noise(number, 48, 48).save(folder / f"images/vg/VG_100K/{number}.png")
    with pytest.raises(vlfoil.VlfoilError, match="3 of 5 pictures have another shape"):
        export(folder, "mteb")


def test_a_listed_photo_leaves_with_its_flipped_copy(folder):
    (folder / "seen.csv").write_text(",image\n0,vg/0\n")
    done = export(folder, "mteb", exclude_images=folder / "seen.csv")
    assert (done.rows, done.excluded) == (4, 2)
