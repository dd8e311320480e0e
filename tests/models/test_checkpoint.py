import argparse
import sys
import types
import warnings

import numpy as np
import pytest
import torch
from safetensors.torch import save_file

from vlfoil.models.checkpoint import Checkpoint
from vlfoil.schemas.errors import InputError

WEIGHTS = {"weight": torch.arange(6.0).reshape(2, 3), "bias": torch.ones(2)}
OPTIMIZER = {"state": {0: {"exp_avg": torch.ones(2, 3)}}, "param_groups": [{"lr": np.float64(0.1)}]}


def loaded(path):
    Checkpoint(path, "a layer").load_into(layer := torch.nn.Linear(3, 2), {}, spare="^spare")
    return layer.weight.tolist()


@pytest.mark.parametrize("zipped", [True, False])
@pytest.mark.parametrize(
    "contents",
    [
        WEIGHTS,
        {key: value.half() for key, value in WEIGHTS.items()},
        {f"module._orig_mod.{key}": value for key, value in WEIGHTS.items()},
        {"epoch": np.int64(3), "name": "run", "state_dict": WEIGHTS, "optimizer": OPTIMIZER},
        {"model": WEIGHTS, "args": argparse.Namespace(lr=1), "recalls": np.ones(3), "step": torch.tensor(7)},
        {"model_state_dict": WEIGHTS, "state_dict_ema": WEIGHTS, "rng_state": torch.get_rng_state()},
    ],
)
def test_files_as_training_scripts_save_them(tmp_path, contents, zipped):
    torch.save(contents, tmp_path / "last.pt", _use_new_zipfile_serialization=zipped)
    assert loaded(tmp_path / "last.pt") == WEIGHTS["weight"].tolist()


def test_scalars_saved_under_numpy_1(tmp_path):
    torch.save(
        {"state_dict": WEIGHTS, "best": np.float32(1)},
        path := tmp_path / "old.pt",
        _use_new_zipfile_serialization=False,
    )
    assert b"numpy._core" in path.read_bytes()
    path.write_bytes(path.read_bytes().replace(b"numpy._core", b"numpy.core"))
    assert loaded(path) == WEIGHTS["weight"].tolist()


def test_a_lightning_checkpoint_that_names_its_callbacks_class(tmp_path, monkeypatch):
    home = "pytorch_lightning.callbacks.model_checkpoint"
    callback = type("ModelCheckpoint", (), {"__module__": home})
    with monkeypatch.context() as patch:
        for name in ("pytorch_lightning", home):
            patch.setitem(sys.modules, name, types.SimpleNamespace(ModelCheckpoint=callback))
        torch.save(
            {"state_dict": WEIGHTS, "callbacks": {callback: {"best": torch.tensor(1.0)}}}, tmp_path / "a.ckpt"
        )
    assert loaded(tmp_path / "a.ckpt") == WEIGHTS["weight"].tolist()


def test_safetensors_alone_or_in_a_folder(tmp_path):
    save_file(WEIGHTS, tmp_path / "model.safetensors")
    assert loaded(tmp_path) == loaded(tmp_path / "model.safetensors") == WEIGHTS["weight"].tolist()


@pytest.mark.parametrize(
    "contents",
    [WEIGHTS | {"lora_A": torch.ones(1, 3)}, {"state_dict": WEIGHTS, "lora": {"down": torch.ones(1, 3)}}],
)
def test_lora_weights_are_never_ignored(tmp_path, contents):
    torch.save(contents, tmp_path / "tuned.pt")
    with pytest.raises(InputError, match=r"nothing uses \(lora.*Merge the LoRA"):
        loaded(tmp_path / "tuned.pt")


def test_no_code_in_a_checkpoint_runs(tmp_path):
    class Writes:
        def __reduce__(self):
            return open, (str(tmp_path / "ran"), "w")

    torch.save({"state_dict": WEIGHTS, "extra": Writes()}, tmp_path / "model.pt")
    with pytest.raises(InputError, match="would run code"):
        loaded(tmp_path / "model.pt")
    assert not (tmp_path / "ran").exists()


def test_a_torchscript_file_says_what_to_give_instead(tmp_path):
    with warnings.catch_warnings(action="ignore"):
        torch.jit.trace(torch.nn.Linear(3, 2), torch.ones(3)).save(tmp_path / "ViT-B-32.pt")
    with pytest.raises(InputError, match=r"TorchScript.*openai/clip"):
        loaded(tmp_path / "ViT-B-32.pt")


@pytest.mark.parametrize(
    "damage", [lambda data: b"", lambda data: data[:300], lambda data: b"<!DOCTYPE html>"]
)
def test_a_failed_download_is_named(tmp_path, damage):
    torch.save(WEIGHTS, path := tmp_path / "model.pth")
    path.write_bytes(damage(path.read_bytes()))
    with pytest.raises(InputError, match=r"model\.pth: it is cut short, or is no PyTorch checkpoint"):
        loaded(path)
