"""The tests that take the `library` fixture skip without open_clip."""

import json
import sys

import numpy as np
import pytest
import torch

from vlfoil.models.in_training import lent
from vlfoil.models.interface import ModelOptions
from vlfoil.models.loading import load_model
from vlfoil.models.open_clip import choose_activation, shared_preprocessing
from vlfoil.schemas.errors import InputError, OptionError, SetupError

from .inputs import CAPTIONS, picture, scores

TINY = {
    "embed_dim": 16,
    "vision_cfg": {"image_size": 32, "layers": 2, "width": 64, "patch_size": 16},
    "text_cfg": {"context_length": 77, "vocab_size": 49408, "width": 32, "heads": 2, "layers": 2},
}
PICTURES = [picture(0), picture(1)]


@pytest.mark.parametrize(
    ("known", "activation"),
    [
        (("ViT-B-32", "gelu"), "gelu"),
        (("ViT-B-32", "quickgelu"), "quickgelu"),
        (("ViT-B-32-quickgelu", None), "quickgelu"),
        (("ViT-B-32", None, "quickgelu"), "quickgelu"),
    ],
)
def test_the_activation_is_taken_from_whatever_knows_it(known, activation):
    assert choose_activation(*known) == activation


@pytest.mark.parametrize(
    "known",
    [("ViT-B-32-quickgelu", "gelu"), ("ViT-B-32", "gelu", "quickgelu"), ("RN50-quickgelu", None, "gelu")],
)
def test_two_answers_about_the_activation_are_refused(known):
    with pytest.raises(OptionError, match=r"says \w+ but .* says"):
        choose_activation(*known)


def test_a_files_activation_is_asked_for_before_the_library_is(tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "open_clip", None)
    torch.save({"logit_scale": torch.ones(())}, path := tmp_path / "tuned.pt")
    with pytest.raises(OptionError, match="--activation quickgelu"):
        load_model("open_clip:ViT-B-32", ModelOptions(checkpoint=str(path)))
    with pytest.raises(SetupError, match="open-clip extra"):
        load_model("open_clip:ViT-B-32", ModelOptions(checkpoint=str(path), activation="gelu"))


def test_a_file_gets_the_preprocessing_that_its_architectures_published_weights_share():
    published = [{"mean": (0.5,), "resize_mode": "squash"}, {"mean": (0.5,), "resize_mode": "shortest"}]
    assert shared_preprocessing(published)["image_mean"] == (0.5,)
    assert "image_resize_mode" not in shared_preprocessing(published)
    assert shared_preprocessing([]) == {}


@pytest.fixture
def library(tmp_path):
    open_clip = pytest.importorskip("open_clip")
    (tmp_path / "Tiny.json").write_text(json.dumps(TINY))
    open_clip.add_model_config(tmp_path / "Tiny.json")
    return open_clip


def tuned(library, activation):
    """A model, and its logits by open_clip's own calls."""
    model, _, transform = library.create_model_and_transforms(
        "Tiny", force_quick_gelu=activation == "quickgelu"
    )
    images = torch.stack([transform(one.pixels) for one in PICTURES])
    return model.state_dict(), model.eval().get_logits(images, library.tokenize(CAPTIONS))[0].detach().numpy()


def test_a_training_checkpoint_scores_as_open_clip_does(library, tmp_path):
    weights, wanted = tuned(library, "quickgelu")
    state = {f"module.{key}": value for key, value in weights.items()}
    torch.save(
        {"epoch": 1, "state_dict": state, "optimizer": {"lr": np.float64(1)}}, path := tmp_path / "1.pt"
    )
    right, wrong = (
        load_model("open_clip:Tiny", ModelOptions(checkpoint=str(path), activation=activation))
        for activation in ("quickgelu", "gelu")
    )
    np.testing.assert_allclose(scores(right, PICTURES), wanted, atol=1e-4)
    assert np.abs(scores(wrong, PICTURES) - wanted).max() > 1e-3
    assert (right.provenance["activation"], right.provenance["crop"]) == ("quickgelu", 1.0)


def test_a_model_in_memory_scores_as_open_clip_does(library):
    model, _, transform = library.create_model_and_transforms("Tiny")
    images, tokenizer = (
        torch.stack([transform(one.pixels) for one in PICTURES]),
        library.get_tokenizer("Tiny"),
    )
    wanted = model.get_logits(images, tokenizer(CAPTIONS))[0].detach().numpy()
    for processor in ((transform, tokenizer), (tokenizer, transform)):
        with lent(model, processor, ModelOptions()) as scorer:
            np.testing.assert_allclose(scores(scorer, PICTURES), wanted, atol=1e-4)
    assert model.training


def test_lora_keys_are_refused(library, tmp_path):
    weights = tuned(library, "gelu")[0] | {"transformer.resblocks.0.attn.lora_A": torch.ones(4, 32)}
    torch.save(weights, path := tmp_path / "dac.pt")
    with pytest.raises(InputError, match="lora_A"):
        load_model("open_clip:Tiny", ModelOptions(checkpoint=str(path), activation="gelu"))


def test_a_tag_gets_its_own_activation(library, tmp_path, monkeypatch):
    weights, wanted = tuned(library, "quickgelu")
    torch.save(weights, path := tmp_path / "published.pt")
    monkeypatch.setitem(
        library.pretrained._PRETRAINED, "Tiny", {"first": {"file": str(path), "quick_gelu": True}}
    )
    scorer = load_model("open_clip:Tiny", ModelOptions(checkpoint="first"))
    np.testing.assert_allclose(scores(scorer, PICTURES), wanted, atol=1e-4)
    with pytest.raises(InputError, match=r"no such file, nor a tag.*first"):
        load_model("open_clip:Tiny", ModelOptions(checkpoint="absent.pt"))


def test_a_configuration_tells_the_activation_and_never_gives_random_weights(library, tmp_path):
    weights, wanted = tuned(library, "quickgelu")
    (tmp_path / "open_clip_config.json").write_text(json.dumps({"model_cfg": TINY | {"quick_gelu": True}}))
    name = f"open_clip:local-dir:{tmp_path}"
    with pytest.raises(SetupError, match="could not be loaded"):
        load_model(name, ModelOptions())
    torch.save(weights, path := tmp_path / "open_clip_pytorch_model.bin")
    for options in (ModelOptions(), ModelOptions(checkpoint=str(path))):
        np.testing.assert_allclose(scores(load_model(name, options), PICTURES), wanted, atol=1e-4)


@pytest.mark.parametrize("architecture", ["ViT-B-33", ""])
def test_an_unknown_architecture_is_named(library, architecture):
    with pytest.raises((OptionError, SetupError), match=f"open_clip.*{architecture}"):
        load_model(f"open_clip:{architecture}", ModelOptions(checkpoint="openai"))
