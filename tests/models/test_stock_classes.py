"""Families in the Hugging Face layout, against the stock classes."""

import copy
import json
import shutil

import numpy as np
import pytest
import torch
import transformers as hf
from safetensors.torch import load_file, save_file

from vlfoil.models.interface import ModelOptions
from vlfoil.models.loading import load_model, wrap_model
from vlfoil.schemas.errors import InputError, OptionError, SetupError

from . import layouts, plain
from .inputs import (
    CAPTIONS,
    assert_batches_change_nothing,
    assert_borrowed_as_it_is,
    detections,
    patch_layer,
    picture,
    scores,
)

SIZES = {"hidden_size": 64, "num_hidden_layers": 3, "num_attention_heads": 2, "intermediate_size": 24}
TEXT = SIZES | {"vocab_size": len(layouts.VOCABULARY), "pad_token_id": 0, "max_position_embeddings": 40}
PICTURES = [picture(0), picture(1)]


def vilt(tokenizer):
    model = hf.ViltForImageAndTextRetrieval(hf.ViltConfig(image_size=64, **TEXT))
    return model, hf.ViltProcessor(hf.ViltImageProcessorPil(size={"shortest_edge": 96}), tokenizer)


def blip(tokenizer):
    config = hf.BlipConfig(text_config=TEXT, vision_config=SIZES | {"image_size": 32})
    images = hf.BlipImageProcessorPil(size={"height": 32, "width": 32})
    return hf.BlipForImageTextRetrieval(config), hf.BlipProcessor(images, tokenizer)


def bridgetower(tokenizer):
    vision = {"hidden_size": 64, "num_hidden_layers": 3, "image_size": 64}
    config = hf.BridgeTowerConfig(text_config=TEXT, vision_config=vision, hidden_size=64, num_hidden_layers=2)
    images = hf.BridgeTowerImageProcessorPil(size={"shortest_edge": 64}, crop_size={"shortest_edge": 64})
    return hf.BridgeTowerForImageAndTextRetrieval(config), hf.BridgeTowerProcessor(images, tokenizer)


@pytest.fixture(scope="module", params=[vilt, blip, bridgetower])
def stock(request, tokenizer, tmp_path_factory):
    model, processor = request.param(tokenizer)
    shapes = {key: value.shape for key, value in model.named_parameters()}
    model.load_state_dict(layouts.random_weights(shapes), strict=False)
    folder = tmp_path_factory.mktemp(request.param.__name__)
    model.save_pretrained(folder)
    processor.save_pretrained(folder)
    return model.eval(), hf.AutoProcessor.from_pretrained(folder), folder  # on torchvision, if it is there


def test_scores_equal_the_stock_class(stock):
    model, processor, folder = stock
    scorer = load_model(folder, ModelOptions())
    for shown, found in zip(PICTURES, scores(scorer, PICTURES), strict=True):
        for caption, score in zip(CAPTIONS, found, strict=True):
            logits = model(**processor(images=shown.pixels, text=caption, return_tensors="pt"))[0][0].tolist()
            assert score == pytest.approx(logits[0] if len(logits) == 1 else logits[1] - logits[0], abs=5e-4)
    family = model.config.model_type
    assert scorer.provenance["family"] == family
    assert scorer.provenance.get("crop") == (1.0 if family == "bridgetower" else None)
    assert (scores(scorer, PICTURES) == scores(load_model(folder, ModelOptions()), PICTURES)).all()


def test_each_layer_that_sees_only_the_picture_sees_it_once(stock):
    scorer, sizes = load_model(stock[2], ModelOptions()), []
    for layer in scorer.matcher.modules():
        if isinstance(layer, torch.nn.Conv2d | torch.nn.MultiheadAttention):
            batch_axis = 0 if isinstance(layer, torch.nn.Conv2d) else 1
            layer.register_forward_pre_hook(
                lambda _, inputs, axis=batch_axis: sizes.append(inputs[0].shape[axis])
            )
    scores(scorer, PICTURES[:1])
    assert sizes == [1] * (4 if scorer.provenance["family"] == "bridgetower" else 1)


