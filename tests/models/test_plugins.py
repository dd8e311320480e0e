import json
import re
import sys
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
import torch
from PIL import Image, ImageColor

import vlfoil
from vlfoil.cli.main import main
from vlfoil.models.interface import ModelOptions
from vlfoil.models.loading import load_model
from vlfoil.schemas.errors import OptionError, VlfoilError

from ..scoring.score_helpers import Answers, ColourEncoders, colour_rows, write_colours
from .inputs import picture, scores

ROWS = colour_rows().to_pylist()
DOCUMENTED = re.search(
    r"```python\n(.*?)```", (Path(__file__).parents[2] / "docs/plugins.md").read_text(), re.S
)[1]


@pytest.fixture
def run(tmp_path, monkeypatch):
    monkeypatch.chdir(write_colours(tmp_path))
    monkeypatch.setattr(sys, "path", list(sys.path))
    return lambda model, **options: vlfoil.score("corpus", model, "images", out="run", **options)


class Adapter:
    """As written for VL-CheckList."""

    def __init__(self, probs):
        self._probs, self._sizes = probs, set()

    def predict(self, images, texts, src_type="local"):
        assert src_type == "local"
        probs = []
        for path, text in zip(images, texts, strict=True):
            assert isinstance(path, str)
            with Image.open(path) as image:
                self._sizes.add(image.size)
                probs.append(self._probs[image.getpixel((0, 0)) == ImageColor.getrgb(text.split()[0])])
        return {"probs": probs}


@pytest.mark.parametrize("name", ["colours.py:Colours", "colours:Colours"])
def test_the_documented_plugin_scores_from_the_command_line(run, name):
    Path("colours.py").write_text(DOCUMENTED)
    assert main(["score", "corpus", "--model", name, "--images", "images", "--out", "run"]) == 0
    rows = vlfoil.open_run("run").rows.to_pylist()
    red = [row for row in rows if row["positive"].startswith("red")]
    assert {(row["positive_score"], row["negative_score"]) for row in red} == {(170, 0)}
    assert json.loads(Path("run/summary.json").read_text())["provenance"]["model"]["family"] == "plugin"


def test_a_plugin_that_ignores_the_image_gets_half_in_every_cell(run):
    summary = run(Answers(lambda image, caption: sum(caption.encode())))
    assert summary.ties == 0
    assert {cell.accuracy for cell in summary.cells.values()} == {0.5}


def test_a_plugin_that_reads_the_truth_gets_every_row(run):
    truth = {(row["image"], row["positive"]) for row in ROWS}
    assert run(Answers(lambda *pair: pair in truth)).overall.accuracy == 1


@pytest.mark.parametrize(
    "probs",
    [
        ([0.7, 0.3], [0.4, 0.6]),
        ([1e-20, 1.0], [1e-21, 1.0]),
        ([1.0, 0.0], [0.0, 1.0]),
        ([1.2, -0.2], [1.1, -0.1]),
        ([0, 21.5], [0, 21.6]),
        (torch.tensor([0.5, 0.5]), torch.tensor([0.25, 0.75], requires_grad=True)),
    ],
)
def test_a_vl_checklist_adapter_works(run, probs):
    assert run(Adapter(probs)).overall.accuracy == 1


def test_an_adapters_score_is_the_log_odds_and_it_sees_the_resized_picture(run):
    run(adapter := Adapter(([0.5, 0.5], [0.25, 0.75])), resize="squash")
    np.testing.assert_allclose(vlfoil.open_run("run").rows["positive_score"], np.log(3), rtol=1e-6)
    assert all(width == height for width, height in adapter._sizes)


@pytest.mark.parametrize("value", [float("nan"), float("inf"), None])
def test_a_score_that_is_no_number_names_its_row(run, value):
    pair = ROWS[7]["image"], ROWS[7]["negative"]
    with pytest.raises(VlfoilError, match=r"NaN|inf") as caught:
        run(Answers(lambda *asked: value if asked == pair else 1))
    assert any(row["id"] in str(caught.value) for row in ROWS if (row["image"], row["negative"]) == pair)


