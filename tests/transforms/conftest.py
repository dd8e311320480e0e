import numpy as np
import pytest

from vlfoil.models.word_encoder import load_embedder
from vlfoil.pipeline.encoders import LocalEncoders
from vlfoil.schemas.options import EMBEDDER

_VECTORS = {}


class _Encoders:
    """The real word encoder. Its vectors are kept, which makes builds quick."""

    def embed_words(self, terms):
        if new := [term for term in terms if term not in _VECTORS]:
            _VECTORS.update(zip(new, load_embedder(EMBEDDER).embed(new), strict=True))
        return np.stack([_VECTORS[term] for term in terms])

    def word_provenance(self):
        return {}


@pytest.fixture(scope="module")
def encoders():
    """For a stage that is called directly."""
    return _Encoders()


@pytest.fixture(scope="module")
def embedded(encoders):
    """The terms that builds ask the word encoder for."""
    asked = []

    def embed_words(_, terms):
        asked.extend(terms)
        return encoders.embed_words(terms)

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(LocalEncoders, "embed_words", embed_words)
        yield asked