def test_pictures_may_be_batched(stock):
    scorer = load_model(stock[2], ModelOptions())
    assert_batches_change_nothing(scorer, patch_layer(scorer.matcher))


def test_a_model_in_memory_is_used_as_it_is(stock):
    model, processor, folder = stock
    wanted = scores(load_model(folder, ModelOptions()), PICTURES[:1])
    assert_borrowed_as_it_is(model, wrap_model(model, processor, ModelOptions()), wanted)
    halved = wrap_model(copy.deepcopy(model).bfloat16(), processor, ModelOptions())
    np.testing.assert_allclose(scores(halved, PICTURES[:1]), wanted, atol=0.3)


def test_misfits_in_a_folder_are_named(stock, tmp_path):
    folder = shutil.copytree(stock[2], tmp_path / "model")
    weights = load_file(folder / "model.safetensors")
    bias, weight = sorted(key for key in weights if key.startswith(("rank_output", "itm_")))
    weights |= {weight: weights[weight][:, :3].clone(), "extra.weight": weights.pop(bias)}
    save_file({key: value for key, value in weights.items() if key != bias}, folder / "model.safetensors")
    with pytest.raises(InputError, match=rf"missing \({bias}\).*shape \({weight} is.*uses \(extra\.weight\)"):
        load_model(folder, ModelOptions())


def test_an_option_that_would_be_ignored_is_refused(stock):
    with pytest.raises(OptionError, match="--prompt does not apply"):
        load_model(stock[2], ModelOptions(prompt="Is it {caption}?"))


def test_lxmert_in_a_folder_scores_as_the_stock_class(tmp_path, tokenizer, family_options):
    weights = layouts.random_weights(layouts.lxmert()[0])
    plain.lxmert_model(weights).save_pretrained(tmp_path)
    tokenizer.save_pretrained(tmp_path)
    with pytest.raises(OptionError, match="--features"):
        load_model(tmp_path, ModelOptions())
    scorer = load_model(tmp_path, ModelOptions(features=family_options("lxmert")["features"]))
    wanted = [plain.lxmert(weights, detections(0), caption.split()) for caption in CAPTIONS]
    np.testing.assert_allclose(scores(scorer, PICTURES)[0], wanted, atol=2e-5)


def test_an_adapter_beside_its_base_weights_is_not_ignored(stock, tmp_path):
    folder = shutil.copytree(stock[2], tmp_path / "model")
    (folder / "adapter_config.json").write_text("{}")
    with pytest.raises(InputError, match="adapter"):
        load_model(folder, ModelOptions())


def test_a_models_own_code_does_not_run_unasked(tmp_path):
    (tmp_path / "config.json").write_text(
        json.dumps({"model_type": "new", "auto_map": {"AutoConfig": "own.Own"}})
    )
    (tmp_path / "own.py").write_text(f"open({str(tmp_path / 'ran')!r}, 'w').close()")
    with pytest.raises(SetupError, match="--trust-remote-code"):
        load_model(tmp_path, ModelOptions())
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize("name", ["config.json", "model.safetensors"])
def test_a_damaged_folder_gets_a_message(stock, tmp_path, name):
    folder = shutil.copytree(stock[2], tmp_path / "model")
    (folder / name).write_bytes((folder / name).read_bytes()[:50])
    with pytest.raises(SetupError, match="Can't load"):
        load_model(folder, ModelOptions())


def test_a_folder_without_its_tokenizer_is_refused(stock, tmp_path):
    folder = shutil.copytree(
        stock[2], tmp_path / "model", ignore=shutil.ignore_patterns("tokenizer*", "vocab*")
    )
    with pytest.raises(InputError, match="tokenizer's files are missing"):
        load_model(folder, ModelOptions())
