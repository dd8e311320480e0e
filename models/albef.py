"""ALBEF and TCL, which share a layout: a ViT, then a BERT whose upper layers attend to it."""

import math
from typing import Any

from torch import Tensor, nn
from transformers import BertConfig, BlipImageProcessorPil, BlipTextConfig, BlipVisionConfig, BlipVisionModel
from transformers.initialization import no_init_weights
from transformers.models.bert.modeling_bert import BertEmbeddings, BertLayer
from transformers.models.blip.modeling_blip_text import BlipTextLayer

from .bert import UNCASED, load_tokenizer, text_sizes
from .checkpoint import Checkpoint
from .interface import ModelOptions, Scorer
from .matching import MatchingScorer, PixelMatcher, Tokens, additive

KEYS = {
    r"^vision\.embeddings\.class_embedding": "visual_encoder.cls_token",
    r"^vision\.embeddings\.position_embedding": "visual_encoder.pos_embed",
    r"^vision\.embeddings\.patch_embedding": "visual_encoder.patch_embed.proj",
    r"^vision\.post_layernorm": "visual_encoder.norm",
    r"^vision\.encoder\.layers": "visual_encoder.blocks",
    r"self_attn\.qkv": "attn.qkv",
    r"self_attn\.projection": "attn.proj",
    r"layer_norm([12])": r"norm\1",
    r"^embeddings": "text_encoder.bert.embeddings",
    r"^layers": "text_encoder.bert.encoder.layer",
    r"^head": "itm_head",
}
RETRIEVAL_KEYS = KEYS | {r"\.bert\.": "."}
# Momentum copies, queues, and the heads of the contrastive and masked-word losses.
SPARE = (
    r"^(visual_encoder|text_encoder|vision_proj|text_proj)_m\.|^(image|text|idx)_queue$|^queue_ptr$|^temp$"
    r"|^(vision|text)_proj\.|^text_encoder\.(cls|(bert\.)?pooler)\."
)

_CLEANING = str.maketrans("-/", "  ", ",.'!?\"()*#:;~")


class Albef(PixelMatcher):
    def __init__(
        self, tokenizer: Any, max_tokens: int, vision: BlipVisionConfig, text: BertConfig, first_fusion: int
    ) -> None:
        size: Any = {"height": vision.image_size, "width": vision.image_size}
        super().__init__(tokenizer, max_tokens, BlipImageProcessorPil(size=size))
        # BLIP's layer, as BERT's own turns causal once it is given cross-attention.
        fusion = BlipTextConfig(
            hidden_size=text.hidden_size,
            intermediate_size=text.intermediate_size,
            num_attention_heads=text.num_attention_heads,
            encoder_hidden_size=vision.hidden_size,
        )
        self.first_fusion = first_fusion
        self.vision = BlipVisionModel(vision)
        self.embeddings = BertEmbeddings(text)
        self.layers = nn.ModuleList(
            BertLayer(text, number) if number < first_fusion else BlipTextLayer(fusion, number)
            for number in range(text.num_hidden_layers)
        )
        self.head = nn.Linear(text.hidden_size, 2)

    def encode(self, prepared: Tensor) -> Tensor:
        return self.vision(self.placed(prepared)).last_hidden_state

    def tokenize(self, caption: str, encoded: Any) -> Tokens:
        """The authors strip punctuation, and end with no [SEP]."""
        words = self.word_pieces(caption.lower().translate(_CLEANING))
        return (self.tokenizer.cls_token_id, *words[: self.max_tokens - 1])

    def fuse(self, encoded: Tensor, tokens: Tensor, mask: Tensor) -> Tensor:
        states, bias = self.embeddings(tokens), additive(mask)
        for number, layer in enumerate(self.layers):
            # A batch of one picture broadcasts: its keys and values are computed once.
            picture = encoded if number >= self.first_fusion else None
            states = layer(states, attention_mask=bias, encoder_hidden_states=picture)
        return states[:, 0]


def load(family: str, options: ModelOptions) -> Scorer:
    checkpoint = Checkpoint(str(options.checkpoint), family.upper())
    pretraining = "text_encoder.bert." in checkpoint
    sizes = text_sizes(checkpoint, options)
    text = BertConfig(num_hidden_layers=checkpoint.depth("encoder.layer.N"), **sizes)
    patch = checkpoint.size("visual_encoder.patch_embed.proj.weight", 2)
    vision = BlipVisionConfig(
        hidden_size=checkpoint.size("visual_encoder.blocks.*.attn.proj.weight", 0),
        intermediate_size=checkpoint.size("visual_encoder.blocks.*.mlp.fc1.weight", 0),
        num_hidden_layers=checkpoint.depth("blocks.N"),
        num_attention_heads=text.num_attention_heads,
        patch_size=patch,
        image_size=patch * math.isqrt(checkpoint.size("visual_encoder.pos_embed", 1) - 1),
        layer_norm_eps=1e-6,
    )
    tokenizer = load_tokenizer(UNCASED, text.vocab_size, options)
    max_tokens = min(25 if pretraining else 30, text.max_position_embeddings)
    first_fusion = checkpoint.layers("encoder.layer.N.crossattention")[0]
    with no_init_weights():
        matcher = Albef(tokenizer, max_tokens, vision, text, first_fusion)
    checkpoint.load_into(matcher, KEYS if pretraining else RETRIEVAL_KEYS, SPARE)
    return MatchingScorer(matcher, family, family, options, heads=text.num_attention_heads)
