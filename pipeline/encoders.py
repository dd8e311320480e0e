"""The networks that the pipeline hands to a stage. Only a process that calls one loads torch."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ..models.word_encoder import embed, load_embedder


@dataclass(frozen=True)
class LocalEncoders:
    embedder: str

    def embed_words(self, terms: Sequence[str]) -> np.ndarray:
        return embed(load_embedder(self.embedder).model, terms)

    def word_provenance(self) -> dict[str, str]:
        model, weights_hash = load_embedder(self.embedder)
        return {
            "embedder": self.embedder,
            "embedder_device": model.device.type,
            "embedder_sha256": weights_hash,
        }
