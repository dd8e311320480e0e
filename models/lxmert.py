"""LXMERT: a stack for words, one for regions, and one in which they attend to each other."""

import torch
from torch import Tensor, nn
from transformers import LxmertConfig, LxmertForPreTraining, LxmertModel
from transformers.initialization import no_init_weights

from .bert import UNCASED, load_tokenizer, text_sizes
from .checkpoint import Checkpoint
from .hub import load_pretrained
from .interface import ModelOptions, Picture, Scorer
from .matching import additive
from .region_matching import RegionMatcher
from .regions import Regions

KEYS = {r"^lxmert": "bert", r"^head": "cls.seq_relationship"}
SPARE = r"^(cls\.predictions|obj_predict_head|answer_head)\."  # the heads of other losses


class Lxmert(RegionMatcher):
    def __init__(self, lxmert: LxmertModel, head: nn.Module, vocabulary: str, options: ModelOptions) -> None:
        config = lxmert.config
        tokenizer = load_tokenizer(vocabulary, config.vocab_size, options)
        super().__init__(tokenizer, min(20, config.max_position_embeddings), config.visual_feat_dim, options)
        self.lxmert, self.head = lxmert, head

    def select(self, regions: Regions, picture: Picture) -> Regions:
        return regions.first(36)

    def encode(self, regions: Regions) -> Tensor:
        encoder = self.lxmert.encoder
        states = encoder.visn_fc(self.batch_of_one(regions.features), self.batch_of_one(regions.boxes))
        for layer in encoder.r_layers:
            states = layer(states)[0]
        return states

    def fuse(self, encoded: Tensor, tokens: Tensor, mask: Tensor) -> Tensor:
        words, bias = self.lxmert.embeddings(tokens, torch.zeros_like(tokens)), additive(mask)
        for layer in self.lxmert.encoder.layer:
            words = layer(words, bias)[0]
        regions = encoded.expand(len(tokens), -1, -1)
        for layer in self.lxmert.encoder.x_layers:
            words, regions = layer(words, bias, regions, None)
        return self.lxmert.pooler(words)


def load(family: str, options: ModelOptions) -> Scorer:
    checkpoint = Checkpoint(str(options.checkpoint), "LXMERT")
    config = LxmertConfig(
        l_layers=checkpoint.depth("encoder.layer.N"),
        r_layers=checkpoint.depth("encoder.r_layers.N"),
        x_layers=checkpoint.depth("encoder.x_layers.N"),
        visual_feat_dim=checkpoint.size("bert.encoder.visn_fc.visn_fc.weight", 1),
        **text_sizes(checkpoint, options),
    )
    with no_init_weights():
        lxmert = LxmertModel(config)
    matcher = Lxmert(lxmert, nn.Linear(config.hidden_size, 2), UNCASED, options)
    checkpoint.load_into(matcher, KEYS, SPARE)
    return matcher.scorer(family, family, options, heads=config.num_attention_heads)


def load_named(name: str, options: ModelOptions) -> Scorer:
    model = load_pretrained(LxmertForPreTraining, name, options, spare=SPARE)
    return Lxmert(model.lxmert, model.cls.seq_relationship, name, options).scorer(name, "lxmert", options)
