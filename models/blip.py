"""BLIP's matching head."""

from typing import Any

from torch import Tensor
from transformers import AutoProcessor, BlipForImageTextRetrieval

from .hub import from_pretrained, load_pretrained
from .interface import ModelOptions, Scorer
from .matching import MatchingScorer, PixelMatcher

SPARE = r"^(vision|text)_proj\."  # the contrastive head


class Blip(PixelMatcher):
    def __init__(self, model: BlipForImageTextRetrieval, processor: Any) -> None:
        max_tokens = min(35, model.config.get_text_config().max_position_embeddings)
        super().__init__(processor.tokenizer, max_tokens, processor.image_processor)
        self.vision, self.text, self.head = model.vision_model, model.text_encoder, model.itm_head

    def encode(self, prepared: Tensor) -> Tensor:
        return self.vision(self.placed(prepared)).last_hidden_state

    def fuse(self, encoded: Tensor, tokens: Tensor, mask: Tensor) -> Tensor:
        # A batch of one picture broadcasts over its captions.
        return self.text(tokens, attention_mask=mask, encoder_hidden_states=encoded).last_hidden_state[:, 0]


def load_named(name: str, options: ModelOptions) -> Scorer:
    model = load_pretrained(BlipForImageTextRetrieval, name, options, spare=SPARE)
    return MatchingScorer(Blip(model, from_pretrained(AutoProcessor, name, options)), name, "blip", options)
