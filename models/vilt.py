"""ViLT: one transformer over words and patches."""

import math
from typing import Any

import torch
from torch import Tensor, nn
from transformers import (
    AutoProcessor,
    ViltConfig,
    ViltForImageAndTextRetrieval,
    ViltImageProcessorPil,
    ViltModel,
)
from transformers.initialization import no_init_weights

from .bert import UNCASED, load_tokenizer, text_sizes
from .checkpoint import Checkpoint
from .hub import from_pretrained, load_pretrained
from .interface import ModelOptions, Scorer
from .matching import MatchingScorer, PixelMatcher

KEYS = {
    r"^vilt\.embeddings\.cls_token": "transformer.cls_token",
    r"^vilt\.embeddings\.position_embeddings": "transformer.pos_embed",
    r"^vilt\.embeddings\.patch_embeddings\.projection": "transformer.patch_embed.proj",
    r"^vilt\.embeddings\.": "",
    r"^vilt\.layernorm": "transformer.norm",
    r"^vilt\.pooler": "pooler",
    r"^vilt\.encoder\.layer": "transformer.blocks",
    r"layernorm_before": "norm1",
    r"layernorm_after": "norm2",
    r"attention\.attention\.(query|key|value)": "attn.qkv",
    r"attention\.output\.dense": "attn.proj",
    r"intermediate\.dense": "mlp.fc1",
    r"output\.dense": "mlp.fc2",
}
# The heads of other losses. A retrieval file keeps the matching head that its own head grew from.
SPARE = r"^(mlm_score|mpp_score|itm_score)\.|^transformer\.mask_token$"


class Vilt(PixelMatcher):
    def __init__(self, tokenizer: Any, processor: Any, vilt: ViltModel, head: nn.Module) -> None:
        super().__init__(tokenizer, vilt.config.max_position_embeddings, processor)
        self.vilt, self.head = vilt, head

    def encode(self, prepared: Tensor) -> Tensor:
        pixels = self.placed(prepared)
        embedded, _, (places, (_, columns)) = self.vilt.embeddings.visual_embed(
            pixels, torch.ones_like(pixels[:, 0]), max_image_length=-1
        )
        # The patches come shuffled, which would make the rounding differ from run to run.
        order = (places[..., 0] * columns + places[..., 1]).argsort().to(embedded.device)
        return torch.cat([embedded[:, :1], embedded[:, 1:].take_along_dim(order[..., None], 1)], dim=1)

    def fuse(self, encoded: Tensor, tokens: Tensor, mask: Tensor) -> Tensor:
        patches = encoded.expand(len(tokens), -1, -1)
        seen = tokens.new_ones(patches.shape[:2])
        return self.vilt(tokens, mask.long(), image_embeds=patches, pixel_mask=seen).pooler_output


def load(family: str, options: ModelOptions) -> Scorer:
    checkpoint = Checkpoint(str(options.checkpoint), "ViLT")
    settings = checkpoint.contents.get("hyper_parameters", {}).get("config", {})
    patch = checkpoint.size("transformer.patch_embed.proj.weight", 2)
    config = ViltConfig(
        num_hidden_layers=settings.get("num_layers") or checkpoint.depth("transformer.blocks.N"),
        patch_size=patch,
        image_size=patch * math.isqrt(checkpoint.size("transformer.pos_embed", 1) - 1),
        layer_norm_eps=1e-6,
        **text_sizes(checkpoint, options, settings.get("num_heads")),
    )
    processor = ViltImageProcessorPil(size={"shortest_edge": settings.get("image_size", 384)})
    head, classes = ("rank_output", 1) if "rank_output" in checkpoint else ("itm_score.fc", 2)
    tokenizer = load_tokenizer(UNCASED, config.vocab_size, options)
    with no_init_weights():
        matcher = Vilt(tokenizer, processor, ViltModel(config), nn.Linear(config.hidden_size, classes))
    matcher.vilt.embeddings.text_embeddings.LayerNorm.eps = 1e-12  # the words' norm is BERT's, not the ViT's
    checkpoint.load_into(matcher, KEYS | {"^head": head}, SPARE)
    return MatchingScorer(matcher, family, family, options, heads=config.num_attention_heads)


def load_named(name: str, options: ModelOptions) -> Scorer:
    model = load_pretrained(ViltForImageAndTextRetrieval, name, options, spare=SPARE)
    return MatchingScorer(
        of_stock_class(model, from_pretrained(AutoProcessor, name, options)), name, "vilt", options
    )


def of_stock_class(model: ViltForImageAndTextRetrieval, processor: Any) -> Vilt:
    return Vilt(processor.tokenizer, processor.image_processor, model.vilt, model.rank_output)
