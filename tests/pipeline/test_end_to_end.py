"""The real stages on the packaged sample, by each way of running them."""

import os
import shutil
import subprocess
import sys

import pytest
from PIL import Image

import vlfoil
from vlfoil.cli.main import main
from vlfoil.sample import ANNOTATIONS
from vlfoil.schemas.options import SAMPLINGS

from .build_helpers import HERE, TOY_PROGRAM, apples, paint_apples, scene, without_network, write_scenes

PROGRAM = [sys.executable, "-c", "import sys; from vlfoil.cli.main import main; sys.exit(main())"]
OPTIONS = ["--edits=replace,swap", "--train-share=0.3"]


@pytest.fixture(scope="module")
def expected(tmp_path_factory):
    out = tmp_path_factory.mktemp("expected")
    vlfoil.build(ANNOTATIONS, out, edits="replace,swap", train_share=0.3, workers=1)
    return vlfoil.open_corpus(out)


def assert_same_corpus(folder, expected):
    found = vlfoil.open_corpus(folder)
    assert found.rows.drop_columns("cosine") == expected.rows.drop_columns("cosine")
    assert found.rows["cosine"].to_pylist() == pytest.approx(expected.rows["cosine"].to_pylist(), abs=1e-5)
    for key in ("fingerprint", "inputs", "cells", "swaps", "drops", "options"):
        assert getattr(found.manifest, key) == getattr(expected.manifest, key)


def test_the_program_builds_the_same_rows_on_a_pool_and_says_only_its_own(tmp_path, expected):
    command = [*PROGRAM, "build", ANNOTATIONS, "--out", tmp_path, "--workers=3", *OPTIONS]
    ended = subprocess.run(command, capture_output=True, text=True)
    assert ended.returncode == 0, ended.stderr
    assert all(line.startswith("Empty cells") for line in ended.stderr.splitlines())
    assert_same_corpus(tmp_path, expected)
    colours = expected.manifest.cells["attribute/color"]
    counts = [colours.get(source, 0) for source in ("vg", "swig", "vaw", "hake")]
    assert ["attribute/color", *map(str, [*counts, sum(counts)])] in map(str.split, ended.stdout.splitlines())
    for said in ("Swaps", "0 rejected", "non-commercial", expected.manifest.fingerprint):
        assert said in ended.stdout


def on_local_cluster(out, *command):
    environment = {**os.environ, "AWS_EC2_METADATA_DISABLED": "true", "PYTHONPATH": str(HERE)}
    command = without_network(sys.executable, HERE / "local_cluster.py", out, *command)
    return subprocess.run(command, env=environment, capture_output=True, text=True, timeout=500)


def test_a_portable_runner_builds_the_same_rows_through_a_bucket(tmp_path, expected):
    ended = on_local_cluster(tmp_path, *PROGRAM, "build", ANNOTATIONS, "--workers=1", *OPTIONS)
    assert ended.returncode == 0, ended.stderr[-3000:]
    assert_same_corpus(tmp_path, expected)
    assert not (tmp_path / ".vlfoil").exists()


def test_a_portable_workers_error_arrives_as_itself(tmp_path):
    data = apples(tmp_path / "data", words=["red", "faulty"])
    ended = on_local_cluster(tmp_path / "out", *TOY_PROGRAM, "build", data, "--workers=1")
    assert ended.returncode == 1
    assert "\nvlfoil: own/scenes.jsonl, line 1: it is [faulty]. Mend it.\n" in ended.stderr
    assert not (tmp_path / "out").exists()


def test_an_exclusion_list_reaches_the_stages(tmp_path, expected):
    first, *others = expected.rows.to_pylist()
    second = next(row for row in others if row["edit"] == "replace" and row["id"] != first["mirror_id"])
    pair = {second["original"], second["replacement"]}
    (tmp_path / "list.txt").write_text(f"{first['id']}\r\n{'/'.join(pair).upper()}\r\n", encoding="utf-8-sig")
    command = ["build", str(ANNOTATIONS), "--out", str(tmp_path / "out"), "--workers=1", *OPTIONS]
    assert main([*command, "--exclude", str(tmp_path / "list.txt")]) == 0
    rows = vlfoil.open_corpus(tmp_path / "out").rows.to_pylist()
    assert not {first["id"], first["mirror_id"]} & {row["id"] for row in rows}
    assert pair not in [{row["original"], row["replacement"]} for row in rows]


def test_the_closing_words_name_empty_cells_rejects_and_unread_files(tmp_path, capsys):
    scenes = [scene("1.jpg", "red"), scene("2.jpg", "green"), scene("3.jpg", "green"), {}]
    (write_scenes(tmp_path, scenes, "[bold]") / "[bold]/more.json").write_text("[]")
    assert main(["build", str(tmp_path), "--out", str(tmp_path / "out"), "--workers=1"]) == 0
    said = capsys.readouterr()
    assert "4 read, 3 used, 1 rejected" in said.out
    assert "[bold]/scenes.jsonl: 1 of 4 rejected" in said.err
    assert "[bold]/more.json" in said.err
    assert "relation/spatial" in said.err and "attribute/color" not in said.err


@pytest.mark.parametrize(
    ("scenes", "sampling"),
    [
        ([scene("1.jpg", "red")], "mirrored"),
        *(([{"image": "1.jpg", "objects": []}], way) for way in SAMPLINGS),
    ],
)
def test_an_input_that_gives_nothing_fails_with_a_reason(tmp_path, capsys, scenes, sampling):
    command = ["build", str(write_scenes(tmp_path, scenes)), "--out", str(tmp_path / "out"), "--workers=1"]
    assert main([*command, f"--sampling={sampling}", "--edits=replace,swap"]) == 1
    assert "the build gave no rows" in capsys.readouterr().err
    assert not (tmp_path / "out").exists()


def test_broken_json_gives_one_line_and_no_corpus(tmp_path, capsys):
    cut = shutil.copytree(ANNOTATIONS, tmp_path / "data") / "vg/attributes.json"
    cut.write_bytes(cut.read_bytes()[:-50])
    assert main(["build", str(tmp_path / "data"), "--out", str(tmp_path / "out"), "--workers=1"]) == 1
    (line,) = capsys.readouterr().err.splitlines()
    assert "vg/attributes.json" in line
    assert not (tmp_path / "out").exists()


def test_only_photos_whose_pictures_bear_them_out_get_rows(tmp_path, tiny_encoder, capsys):
    data = paint_apples(apples(tmp_path / "data", 12), 11)
    (data / "own/10.jpg").write_text("no picture")
    Image.new("RGB", (200, 100), "red").save(data / "own/9.jpg")
    shutil.copy(data / "own/2.jpg", data / "own/0.jpg")  # blue, and labelled red
    command = ["build", str(data), "--out", str(tmp_path / "out"), "--workers=1", "--images", str(data)]
    assert main([*command, "--picture-encoder", str(tiny_encoder), "--device=cpu"]) == 0
    images = set(vlfoil.open_corpus(tmp_path / "out").rows["image"].to_pylist())
    assert images and images <= {f"own/{number}.jpg" for number in range(1, 9)}
    said = capsys.readouterr()
    assert "1 missing, 1 unreadable, 1 of another shape" in said.err
    for remark in ("Pictures: 9 readable", "picture embedding cpu", "vlfoil why"):
        assert remark in said.out
