import io
import sys

import numpy as np
import pytest
import torch
from PIL import Image, ImageDraw

import vlfoil
from vlfoil.cli.main import main
from vlfoil.models.interface import ModelOptions, Picture
from vlfoil.models.loading import load_model
from vlfoil.schemas.errors import InputError, OptionError, SetupError, VlfoilError
from vlfoil.scoring.explain import Explainer
from vlfoil.scoring.explain.occlusion import occlude
from vlfoil.scoring.explain.words import replace_word

from ..scoring.score_helpers import Answers
from . import layouts, plain
from .inputs import detections, picture
from .mock_server import completion, serve, yes
from .test_plugins import DOCUMENTED

CAPTION = "a red circle and a blue square"
CIRCLE, SQUARE = (15, 20, 95, 100), (130, 125, 205, 200)
SIDE = 224


@pytest.fixture
def shapes(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", list(sys.path))
    image = Image.new("RGB", (SIDE, SIDE), "white")
    ImageDraw.Draw(image).ellipse(CIRCLE, "red")
    ImageDraw.Draw(image).rectangle(SQUARE, "blue")
    image.save("shapes.png")
    (tmp_path / "colours.py").write_text(DOCUMENTED)
    return image


def lies_in(heatmap, box):
    x, y = np.multiply(heatmap.hottest, heatmap.pixels.size)
    return box[0] < x < box[2] and box[1] < y < box[3]


class ReadsFiles:
    def predict(self, images, texts, src_type):
        pixels = (np.asarray(Image.open(path), float) for path in images)
        reds = [
            np.mean(p[..., 0] - p[..., 1]) / 255 * ("red" in t) for p, t in zip(pixels, texts, strict=True)
        ]
        return {"probs": [[0.5 - red, 0.5 + red] for red in reds]}


def test_real_siglip_finds_each_thing(shapes):
    siglip, shown = (
        load_model("google/siglip-base-patch16-224", ModelOptions()),
        Picture("", "", None, shapes),
    )
    for word, box in (("circle", CIRCLE), ("square", SQUARE)):
        assert lies_in(occlude(siglip, shown, CAPTION, replace_word(CAPTION, word), grid=2), box)


@pytest.mark.parametrize(
    ("model", "caption", "word", "box"),
    [
        ("colours.py:Colours", CAPTION, "red", CIRCLE),
        ("colours.py:Colours", CAPTION, "Blue", SQUARE),
        ("colours.py:Colours", "blue", "blue", SQUARE),
        (ReadsFiles, CAPTION, "red", CIRCLE),
    ],
)
def test_a_plugins_heat_lies_on_what_it_reads(shapes, model, caption, word, box):
    assert lies_in(vlfoil.explain(model, "shapes.png", caption, word, "heat.png"), box)


@pytest.mark.parametrize("box", [(0, 0, 40, 20), (160, 80, 200, 100), (80, 0, 120, 23), (83, 40, 117, 60)])
def test_a_thing_at_the_edge_of_a_wide_picture_is_found(shapes, box):
    image = Image.new("RGB", (200, 100), "white")
    image.paste("red", box)
    image.save("wide.png")
    assert lies_in(vlfoil.explain("colours.py:Colours", "wide.png", "red thing", "red", "heat.png"), box)


def test_the_command_draws_the_heat_on_the_thing_and_overwrites_only_its_own_file(shapes, capsys):
    command = ["explain", "--model", "colours.py:Colours", "--image", "shapes.png", "--word", "red"]
    command += ["--caption", r"$\oops{ a red 猫 $", "--foil", "blue"]
    assert main([*command, "--out", "new/heat.png"]) == main([*command, "--out", "new/heat.png"]) == 0
    assert "hottest place is" in capsys.readouterr().out
    drawn = np.asarray(Image.open("new/heat.png").convert("RGB"), int)
    heated = drawn[: len(drawn) * 3 // 4, drawn.shape[1] // 2 :]
    (red_y, red_x), (blue_y, blue_x) = (
        np.argwhere(heated[..., one] - heated[..., other] > 40).mean(axis=0)
        for one, other in ((0, 2), (2, 0))
    )
    assert red_x < blue_x and red_y < blue_y

    assert main([*command, "--out", "shapes.png"]) == 1
    assert Image.open("shapes.png").tobytes() == shapes.tobytes()


@pytest.mark.parametrize("image", ["flipped/shapes.png", "{}/flipped/shapes.png", "flipped/{}/shapes.png"])
def test_a_flipped_picture_has_its_heat_on_the_other_side(shapes, tmp_path, image):
    left, top, right, bottom = CIRCLE
    (tmp_path / "photos").mkdir()
    shapes.save("photos/shapes.png")
    heatmap = vlfoil.explain(ReadsFiles, image.format("photos"), CAPTION, "red", "heat.png", grid=3)
    assert lies_in(heatmap, (SIDE - right, top, SIDE - left, bottom))


def test_a_served_model_needs_log_probabilities(shapes):
    def sees_red(request):
        red = np.all(np.asarray(request.pixels) == (255, 0, 0), axis=2).mean()
        return yes(0.5 + red / 4 * ("red" in request.text))

    given, said = ("openai:mock", "shapes.png", CAPTION, "red", "heat.png"), []
    with serve(sees_red) as server:
        assert lies_in(vlfoil.explain(*given, grid=2, base_url=server.url, on_message=said.append), CIRCLE)
    assert "18 requests" in said[0] and len(server.requests) <= 18 + 1
    with (
        serve(lambda _: completion("Yes")) as server,
        pytest.raises(OptionError, match="no log-probabilities"),
    ):
        vlfoil.explain(*given, base_url=server.url)
    with pytest.raises(OptionError, match="sends no requests"):
        Explainer.from_provenance({"name": "openai:mock", "family": "served", "base_url": server.url})


def test_a_model_that_ignores_the_picture_has_no_heat(shapes):
    heatmap = vlfoil.explain(
        Answers(lambda image, text: len(text) / 7), "shapes.png", CAPTION, "red", "heat.png"
    )
    assert not heatmap.heat.any()


def test_a_region_loses_its_tag_with_it(shapes, family_options):
    torch.save(weights := layouts.random_weights(layouts.oscar()[0]), "oscar.pt")
    picture(0).pixels.save("0.png")
    heatmap = vlfoil.explain(
        "oscar", "0.png", "red cat", "red", "heat.png", checkpoint="oscar.pt", **family_options("oscar")
    )

    def margin(found):
        return plain.oscar(weights, found, ["red", "cat"]) - plain.oscar(weights, found, ["cat"])

    fewer = detections(0)
    fewer.features, fewer.six, fewer.tags = fewer.features[1:], fewer.six[1:], fewer.tags[1:]
    assert heatmap.heat[0] == pytest.approx(margin(detections(0)) - margin(fewer), abs=2e-5)
    assert (heatmap.boxes == detections(0).boxes).all()


def test_words_are_taken_whole():
    assert replace_word("a red, bored red  fox", "RED") == "a , bored fox"
    assert replace_word("cat next  to a dog", "next to", r"under\1") == r"cat under\1 a dog"


@pytest.mark.parametrize(
    ("change", "error", "message"),
    [
        ({"word": "re"}, OptionError, "not a word of the caption"),
        ({"word": " "}, OptionError, "not a word of the caption"),
        ({"foil": "Red"}, OptionError, "same as --word"),
        ({"grid": 1}, OptionError, "--grid"),
        ({"model": "some/chat", "ask": "choice"}, OptionError, "score for each caption"),
        ({"model": "some/lxmert", "features": ".", "image": "flipped/shapes.png"}, OptionError, "flipped"),
        ({"out": "heat.jpg"}, OptionError, "PNG"),
        ({"image": "colours.py"}, InputError, "unreadable"),
        ({"model": Answers(lambda *_: float("nan"))}, VlfoilError, "NaN"),
    ],
)
def test_bad_input_is_named(shapes, change, error, message):
    given = {
        "model": "absent.py:Model",
        "image": "shapes.png",
        "caption": CAPTION,
        "word": "red",
        "out": "h.png",
    }
    with pytest.raises(error, match=message):
        vlfoil.explain(**given | change)


def test_a_runs_model_is_loaded_again_unless_it_has_changed(load):
    weights = layouts.random_weights(layouts.albef()[0])
    provenance = load("albef", weights).provenance
    row = {"caption": "red cat", "foil": "blue cat", "word": None, "image": "0.png", "image_key": "0.png"}
    assert (
        Image.open(io.BytesIO(Explainer.from_provenance(provenance).png(picture(0).pixels, **row))).format
        == "PNG"
    )
    load("albef", weights | {"itm_head.bias": torch.zeros(2)})
    with pytest.raises(SetupError, match="weights of albef changed"):
        Explainer.from_provenance(provenance)


@pytest.mark.parametrize("family", ["plugin", "clip"])
def test_a_runs_summary_cant_choose_code_to_run(shapes, family):
    with pytest.raises(OptionError, match="Name it with --model"):
        Explainer.from_provenance({"name": "colours.py:Colours", "family": family})
