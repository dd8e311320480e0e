"""The networks that a stage may be handed. The pipeline supplies them, so that no stage imports torch."""

from collections.abc import Mapping, Sequence
from typing import Protocol

import numpy as np


class Encoders(Protocol):
    def embed_words(self, terms: Sequence[str]) -> np.ndarray:
        """A unit vector for each term, in float32."""

    def word_provenance(self) -> Mapping[str, str]:
        """The word encoder's name, device and weights, for `manifest.search`."""


class Embeddings:
    """Unit vectors for a set of terms, each embedded once."""

    def __init__(self, encoders: Encoders, terms: Sequence[str]) -> None:
        self.rows = {term: row for row, term in enumerate(sorted(set(terms)))}
        self.vectors = encoders.embed_words(list(self.rows))

    def of(self, terms: Sequence[str]) -> np.ndarray:
        return self.vectors[[self.rows[term] for term in terms]]
