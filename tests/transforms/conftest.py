import numpy as np
import pytest

from vlfoil.models.word_encoder import WordEncoder, load_embedder
from vlfoil.schemas.options import EMBEDDER

_VECTORS = {}


@pytest.fixture(scope="module")
def embedded():
    """The terms that builds ask the real model for. Their vectors are kept, which makes builds quick."""
    asked, embed = [], WordEncoder.embed

    def remembering(encoder, terms):
        asked.extend(terms)
        if new := [term for term in terms if term not in _VECTORS]:
            _VECTORS.update(zip(new, embed(encoder, new), strict=True))
        return np.stack([_VECTORS[term] for term in terms])

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(WordEncoder, "embed", remembering)
        yield asked


class _Encoders:
    def embed_words(self, terms):
        return load_embedder(EMBEDDER).embed(terms)

    def word_provenance(self):
        return {}


@pytest.fixture(scope="module")
def encoders(embedded):
    """The real word encoder, for a stage that is called directly."""
    return _Encoders()
