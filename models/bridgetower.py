"""BridgeTower's matching head."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from torch import Tensor, nn
from transformers import AutoProcessor, BridgeTowerForImageAndTextRetrieval

from .hub import from_pretrained, load_pretrained
from .interface import ModelOptions, Scorer
from .matching import MatchingScorer, PixelMatcher

SPARE = r"^(mlm_score|itc_\w+_head)\.|^logit_scale$"  # the heads of other losses


class _Replay(nn.Module):
    """Stands in for a layer whose output is already known."""

    def __init__(self, output: Tensor) -> None:
        super().__init__()
        self.output = output

    def forward(self, _: Tensor) -> Tensor:
        return self.output


class BridgeTower(PixelMatcher):
    """The stock model runs its image tower for each caption, so here the tower's outputs are replayed."""

    def __init__(self, model: BridgeTowerForImageAndTextRetrieval, processor: Any) -> None:
        text = model.config.get_text_config()
        max_tokens = text.max_position_embeddings - text.pad_token_id - 1  # RoBERTa counts from there
        super().__init__(processor.tokenizer, max_tokens, processor.image_processor)
        self.crop = 1.0 if self.processor.do_center_crop else None
        self.bridges, self.head = model.bridgetower, model.itm_score

    def encode(self, prepared: Tensor) -> list[Tensor]:
        """Each layer's output, by patch, picture and width."""
        tower = self.bridges.vision_model.visual
        states = [tower.forward_pre(self.placed(prepared))]
        for layer in tower.transformer.resblocks:
            states.append(layer(states[-1]))
        return states

    @contextmanager
    def picked(self, encoded: list[Tensor], pictures: Tensor) -> Iterator[list[Tensor]]:
        yield [state[:, pictures] for state in encoded]

    def fuse(self, encoded: list[Tensor], tokens: Tensor, mask: Tensor) -> Tensor:
        patches, *outputs = (state.expand(-1, len(tokens), -1) for state in encoded)
        stack = self.bridges.vision_model.visual.transformer
        layers, stack.resblocks = stack.resblocks, nn.ModuleList(map(_Replay, outputs))
        try:
            return self.bridges(tokens, mask.long(), image_embeds=patches.transpose(0, 1)).pooler_output
        finally:
            stack.resblocks = layers


def load_named(name: str, options: ModelOptions) -> Scorer:
    model = load_pretrained(BridgeTowerForImageAndTextRetrieval, name, options, spare=SPARE)
    matcher = BridgeTower(model, from_pretrained(AutoProcessor, name, options))
    return MatchingScorer(matcher, name, "bridgetower", options)
