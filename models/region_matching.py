"""What the models that read detected regions have in common."""

from typing import Any

import numpy as np
import torch
from torch import Tensor
from transformers import BertModel

from ..schemas.errors import OptionError
from .features import open_features
from .interface import ModelOptions, Picture
from .matching import Matcher, MatchingScorer, additive
from .regions import Regions


class RegionMatcher(Matcher):
    def __init__(self, tokenizer: Any, max_tokens: int, feature_size: int, options: ModelOptions) -> None:
        super().__init__(tokenizer, max_tokens)
        self.features, self.feature_size = open_features(str(options.features)), feature_size

    def prepare(self, picture: Picture, options: ModelOptions) -> Regions:
        regions = self.features.read(picture)
        if (size := regions.features.shape[1]) != self.feature_size:
            raise OptionError(
                f"The regions of {picture.image} have {size} values each, and the model takes "
                f"{self.feature_size}. Give --features from the detector that it was trained with."
            )
        return self.select(regions, picture)

    def select(self, regions: Regions, picture: Picture) -> Regions:
        """The regions that the model's authors would show it."""
        raise NotImplementedError

    def batch_of_one(self, *columns: np.ndarray) -> Tensor:
        return torch.from_numpy(np.hstack(columns))[None].to(self.device)

    def scorer(self, name: str, family: str, options: ModelOptions, **facts: Any) -> MatchingScorer:
        return MatchingScorer(self, name, family, options, feature_files=self.features.stamp, **facts)


def read_together(bert: BertModel, words: Tensor, mask: Tensor, regions: Tensor) -> Tensor:
    """BERT's pooled output for embedded captions, each followed by the picture's embedded regions."""
    regions = regions.expand(len(words), -1, -1)
    mask = torch.cat([mask, mask.new_ones(regions.shape[:2])], dim=1)
    states = bert.encoder(torch.cat([words, regions], dim=1), additive(mask)).last_hidden_state
    assert bert.pooler is not None
    return bert.pooler(states)