@pytest.mark.parametrize(
    ("method", "answer", "message"),
    [
        ("score", lambda count: [0.0] * (count - 1), "shape"),
        ("score", lambda count: np.zeros((count, count)), "shape"),
        ("score", lambda count: ["good"] * count, "no array of numbers"),
        ("score", lambda count: 1 / 0, r"ZeroDivisionError.*test_plugins\.py, line \d+"),
        ("predict", lambda count: {"probs": [[0.5, 0.5]] * (count + 1)}, "shape"),
        ("predict", lambda count: {"probs": [[0.5, float("nan")]] * count}, "NaN"),
        ("predict", lambda count: [[0.5, 0.5]] * count, "probs"),
    ],
)
def test_a_bad_answer_names_a_row(run, method, answer, message):
    plugin = type("Bad", (), {method: lambda self, images, captions, **_: answer(len(images))})
    with pytest.raises(VlfoilError, match=message) as caught:
        run(plugin)
    assert any(row["id"] in str(caught.value) for row in ROWS)


def test_scores_return_to_their_pictures_across_batches():
    scorer = load_model(Answers(lambda image, text: 100 * int(Path(image).stem) + int(text)), ModelOptions())
    found = scores(scorer, [picture(0), picture(1), picture(2)], [str(number) for number in range(50)])
    assert (found == np.arange(300).reshape(3, 100)[:, :50]).all()


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("import absent_module", r"ModuleNotFoundError.*own\.py, line 1"),
        ("class Own(:", "SyntaxError"),
        ("class Other: pass", "has no Own. It defines: Other"),
        ("class Own: pass", "needs score"),
        ("class Own:\n def __init__(self, model_id): pass", "model_id"),
    ],
)
def test_a_plugin_that_cant_load_gets_a_message(run, source, message):
    Path("own.py").write_text(source)
    with pytest.raises(VlfoilError, match=message):
        run("own.py:Own")


def test_a_file_can_import_its_neighbours_and_take_a_checkpoint(run):
    Path("my models").mkdir()
    Path("my models/neighbour_of_own.py").write_text(DOCUMENTED)
    Path("my models/own.py").write_text(
        "from neighbour_of_own import Colours\n"
        "def make(path):\n    plugin = Colours()\n"
        "    plugin.provenance = {'read': open(path).read()}\n    return plugin"
    )
    Path("weights.txt").write_text("w")
    assert run("my models/own.py:make", checkpoint="weights.txt").provenance.model["settings"] == {
        "read": "w"
    }


def test_an_edited_plugin_does_not_resume_the_old_ones_run(run):
    Path("colours.py").write_text(DOCUMENTED)
    assert run("colours.py:Colours").fingerprint == run("colours.py:Colours").fingerprint
    Path("colours.py").write_text(DOCUMENTED.replace("- mean", "+ mean"))
    with pytest.raises(VlfoilError, match="code"):
        run("colours.py:Colours")


def test_a_checkpoint_folder_is_known_by_its_files(tmp_path):
    (tmp_path / "inner").mkdir()
    hashes = []
    for name, text in (("inner/w", "1"), (".lock", "1"), ("inner/w", "2")):
        (tmp_path / name).write_text(text)
        hashes.append(load_model(Answers, ModelOptions(checkpoint=str(tmp_path))).provenance["weights"])
    assert hashes[0] == hashes[1] != hashes[2]


def test_a_servers_error_is_not_blamed_on_the_scores(run):
    def unreachable(*_):
        raise ConnectionError("503 from the server")

    with pytest.raises(VlfoilError, match=r"503 from the server.*same command again") as caught:
        run(Answers(unreachable))
    assert "finite" not in str(caught.value)
    assert isinstance(caught.value.__cause__, ConnectionError)


@pytest.mark.parametrize(
    "values",
    [
        (1, 2),
        ("secret", "other"),
        [torch.nn.Linear(2, 2) for _ in "12"],
        [SimpleNamespace(model=SimpleNamespace(net=torch.nn.Linear(2, 2))) for _ in "12"],
        [{"weights": np.full(3, number)} for number in (1, 2)],
        [torch.full([3], number) for number in (1, 2)],
    ],
)
def test_two_objects_of_one_class_are_two_models(values):
    plugins = [Answers(None), Answers(None)]
    plugins[0].part, plugins[1].part = values
    first, second = (load_model(plugin, ModelOptions()).provenance for plugin in plugins)
    assert first != second
    assert "secret" not in str(first)


def test_a_precision_that_the_plugin_would_ignore_is_refused(run):
    with pytest.raises(OptionError, match="its own precision"):
        run(ColourEncoders(), precision="float16")
