"""A run's folder: resuming, shards, and what readers check."""

import json
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

import vlfoil
from vlfoil.schemas.errors import InputError, OptionError, VlfoilError
from vlfoil.scoring.run_folder import RunFolder
from vlfoil.storage.folders import BusyError

from .score_helpers import Answers, ColourEncoders, colour_rows, image_name, write_colours

FORMAT_1 = Path(__file__).with_name("run_format_1")
DYING_MODEL = """
import os, signal, time, zlib

class Model:
    calls = 0

    def score(self, images, captions):
        self.calls += 1
        if os.environ.get("DIE") and self.calls == 1:
            time.sleep(1.1)  # long enough for the scores to be saved
        elif os.environ.get("DIE"):
            os.kill(os.getpid(), signal.SIGKILL)
        return [zlib.crc32((image.info["image"] + text).encode()) for image, text in zip(images, captions)]
"""


@pytest.fixture
def folder(tmp_path):
    return write_colours(tmp_path)


def score(folder, model=None, out="run", **options):
    return vlfoil.score(
        folder / "corpus", model or ColourEncoders(), folder / "images", out=folder / out, **options
    )


def test_a_killed_run_resumes_to_the_same_files(folder, monkeypatch):
    (folder / "model.py").write_text(DYING_MODEL)
    model = f"{folder}/model.py:Model"
    code = f"import vlfoil; vlfoil.score('corpus', {model!r}, 'images', out='run')"
    with monkeypatch.context() as patch:
        patch.setenv("DIE", "1")
        assert subprocess.run([sys.executable, "-c", code], cwd=folder).returncode == -signal.SIGKILL
    with pytest.raises(InputError, match="not finished"):
        vlfoil.open_run(folder / "run")
    said = []
    assert score(folder, model, on_message=said.append) == score(folder, model, out="whole")
    assert said[0].startswith("32 of 96 rows are already scored")


def test_an_interrupt_keeps_what_was_scored(folder):
    def interrupt(done, total):
        if done:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        score(folder, Answers(lambda image, caption: len(caption)), on_progress=interrupt)
    assert len(RunFolder(folder / "run").scores()) == 32


@pytest.mark.parametrize("shards", [["0/3", "1/3", "2/3"], ["1/3", "2/3", "3/3"], [(1, 3)]])
def test_shards_end_like_an_unsplit_run(folder, shards):
    models = [ColourEncoders() for _ in range(len(shards) + 1)]
    for shard, model in zip(shards, models, strict=False):
        assert score(folder, model, shard=shard) is None
    assert score(folder, models[-1]) == score(folder, out="whole")
    assert sum(len(set(model.images)) for model in models[:-1]) == (12 if len(shards) == 3 else 5)
    assert len(models[-1].images) <= (3 if len(shards) == 3 else 3 + 7 + 1)  # with those of the rechecks


def test_shards_may_run_together_but_not_with_the_whole(folder):
    provenance = score(folder, out="whole").provenance
    with RunFolder(folder / "run").claim(provenance, "0-of-2"):
        assert score(folder, shard="1/2") is None
        for shard in (None, "2/2"):
            with pytest.raises(BusyError):
                score(folder, shard=shard)


def test_a_moved_folder_resumes_and_a_changed_picture_is_scored_again(folder):
    before = score(folder)
    shutil.move(folder / "images", folder / "moved")
    Image.new("RGB", (41, 30), "blue").save(folder / "moved" / image_name(1))
    said = []
    after = vlfoil.score(
        folder / "corpus", ColourEncoders(), folder / "moved", out=folder / "run", on_message=said.append
    )
    assert [message[:16] for message in said[:2]] == ["88 of 96 rows ar", "8 rows are score"]
    assert (before.overall.accuracy, after.overall.accuracy) == (1, pytest.approx(88 / 96))


def test_other_pictures_are_another_run(folder):
    score(folder)
    for path in (folder / "images").rglob("*.png"):
        Image.new("RGB", (40, 30)).save(path)
    with pytest.raises(OptionError, match="96 of its 96 rows were scored on other pictures"):
        score(folder)
    assert vlfoil.open_run(folder / "run").summary.overall.accuracy == 1


