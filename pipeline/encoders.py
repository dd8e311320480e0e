"""The networks that the pipeline hands to a stage. Only a process that calls one loads torch."""

import os
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ..models.word_encoder import embed, load_embedder
from ..schemas.options import Recipe
from .picture_files import PictureFiles


def public_name(model: str) -> str:
    """A model's name without the folders above it, as a manifest is published."""
    path, colon, member = model.partition(":")  # a plug-in is `FILE.py:NAME`
    for local, rest in ((model, ""), (path, colon + member)):
        if os.path.exists(local) or (local == path and os.path.isabs(local)):
            return os.path.basename(os.path.abspath(local)) + rest
    return model


@dataclass(frozen=True)
class LocalEncoders:
    recipe: Recipe
    files: PictureFiles
    device: str | None

    def warm_up(self) -> None:
        load_embedder(self.recipe.embedder, self.device)

    def embed_words(self, terms: Sequence[str]) -> np.ndarray:
        return embed(load_embedder(self.recipe.embedder, self.device).model, terms)

    def word_provenance(self) -> dict[str, str]:
        model, weights_hash = load_embedder(self.recipe.embedder, self.device)
        return {
            "embedder": public_name(self.recipe.embedder),
            "embedder_device": model.device.type,
            "embedder_sha256": weights_hash,
        }
