"""OSCAR and VinVL: one BERT over words, the detector's tags and regions."""

import json
from typing import Any, NamedTuple

from torch import Tensor, nn
from transformers import BertConfig, BertModel
from transformers.initialization import no_init_weights

from ..schemas.errors import InputError, OptionError
from .bert import UNCASED, load_tokenizer, text_sizes
from .checkpoint import Checkpoint
from .interface import ModelOptions, Picture, Scorer
from .matching import Tokens
from .region_matching import RegionMatcher, read_together
from .regions import OSCAR, Regions

KEYS = {r"^looks\.0": "bert.img_embedding", r"^looks\.1": "bert.LayerNorm"}
SPARE = r"^cls\."  # the masked-word head, and the pre-training head in a retrieval file

_BOX_VALUES = 6
_VINVL_REGIONS = 70


class _Encoded(NamedTuple):
    regions: Tensor
    tags: list[int]


class Oscar(RegionMatcher):
    def __init__(self, checkpoint: Checkpoint, options: ModelOptions) -> None:
        settings = _read_settings(checkpoint)
        config = BertConfig(
            num_hidden_layers=settings.get("num_hidden_layers") or checkpoint.depth("encoder.layer.N"),
            **text_sizes(checkpoint, options, settings.get("num_attention_heads")),
        )
        retrieval = "classifier" in checkpoint
        inputs, width = checkpoint.size("bert.img_embedding.weight", 1), config.hidden_size
        tokenizer = load_tokenizer(UNCASED, config.vocab_size, options)
        max_tokens = min(70 if retrieval else 35, config.max_position_embeddings)
        super().__init__(tokenizer, max_tokens, inputs - _BOX_VALUES, options)
        self.retrieval = retrieval
        self.head_key, self.match_class = ("classifier", 1) if retrieval else ("cls.seq_relationship", 0)
        with no_init_weights():
            self.bert = BertModel(config)
        self.looks = nn.Sequential(nn.Linear(inputs, width))
        if settings.get("use_img_layernorm", "bert.LayerNorm" in checkpoint):
            self.looks.append(nn.LayerNorm(width, settings.get("img_layer_norm_eps", 1e-12)))
        # Any other head was trained for another task, and is refused for its shape.
        classes = checkpoint.size(f"{self.head_key}.(weight|bias)", 0)
        self.head = nn.Linear(width, classes if classes in ((1, 2) if retrieval else (2, 3)) else 2)
        self.max_regions = _VINVL_REGIONS if retrieval and len(self.looks) > 1 else 50

    def select(self, regions: Regions, picture: Picture) -> Regions:
        if regions.layout != OSCAR:
            raise OptionError(
                f"OSCAR needs --features in its own layout, and these are in {regions.layout}'s."
            )
        if regions.tags is None:
            raise InputError(
                str(self.features.path), "", f"no tags for {picture.image}", "Check predictions.tsv"
            )
        return regions.first(self.max_regions)

    def encode(self, regions: Regions) -> _Encoded:
        values = self.batch_of_one(regions.features, regions.boxes, regions.sides)
        return _Encoded(self.looks(values), self.word_pieces(" ".join(regions.tags or ())))

    def tokenize(self, caption: str, encoded: _Encoded) -> Tokens:
        if not encoded.tags:
            return super().tokenize(caption, encoded)
        room = self.max_tokens - 3
        # Retrieval cuts the tags first. Pre-training cuts the longer part, and the tags when they are level.
        most_words = room if self.retrieval else max(room - len(encoded.tags), room - room // 2)
        words, separator = self.word_pieces(caption)[:most_words], self.tokenizer.sep_token_id
        return (self.tokenizer.cls_token_id, *words, separator, *encoded.tags[: room - len(words)], separator)

    def fuse(self, encoded: _Encoded, tokens: Tensor, mask: Tensor) -> Tensor:
        separators = (tokens == self.tokenizer.sep_token_id).long()
        segments = (separators.cumsum(1) - separators).clamp(max=1)
        return read_together(self.bert, self.bert.embeddings(tokens, segments), mask, encoded.regions)


def _read_settings(checkpoint: Checkpoint) -> dict[str, Any]:
    path = checkpoint.path.with_name("config.json")
    try:
        settings = json.loads(path.read_bytes()) if path.is_file() else {}
    except ValueError as error:
        raise InputError(str(path), "", f"it is not JSON ({error})", "Unpack the checkpoint again") from None
    return settings if "img_feature_dim" in settings else {}  # else it is some other model's


def load(family: str, options: ModelOptions) -> Scorer:
    checkpoint = Checkpoint(str(options.checkpoint), "OSCAR")
    matcher = Oscar(checkpoint, options)
    if not matcher.features.has_tags:
        remedy = "Give regions in OSCAR's layout, with their predictions.tsv beside them"
        raise InputError(
            str(options.features), "", "OSCAR needs the detector's tags, and none are there", remedy
        )
    checkpoint.load_into(matcher, KEYS | {"^head": matcher.head_key}, SPARE)
    heads = matcher.bert.config.num_attention_heads
    return matcher.scorer(family, family, options, heads=heads, regions=matcher.max_regions)