def test_scores_without_stamps_are_scored_again(folder):
    summary = score(folder)
    shutil.rmtree(folder / "run/stamps")
    assert score(folder, model := ColourEncoders()) == summary
    assert len(set(model.images)) == 12


def test_weights_that_no_hash_reaches_are_caught_by_scoring_again(folder):
    def model(weight):
        return Answers(lambda image, caption: weight * len(caption))

    assert score(folder, model(1)) == score(folder, model(1))
    with pytest.raises(OptionError, match="the model has changed: row"):
        score(folder, model(1.01))


def test_a_plugins_own_cache_is_no_change_of_weights_and_one_changed_weight_is(folder):
    class Caching(ColourEncoders):
        def encode_images(self, images):
            self.features = super().encode_images(images)
            return self.features

    model = Caching()
    model.table = np.zeros(1000)
    for shard in ("0/2", "1/2", None):
        score(folder, model, shard=shard)
    model.table[500] = 1
    with pytest.raises(OptionError, match="weights was"):
        score(folder, model)


def test_rounding_that_depends_on_the_batch_does_not_stop_a_resume(folder):
    class Rounding:
        def score(self, images, captions):
            return [len(caption) + np.sin(len(captions) + n) / 100 for n, caption in enumerate(captions)]

    assert score(folder, Rounding()) == score(folder, Rounding())


def test_a_plugin_with_dropout_is_told_so_and_does_not_resume(folder):
    random, said = np.random.default_rng(0), []
    assert not score(folder, Answers(lambda *_: random.random()), on_message=said.append).repeatable
    assert "not repeatable" in said[0]
    with pytest.raises(OptionError, match="not repeatable"):
        score(folder, Answers(lambda *_: random.random()))


def test_a_run_without_scores_gives_way(folder):
    with pytest.raises(VlfoilError, match="ZeroDivisionError"):
        score(folder, Answers(lambda *_: 1 / 0))
    assert score(folder).rows == 96


def test_a_run_never_mixes(folder):
    score(folder)
    before = (folder / "run/summary.json").read_bytes()
    for change, named in [
        ({"model": Answers(lambda image, caption: 0)}, "model name was"),
        ({"resize": "pad"}, "resize was model, and is now pad"),
        ({"limit": 10}, "limit was"),
        ({"paraphrases": True}, "paraphrases was"),
    ]:
        with pytest.raises(OptionError, match=named):
            score(folder, **change)
    write_colours(folder, colour_rows(pairs_per_place=2))
    with pytest.raises(OptionError, match="corpus was"):
        score(folder)
    assert (folder / "run/summary.json").read_bytes() == before


@pytest.mark.parametrize("name", ["summary.json", "rows.parquet", "run.json", "scores/mine.parquet"])
def test_other_peoples_files_are_left_alone(folder, name):
    (folder / "run/scores").mkdir(parents=True)
    (folder / "run" / name).write_text("mine")
    with pytest.raises(OptionError, match=name):
        score(folder)
    assert (folder / "run" / name).read_text() == "mine"


@pytest.mark.parametrize("pattern", ["scores/*.parquet", "rows.parquet", "summary.json"])
@pytest.mark.parametrize("harm", [Path.unlink, lambda path: path.write_bytes(path.read_bytes()[:-9])])
def test_a_missing_or_damaged_file_is_named_and_then_repaired(folder, pattern, harm):
    summary = score(folder)
    (path,) = (folder / "run").glob(pattern)
    harm(path)
    with pytest.raises(InputError, match=path.name):
        vlfoil.open_run(folder / "run")
    score(folder)
    assert vlfoil.open_run(folder / "run").summary == summary


def test_a_run_of_format_1_opens_without_its_corpus():
    run = vlfoil.open_run(FORMAT_1)
    assert (run.summary.format_version, run.summary.rows, run.summary.overall.accuracy) == (1, 96, 1)
    assert run.rows.select(colour_rows().column_names).equals(colour_rows().sort_by("id"))
    assert min(run.rows["positive_score"].to_pylist()) == pytest.approx(1)


def test_a_later_format_is_refused(tmp_path):
    run = shutil.copytree(FORMAT_1, tmp_path / "run")
    (run / "summary.json").write_text(json.dumps({"format_version": 2}))
    with pytest.raises(InputError, match=r"format version 2.*Upgrade"):
        vlfoil.open_run(run)
