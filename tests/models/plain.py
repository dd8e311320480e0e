"""Each family's score for one picture and caption, by a plain forward pass on the authors' keys."""

import numpy as np
import torch
from PIL import Image
from torch.nn import functional as F

from .layouts import HEADS, VOCABULARY, WIDTH

CLIP_NORM = (0.48145466, 0.4578275, 0.40821073), (0.26862954, 0.26130258, 0.27577711)


def linear(w, name, x):
    return x @ w[f"{name}.weight"].T + w[f"{name}.bias"]


def norm(w, name, x, eps=1e-12):
    return F.layer_norm(x, [WIDTH], w[f"{name}.weight"], w[f"{name}.bias"], eps)


def attend(*parts):
    query, key, value = (part.unflatten(1, (HEADS, -1)).transpose(0, 1) for part in parts)
    return ((query @ key.mT / query.shape[-1] ** 0.5).softmax(-1) @ value).transpose(0, 1).flatten(1)


def bert_attention(w, name, x, context):
    parts = (
        linear(w, f"{name}.self.{p}", y) for p, y in (("query", x), ("key", context), ("value", context))
    )
    return norm(w, f"{name}.output.LayerNorm", x + linear(w, f"{name}.output.dense", attend(*parts)))


def bert_layers(w, name, x, picture=None):
    for layer in (f"{name}.encoder.layer.0", f"{name}.encoder.layer.1"):
        x = bert_attention(w, f"{layer}.attention", x, x)
        if f"{layer}.crossattention.self.key.weight" in w:
            x = bert_attention(w, f"{layer}.crossattention", x, picture)
        inner = F.gelu(linear(w, f"{layer}.intermediate.dense", x))
        x = norm(w, f"{layer}.output.LayerNorm", x + linear(w, f"{layer}.output.dense", inner))
    return x


def vit_blocks(w, name, x):
    for block in (f"{name}.blocks.0", f"{name}.blocks.1"):
        mixed = attend(*linear(w, f"{block}.attn.qkv", norm(w, f"{block}.norm1", x, 1e-6)).chunk(3, 1))
        x = x + linear(w, f"{block}.attn.proj", mixed)
        inner = F.gelu(linear(w, f"{block}.mlp.fc1", norm(w, f"{block}.norm2", x, 1e-6)))
        x = x + linear(w, f"{block}.mlp.fc2", inner)
    return norm(w, f"{name}.norm", x, 1e-6)


def ids(words):
    return [VOCABULARY.index(word) for word in words]


def embed(w, name, words, segments=None):
    x = (
        w[f"{name}.word_embeddings.weight"][ids(words)]
        + w[f"{name}.position_embeddings.weight"][: len(words)]
    )
    return norm(w, f"{name}.LayerNorm", x + w[f"{name}.token_type_embeddings.weight"][segments or 0])


def patches(w, name, pixels, size, mean, deviation):
    values = (np.asarray(pixels.resize(size, Image.Resampling.BICUBIC)) / 255 - mean) / deviation
    kernel, bias = w[f"{name}.patch_embed.proj.weight"], w[f"{name}.patch_embed.proj.bias"]
    grid = F.conv2d(torch.tensor(values).float().permute(2, 0, 1), kernel, bias, kernel.shape[-1])
    first, places = w[f"{name}.pos_embed"][0].tensor_split([1])
    side = round(len(places) ** 0.5)
    places = F.interpolate(
        places.T.reshape(1, -1, side, side), grid.shape[1:], mode="bilinear", align_corners=True
    )
    return torch.cat([w[f"{name}.cls_token"][0] + first, (grid + places[0]).flatten(1).T])


def odds(logits, match):
    chance = logits.double().softmax(0)[match]
    return (chance / (1 - chance)).log().item()


def ranked_or_matched(w, head, pooled):
    if "rank_output.weight" in w:
        return linear(w, "rank_output", pooled).item()
    return odds(linear(w, head, pooled), 1)


