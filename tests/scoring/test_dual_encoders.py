"""The Hugging Face adapter against the stock classes."""

import numpy as np
import pytest
import torch
import transformers
from PIL import Image, ImageDraw

import vlfoil
from vlfoil.models.hardware import choose_dtype
from vlfoil.models.interface import ModelOptions, Picture
from vlfoil.models.loading import load_model
from vlfoil.schemas.errors import OptionError, SetupError

from .score_helpers import write_colours

SIGLIP = "google/siglip-base-patch16-224"
CAPTIONS = ["a red circle", "a blue square", "a red circle beside " * 3, "very long " * 60]


def circle_at(x):
    picture = Image.new("RGB", (200, 60), "white")
    ImageDraw.Draw(picture).circle((x, 30), 20, "red")
    return picture


def scores_of(scorer, pictures, captions=CAPTIONS):
    prepared = [scorer.prepare(Picture("", "", None, picture)) for picture in pictures]
    return np.stack(scorer.score(prepared, [captions] * len(pictures)))


def stock_logits(name, pictures, captions, length):
    model, processor = (
        loader.from_pretrained(name) for loader in (transformers.AutoModel, transformers.AutoProcessor)
    )
    inputs = processor(
        images=pictures,
        text=captions,
        padding="max_length",
        max_length=length,
        truncation=True,
        return_tensors="pt",
    )
    with torch.inference_mode():
        return model(**inputs).logits_per_image.numpy()


@pytest.mark.parametrize("family", ["clip", "siglip"])
@pytest.mark.parametrize(
    ("precision", "tolerance"), [("float32", 1e-4), ("bfloat16", 0.2), ("float16", 0.05)]
)
def test_scores_are_the_models_own_logits(tiny, family, precision, tolerance):
    pictures = [circle_at(100), circle_at(80).rotate(90, expand=True)]
    scorer = load_model(tiny[family], ModelOptions(precision=precision))
    assert scorer.provenance["precision"] == precision
    assert scores_of(scorer, pictures) == pytest.approx(
        stock_logits(tiny[family], pictures, CAPTIONS, 77), abs=tolerance
    )


def test_siglip_reads_no_case_or_punctuation_whatever_its_tokenizer_keeps(tiny):
    captions = ["a red circle", "A red_circle.", ' a "red"  circle !', "a red square"]
    (found,) = scores_of(load_model(tiny["siglip"], ModelOptions()), [circle_at(100)], captions)
    assert found[0] == found[1] == found[2] != found[3]


def test_float32_on_a_gpu_is_not_tf32():
    torch.backends.cuda.matmul.allow_tf32 = torch.backends.cudnn.allow_tf32 = True
    choose_dtype(ModelOptions(precision="float32"), torch.device("cuda"))
    assert (torch.backends.cuda.matmul.allow_tf32, torch.backends.cudnn.allow_tf32) == (False, False)


def test_real_siglip_gives_its_own_logits_and_auto_stays_close():
    pictures, captions = [circle_at(100)], CAPTIONS[:2]
    expected = stock_logits(SIGLIP, pictures, captions, 64)
    assert expected[0, 0] > expected[0, 1]
    for precision, tolerance in (("float32", 1e-3), ("auto", 0.3)):
        scorer = load_model(SIGLIP, ModelOptions(precision=precision))
        assert scores_of(scorer, pictures, captions) == pytest.approx(expected, abs=tolerance)


@pytest.mark.parametrize(("resize", "crop"), [("model", 0.8), ("squash", None), ("pad", None)])
def test_clip_sees_the_margin_only_when_resized(tiny, resize, crop):
    scorer = load_model(tiny["clip"], ModelOptions(resize=resize))
    at_margin, nowhere = scores_of(scorer, [circle_at(0), circle_at(-100)])
    assert np.array_equal(at_margin, nowhere) == (resize == "model")
    assert (scorer.provenance["resize"], scorer.provenance.get("crop")) == (resize, crop)


@pytest.mark.parametrize(("family", "precision"), [("clip", "float32"), ("siglip", "bfloat16")])
def test_shards_give_the_same_bits_and_precisions_never_mix(tiny, tmp_path, family, precision):
    write_colours(tmp_path)

    def score(out, **options):
        options = {"out": tmp_path / out, "precision": precision} | options
        return vlfoil.score(tmp_path / "corpus", tiny[family], tmp_path / "images", **options)

    score("split", shard="1/3")
    assert score("split") == score("whole")
    with pytest.raises(OptionError, match=f"precision was {precision}"):
        score("whole", precision="float16")


def test_a_device_that_is_not_there_is_named(tiny):
    with pytest.raises(SetupError, match="cuda:99"):
        load_model(tiny["clip"], ModelOptions(device="cuda:99"))
