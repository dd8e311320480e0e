import copy
import random
import shutil

import numpy as np
import pytest
import torch
import transformers
from PIL import Image

import vlfoil
from vlfoil.schemas.errors import OptionError, VlfoilError
from vlfoil.scoring.evaluate import evaluate
from vlfoil.storage.pictures import Pictures

from .score_helpers import Answers, ColourEncoders, image_name, write_colours


@pytest.fixture
def folder(tmp_path):
    return write_colours(tmp_path)


@pytest.fixture
def decoded(monkeypatch):
    images, load = [], Pictures.load
    monkeypatch.setattr(Pictures, "load", lambda self, image: images.append(image) or load(self, image))
    return images


def figures(folder, model, processor=None, **options):
    return evaluate(folder / "corpus", model, folder / "images", processor, **options).flat()


def in_memory(name):
    return (cls.from_pretrained(name) for cls in (transformers.AutoModel, transformers.AutoProcessor))


def random_states():
    return random.getstate(), np.random.get_state()[1].tolist(), torch.get_rng_state().tolist()


@pytest.mark.parametrize("family", ["clip", "siglip"])
def test_a_model_in_training_scores_as_its_folder_does_and_stays_as_it_was(folder, tiny, family):
    model, processor = in_memory(tiny[family])
    model.train().text_model.embeddings.eval()
    for layer in model.vision_model.encoder.layers:
        layer.self_attn.dropout = 0.5
    weights, files = copy.deepcopy(model.state_dict()), set(folder.rglob("*"))

    def state():
        layers = [(layer, layer.training, len(layer._forward_pre_hooks)) for layer in model.modules()]
        return layers, random_states(), torch.is_grad_enabled()

    before = state()
    found = figures(folder, model, processor)
    assert (state(), set(folder.rglob("*"))) == (before, files)
    torch.testing.assert_close(model.state_dict(), weights, rtol=0, atol=0)
    stored = vlfoil.score(
        folder / "corpus", tiny[family], folder / "images", out=folder / "run", precision="float32"
    )
    assert found == stored.flat()
    assert 0 < found["overall_low"] < found["overall"] < 1


def test_wrappers_are_seen_through_and_half_precision_is_kept(folder, tiny):
    model, processor = in_memory(tiny["siglip"])
    wrapped = torch.compile(torch.nn.DataParallel(model), backend="eager")
    assert figures(folder, wrapped, processor) == figures(folder, model)
    summary = evaluate(folder / "corpus", model.bfloat16(), folder / "images", processor, limit=8)
    assert (summary.rows, summary.provenance.model["precision"]) == (8, "bfloat16")
    with pytest.raises(OptionError, match="processor=AutoProcessor"):
        figures(folder, model, processor.tokenizer)


def test_a_lora_adapter_counts(folder, tiny):
    peft = pytest.importorskip("peft")
    model, processor = in_memory(tiny["clip"])
    plain = figures(folder, model, processor)
    settings = peft.LoraConfig(target_modules=["v_proj", "fc2"], init_lora_weights=False, lora_alpha=64)
    tuned = peft.get_peft_model(model, settings)
    assert plain != figures(folder, tuned, processor) == figures(folder, tuned.merge_and_unload(), processor)


def test_a_plugins_network_is_lent_without_dropout_or_gradients_even_if_it_fails(folder):
    class Trained(ColourEncoders):
        def encode_images(self, images):
            assert not (torch.is_grad_enabled() or self.trainer["net"].training)
            return super().encode_images(images) * (
                1 + random.random() + np.random.rand() + torch.rand(1).item()
            )

    plugin, before = Trained(), random_states()
    plugin.trainer = {"net": torch.nn.Dropout()}
    assert figures(folder, plugin)["overall"] == 1
    plugin.encode_texts = lambda captions: 1 / 0
    with pytest.raises(VlfoilError, match="ZeroDivisionError"):
        figures(folder, plugin)
    assert (plugin.trainer["net"].training, random_states()) == (True, before)


def test_later_calls_read_nothing_but_see_a_changed_picture(folder, decoded):
    class Scribbling(ColourEncoders):
        def encode_images(self, images):
            vectors = super().encode_images(images)
            images[0].putpixel((0, 0), (9, 9, 9))
            return vectors

    assert figures(folder, Scribbling())["overall"] == 1
    Image.new("RGB", (41, 30), "blue").save(folder / "images" / image_name(1))
    changed = figures(folder, Scribbling())
    assert (changed["overall"], len(decoded)) == (pytest.approx(88 / 96), 24)
    shutil.rmtree(folder)
    assert figures(folder, Scribbling()) == changed


def test_pictures_are_kept_only_within_the_bound(folder, decoded):
    model, five_pictures = Answers(lambda image, caption: len(caption)), 5 * 3 * 51 * 30
    figures(folder, model, cache_bytes=five_pictures)
    decoded.clear()
    figures(folder, model, cache_bytes=five_pictures)
    assert 7 <= len(set(decoded)) < 12