def albef(w, pixels, words):
    text = "text_encoder.bert" if any(".bert." in key for key in w) else "text_encoder"
    picture = vit_blocks(w, "visual_encoder", patches(w, "visual_encoder", pixels, (48, 48), *CLIP_NORM))
    states = bert_layers(w, text, embed(w, f"{text}.embeddings", ["[CLS]", *words]), picture)
    return odds(linear(w, "itm_head", states[0]), 1)


def vilt(w, pixels, words):
    size = [int(side * 384 / min(pixels.size)) // 32 * 32 for side in pixels.size]
    kinds = w["token_type_embeddings.weight"]
    text = embed(w, "text_embeddings", ["[CLS]", *words, "[SEP]"]) + kinds[0]
    picture = patches(w, "transformer", pixels, size, 0.5, 0.5) + kinds[1]
    states = vit_blocks(w, "transformer", torch.cat([text, picture]))
    return ranked_or_matched(w, "itm_score.fc", linear(w, "pooler.dense", states[0]).tanh())


def lxmert_model(w):
    """The stock class with these weights."""
    from transformers import LxmertConfig, LxmertForPreTraining

    sizes = {"hidden_size": WIDTH, "num_attention_heads": HEADS, "vocab_size": len(VOCABULARY)}
    sizes |= {"intermediate_size": 24, "max_position_embeddings": 80, "visual_feat_dim": 12}
    model = LxmertForPreTraining(LxmertConfig(l_layers=2, r_layers=1, x_layers=2, **sizes))
    needed = {key: value for key, value in w.items() if key.startswith(("bert", "cls.seq"))}
    model.load_state_dict(model.state_dict() | {k.replace("bert.", "lxmert."): v for k, v in needed.items()})
    return model.eval()


def lxmert(w, found, words):
    tokens = torch.tensor([ids(["[CLS]", *words, "[SEP]"])])
    output = lxmert_model(w)(
        tokens, torch.tensor(found.features[None, :36]), torch.tensor(found.boxes[None, :36])
    )
    return odds(output.cross_relationship_score[0], 1)


def uniter(w, found, words):
    name, count = "uniter.img_embeddings", max(10, (found.confidence > 0.2).sum())
    features, boxes = torch.tensor(found.features[:count]), torch.tensor(found.six[:count])
    boxes = torch.cat([boxes, boxes[:, 4:5] * boxes[:, 5:]], 1)
    regions = norm(w, f"{name}.img_layer_norm", linear(w, f"{name}.img_linear", features))
    regions += norm(w, f"{name}.pos_layer_norm", linear(w, f"{name}.pos_linear", boxes))
    regions = norm(w, f"{name}.LayerNorm", regions + w["uniter.embeddings.token_type_embeddings.weight"][1])
    states = bert_layers(
        w, "uniter", torch.cat([embed(w, "uniter.embeddings", ["[CLS]", *words, "[SEP]"]), regions])
    )
    return ranked_or_matched(w, "itm_output", linear(w, "uniter.pooler.dense", states[0]).tanh())


def oscar(w, found, words):
    retrieval = "classifier.weight" in w
    words, tags = list(words), list(found.tags)
    while len(words) + len(tags) > (70 if retrieval else 35) - 3:
        (words if not retrieval and len(words) > len(tags) else tags).pop()
    segments = [0] * (len(words) + 2) + [1] * (len(tags) + 1)
    text = embed(w, "bert.embeddings", ["[CLS]", *words, "[SEP]", *tags, "[SEP]"], segments)
    regions = linear(w, "bert.img_embedding", torch.tensor(np.hstack([found.features, found.six])[:50]))
    if "bert.LayerNorm.weight" in w:
        regions = norm(w, "bert.LayerNorm", regions)
    pooled = linear(w, "bert.pooler.dense", bert_layers(w, "bert", torch.cat([text, regions]))[0]).tanh()
    return (
        odds(linear(w, "classifier", pooled), 1)
        if retrieval
        else odds(linear(w, "cls.seq_relationship", pooled), 0)
    )
