import numpy as np
import pytest

from vlfoil.models.word_encoder import load_embedder
from vlfoil.schemas.options import EMBEDDER

_VECTORS = {}


@pytest.fixture(scope="module")
def embedded():
    """The terms that builds ask the real model for. Their vectors are kept, which makes builds quick."""
    model, asked = load_embedder(EMBEDDER).model, []
    encode = model.encode

    def remembering(terms, **options):
        asked.extend(terms)
        if new := [term for term in terms if term not in _VECTORS]:
            _VECTORS.update(zip(new, encode(new, **options), strict=True))
        return np.stack([_VECTORS[term] for term in terms])

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(model, "encode", remembering)
        yield asked
