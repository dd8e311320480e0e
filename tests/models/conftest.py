import pytest
import torch

from vlfoil.models.interface import ModelOptions
from vlfoil.models.loading import load_model

from .inputs import write_features
from .layouts import HEADS, VOCABULARY


@pytest.fixture(autouse=True)
def one_thread():
    """Tiny models spend longer waking threads than multiplying."""
    threads = torch.get_num_threads()
    torch.set_num_threads(1)
    yield
    torch.set_num_threads(threads)


@pytest.fixture(scope="session")
def tokenizer():
    from transformers import BertTokenizer

    return BertTokenizer(vocab={word: number for number, word in enumerate(VOCABULARY)}, do_lower_case=False)


@pytest.fixture(scope="session")
def family_options(tmp_path_factory, tokenizer):
    """The options, beside its checkpoint, that a family's tiny model needs."""
    folder = tmp_path_factory.mktemp("inputs")
    tokenizer.save_pretrained(folder / "tokenizer")
    features = {name: str(write_features(folder / name, name)) for name in ("lxmert", "uniter", "oscar")}
    return lambda family: {
        "heads": HEADS,
        "tokenizer": str(folder / "tokenizer"),
        "features": features.get(family),
    }


@pytest.fixture
def load(tmp_path, family_options):
    """Save a checkpoint's contents, and load them as a family."""

    def save_and_load(family, contents, **options):
        (path := tmp_path / "model.pth").unlink(missing_ok=True)
        torch.save(contents, path)
        return load_model(
            family, ModelOptions(**{"checkpoint": str(path)} | family_options(family) | options)
        )

    return save_and_load
