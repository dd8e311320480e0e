import sys
from pathlib import Path

import pytest

from .build_helpers import save_tiny_encoder

sys.path.insert(0, str(Path(__file__).parent))  # workers import the toy stages by name


@pytest.fixture
def toy(monkeypatch):
    """Builds run the toy stages, and load no model."""
    import toy_graph

    from vlfoil.pipeline import graph
    from vlfoil.pipeline.encoders import LocalEncoders

    monkeypatch.setattr(graph, "corpus_rows", toy_graph.corpus_rows)
    monkeypatch.setattr(LocalEncoders, "warm_up", str)


@pytest.fixture(scope="session")
def tiny_encoder(tmp_path_factory):
    return save_tiny_encoder(tmp_path_factory.mktemp("encoder"))
