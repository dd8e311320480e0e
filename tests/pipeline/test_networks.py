"""Which process loads which library."""

import os
import subprocess
import sys
from contextlib import closing
from types import SimpleNamespace

import numpy as np
import pytest
import torch
from sentence_transformers import SentenceTransformer

import vlfoil
from vlfoil.models import word_encoder
from vlfoil.models.word_encoder import load_embedder
from vlfoil.pipeline import launch
from vlfoil.pipeline.encoders import public_name
from vlfoil.schemas.errors import SetupError
from vlfoil.schemas.options import EMBEDDER
from vlfoil.transforms.encoders import Embeddings

from .build_helpers import apples

WATCH_IMPORTS = """
import os, sys

def record(event, arguments):
    if event == "import" and arguments[0] in ("torch", "faiss"):
        with open(os.environ["IMPORTS"], "a") as log:
            print(os.getpid(), arguments[0], file=log)

sys.addaudithook(record)
"""


def test_on_macos_no_process_has_both_faiss_and_torch_and_a_second_build_needs_no_torch(
    tmp_path, monkeypatch
):
    def build(out):
        log.write_text("")
        manifest = vlfoil.build(data, tmp_path / out, workers=1)
        return manifest, dict(line.split()[::-1] for line in log.read_text().splitlines())

    data, log = apples(tmp_path / "data"), tmp_path / "imports"
    (tmp_path / "sitecustomize.py").write_text(WATCH_IMPORTS)
    for name, value in {"PYTHONPATH": tmp_path, "IMPORTS": log, "VLFOIL_CACHE": tmp_path / "cache"}.items():
        monkeypatch.setenv(name, str(value))
    monkeypatch.setattr(launch, "keeps_torch_apart", lambda: True)
    monkeypatch.setitem(
        sys.modules, "faiss", type(sys)("faiss")
    )  # the caller has torch, so it must not search
    monkeypatch.setattr("vlfoil.pipeline.build.find_spec", bool)
    first, processes = build("first")
    assert len({processes["torch"], processes["faiss"], str(os.getpid())}) == 3
    assert f"{processes['faiss']} torch" not in log.read_text()
    second, processes = build("second")
    assert (second, list(processes)) == (first, ["faiss"])


def test_the_launcher_imports_neither_torch_nor_faiss():
    code = "import sys, vlfoil.pipeline.launch; print({'torch', 'faiss', 'apache_beam'} & sys.modules.keys())"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"


def test_a_bfloat16_embedder_runs_in_float32(tmp_path):
    SentenceTransformer(EMBEDDER).to(torch.bfloat16).save(str(tmp_path))
    lowered, exact = (
        load_embedder(name).embed(["red", "fire hydrant"]) for name in (str(tmp_path), EMBEDDER)
    )
    assert lowered.dtype == np.float32
    assert lowered == pytest.approx(exact, abs=0.01)


def test_a_folder_that_holds_the_default_embedder_is_the_same_model(tmp_path):
    SentenceTransformer(EMBEDDER).save(str(tmp_path))
    saved, named = load_embedder(str(tmp_path)), load_embedder(EMBEDDER)
    terms = ["Café au lait", "fire-hydrant", "寿司", "[SEP]", "", "red"]
    assert saved.provenance == named.provenance
    assert saved.embed(terms) == pytest.approx(named.embed(terms), abs=1e-6)

    (tmp_path / "model.safetensors").write_bytes(b"cut off")
    with pytest.raises(SetupError, match="are damaged"):
        load_embedder(str(tmp_path))


def test_the_default_embedder_needs_no_transformers():
    code = (
        "import sys; from vlfoil.models.word_encoder import load_embedder; "
        f"load_embedder({EMBEDDER!r}).embed(['red']); print('transformers' in sys.modules)"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "False\n"


def test_terms_embedded_in_steps_have_the_librarys_own_vectors(monkeypatch):
    monkeypatch.setattr(word_encoder, "_BATCH_TOKENS", 8)
    terms = ["dog", "fire hydrant", "red", "cat", "to the left of", "zebra", "aardwolf " * 300, "sitting on"]
    encoders = SimpleNamespace(embed_words=load_embedder(EMBEDDER).embed)
    with closing(Embeddings(encoders)) as embeddings:
        for step in (terms[:3], terms[:2], terms[2:]):
            embeddings.request(step)
        expected = SentenceTransformer(EMBEDDER).encode(terms, batch_size=1, normalize_embeddings=True)
        assert embeddings.of(terms) == pytest.approx(expected, abs=1e-5)
        assert len(embeddings.vectors()) == len(terms)


def test_a_models_public_name_holds_no_folder(tmp_path, monkeypatch):
    (tmp_path / "secret/model").mkdir(parents=True)
    (tmp_path / "secret/plugin.py").touch()
    monkeypatch.chdir(tmp_path)
    for given in (f"{tmp_path}/secret/model/", "secret/model", "./secret/../secret/model", "/absent/model"):
        assert public_name(given) == "model"
    assert public_name("secret/plugin.py:Mine") == "plugin.py:Mine"
    for name in (EMBEDDER, "open_clip:hf-hub:laion/CLIP", "package.module:Mine"):
        assert public_name(name) == name
