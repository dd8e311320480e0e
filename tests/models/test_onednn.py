"""The layers that serve AVX-512 give PyTorch's own results. They run on any x86 processor."""

import platform

import pytest
import torch
from transformers import SiglipVisionConfig, SiglipVisionModel

from vlfoil.models.dual_kernels import fuse_activations
from vlfoil.models.onednn import PackedLinear, speed_up_linears
from vlfoil.models.word_encoder import WordEncoder
from vlfoil.schemas.options import EMBEDDER

pytestmark = pytest.mark.skipif(platform.machine() != "x86_64", reason="it needs an x86 processor")


def pretend(monkeypatch, capability):
    monkeypatch.setattr(torch.backends.cpu, "get_cpu_capability", lambda: capability)


@pytest.mark.parametrize(("capability", "packed"), [("AVX512", True), ("AVX2", False)])
def test_a_tower_keeps_its_states(monkeypatch, capability, packed):
    torch.manual_seed(0)
    sizes = {"hidden_size": 32, "intermediate_size": 64, "num_hidden_layers": 2, "num_attention_heads": 2}
    config, pixels = SiglipVisionConfig(image_size=32, **sizes), torch.randn(2, 3, 32, 32)
    tower = SiglipVisionModel(config).eval()
    pretend(monkeypatch, capability)
    with torch.no_grad():
        expected = tower(pixels).last_hidden_state
        speed_up_linears(tower.encoder)
        fuse_activations(tower.encoder.layers, config.hidden_act)
        torch.testing.assert_close(tower(pixels).last_hidden_state, expected, atol=1e-4, rtol=0)
    assert isinstance(tower.encoder.layers[0].mlp.fc1, PackedLinear) == packed


def test_words_keep_their_vectors(monkeypatch):
    vectors = []
    for capability in ("AVX512", "AVX2"):
        pretend(monkeypatch, capability)
        vectors.append(WordEncoder(EMBEDDER, "cpu").embed(["red", "fire hydrant", "to the left of"]))
    assert vectors[0] == pytest.approx(vectors[1], abs=1e-6)
