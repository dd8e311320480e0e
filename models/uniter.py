"""UNITER: one BERT over cased words and regions."""

import numpy as np
from torch import Tensor, nn
from transformers import BertConfig, BertModel
from transformers.initialization import no_init_weights

from .bert import CASED, load_tokenizer, text_sizes
from .checkpoint import Checkpoint
from .interface import ModelOptions, Picture, Scorer
from .region_matching import RegionMatcher, read_together
from .regions import OSCAR, Regions

KEYS = {
    r"^bert": "uniter",
    r"^looks\.0": "uniter.img_embeddings.img_linear",
    r"^looks\.1": "uniter.img_embeddings.img_layer_norm",
    r"^place\.0": "uniter.img_embeddings.pos_linear",
    r"^place\.1": "uniter.img_embeddings.pos_layer_norm",
    r"^norm": "uniter.img_embeddings.LayerNorm",
}
# The parts of other losses. A retrieval file keeps the matching head that its own head grew from.
SPARE = r"^(cls|feat_regress|region_classifier|itm_output|uniter\.img_embeddings\.mask_embedding)\."

_CONFIDENT, _FEWEST, _MOST = 0.2, 10, 100


class Uniter(RegionMatcher):
    def __init__(self, config: BertConfig, feature_size: int, classes: int, options: ModelOptions) -> None:
        tokenizer = load_tokenizer(CASED, config.vocab_size, options)
        super().__init__(tokenizer, min(62, config.max_position_embeddings), feature_size, options)
        width = config.hidden_size
        with no_init_weights():
            self.bert = BertModel(config)
        self.looks = nn.Sequential(nn.Linear(feature_size, width), nn.LayerNorm(width, 1e-12))
        self.place = nn.Sequential(nn.Linear(7, width), nn.LayerNorm(width, 1e-12))
        self.norm = nn.LayerNorm(width, 1e-12)
        self.head = nn.Linear(width, classes)

    def select(self, regions: Regions, picture: Picture) -> Regions:
        if regions.confidence is None:
            return regions.first(_MOST)
        return regions.first(int(np.clip((regions.confidence > _CONFIDENT).sum(), _FEWEST, _MOST)))

    def encode(self, regions: Regions) -> Tensor:
        boxes = regions.boxes
        sides = boxes[:, 2:] - boxes[:, :2] if regions.layout == OSCAR else regions.sides
        place = self.place(self.batch_of_one(boxes, sides, sides.prod(axis=1, keepdims=True)))
        kind = self.bert.embeddings.token_type_embeddings.weight[1]
        return self.norm(self.looks(self.batch_of_one(regions.features)) + place + kind)

    def fuse(self, encoded: Tensor, tokens: Tensor, mask: Tensor) -> Tensor:
        return read_together(self.bert, self.bert.embeddings(tokens), mask, encoded)


def load(family: str, options: ModelOptions) -> Scorer:
    checkpoint = Checkpoint(str(options.checkpoint), "UNITER")
    config = BertConfig(
        num_hidden_layers=checkpoint.depth("encoder.layer.N"), **text_sizes(checkpoint, options)
    )
    head, classes = ("rank_output", 1) if "rank_output" in checkpoint else ("itm_output", 2)
    matcher = Uniter(config, checkpoint.size("uniter.img_embeddings.img_linear.weight", 1), classes, options)
    checkpoint.load_into(matcher, KEYS | {"^head": head}, SPARE)
    return matcher.scorer(family, family, options, heads=config.num_attention_heads)
