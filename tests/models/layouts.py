"""Tiny random weights under the keys that each family's authors use."""

import torch

WIDTH, INNER, HEADS, FEATURES, POSITIONS = 16, 24, 2, 12, 80
WORDS = ("a", "red", "Red", "blue", "cat", "dog", "on", "table", "the", "t", "shirt", "-", ".", "##s")
VOCABULARY = ("[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *WORDS)


def linear(name, outputs=WIDTH, inputs=WIDTH):
    return {f"{name}.weight": (outputs, inputs), f"{name}.bias": (outputs,)}


def norm(name):
    return {f"{name}.weight": (WIDTH,), f"{name}.bias": (WIDTH,)}


def embeddings(name, positions=POSITIONS):
    rows = {"word": len(VOCABULARY), "position": positions, "token_type": 2}
    return {f"{name}.{kind}_embeddings.weight": (rows[kind], WIDTH) for kind in rows} | norm(
        f"{name}.LayerNorm"
    )


def attention(name, inner="self"):
    shapes = linear(f"{name}.output.dense") | norm(f"{name}.output.LayerNorm")
    for part in ("query", "key", "value"):
        shapes |= linear(f"{name}.{inner}.{part}")
    return shapes


def feed_forward(first, second):
    return (
        linear(f"{first}.dense", INNER)
        | linear(f"{second}.dense", WIDTH, INNER)
        | norm(f"{second}.LayerNorm")
    )


def bert_layers(name, depth=2):
    shapes = {}
    for layer in (f"{name}.{number}" for number in range(depth)):
        shapes |= attention(f"{layer}.attention") | feed_forward(f"{layer}.intermediate", f"{layer}.output")
    return shapes


def bert(name):
    return (
        embeddings(f"{name}.embeddings")
        | bert_layers(f"{name}.encoder.layer")
        | linear(f"{name}.pooler.dense")
    )


def vit(name, patch, side):
    shapes = {
        f"{name}.cls_token": (1, 1, WIDTH),
        f"{name}.pos_embed": (1, side * side + 1, WIDTH),
        f"{name}.patch_embed.proj.weight": (WIDTH, 3, patch, patch),
        f"{name}.patch_embed.proj.bias": (WIDTH,),
    } | norm(f"{name}.norm")
    for block in (f"{name}.blocks.0", f"{name}.blocks.1"):
        shapes |= (
            norm(f"{block}.norm1") | linear(f"{block}.attn.qkv", 3 * WIDTH) | linear(f"{block}.attn.proj")
        )
        shapes |= norm(f"{block}.norm2") | linear(f"{block}.mlp.fc1", INNER)
        shapes |= linear(f"{block}.mlp.fc2", WIDTH, INNER)
    return shapes


# Each returns the shapes that a score needs, and the spare ones that published files hold beside them.


def albef(retrieval=False):
    text = "text_encoder" if retrieval else "text_encoder.bert"
    towers = vit("visual_encoder", 16, 3) | embeddings(f"{text}.embeddings")
    towers |= bert_layers(f"{text}.encoder.layer") | attention(f"{text}.encoder.layer.1.crossattention")
    spare = linear("vision_proj", 4) | linear("text_proj", 4)
    if not retrieval:
        spare |= linear("text_encoder.cls.predictions.decoder", len(VOCABULARY))
    spare |= {key.replace(".", "_m.", 1): shape for key, shape in (towers | spare).items()}
    spare |= {"temp": (), "image_queue": (4, 8), "text_queue": (4, 8), "idx_queue": (1, 8), "queue_ptr": (1,)}
    return towers | linear("itm_head", 2), spare | {f"{text}.embeddings.position_ids": (1, POSITIONS)}


def vilt(retrieval=False):
    shapes = vit("transformer", 32, 12) | embeddings("text_embeddings", 40) | linear("pooler.dense")
    shapes |= {"token_type_embeddings.weight": (2, WIDTH)}
    spare = linear("mlm_score.decoder", len(VOCABULARY)) | {"text_embeddings.position_ids": (1, 40)}
    if retrieval:
        return shapes | linear("rank_output", 1), spare | linear("itm_score.fc", 2)
    return shapes | linear("itm_score.fc", 2), spare


def lxmert():
    shapes = bert("bert") | bert_layers("bert.encoder.r_layers", 1) | linear("cls.seq_relationship", 2)
    inputs = "bert.encoder.visn_fc"
    shapes |= linear(f"{inputs}.visn_fc", WIDTH, FEATURES) | norm(f"{inputs}.visn_layer_norm")
    shapes |= linear(f"{inputs}.box_fc", WIDTH, 4) | norm(f"{inputs}.box_layer_norm")
    for layer in ("bert.encoder.x_layers.0", "bert.encoder.x_layers.1"):
        shapes |= attention(f"{layer}.visual_attention", "att")
        for side in (f"{layer}.lang", f"{layer}.visn"):
            shapes |= attention(f"{side}_self_att") | feed_forward(f"{side}_inter", f"{side}_output")
    spare = linear("cls.predictions.transform.dense") | linear("obj_predict_head.transform.dense")
    return shapes, spare | linear("answer_head.logit_fc.0")


def uniter(retrieval=False):
    inputs = "uniter.img_embeddings"
    shapes = (
        bert("uniter")
        | linear(f"{inputs}.img_linear", WIDTH, FEATURES)
        | linear(f"{inputs}.pos_linear", WIDTH, 7)
    )
    shapes |= (
        norm(f"{inputs}.img_layer_norm") | norm(f"{inputs}.pos_layer_norm") | norm(f"{inputs}.LayerNorm")
    )
    spare = {f"{inputs}.mask_embedding.weight": (2, FEATURES)}
    if retrieval:
        return shapes | linear("rank_output", 1), spare | linear("itm_output", 2)
    spare |= linear("cls.predictions.transform.dense") | linear("feat_regress.net.0")
    return shapes | linear("itm_output", 2), spare | linear("region_classifier.net.0")


def oscar(retrieval=False):
    shapes = bert("bert") | linear("bert.img_embedding", WIDTH, FEATURES + 6)
    if retrieval:
        return shapes | linear("classifier", 2), {}
    return shapes | norm("bert.LayerNorm") | linear("cls.seq_relationship", 3), linear(
        "cls.predictions.decoder"
    )


def random_weights(shapes):
    """Large enough for every layer to matter, and no layer norm is the identity."""
    generator = torch.Generator().manual_seed(0)
    weights = {}
    for key, shape in shapes.items():
        values = torch.randn(shape, generator=generator)
        if "norm" in key.lower() and key.endswith("weight"):
            weights[key] = 1 + 0.2 * values
        else:
            weights[key] = values * (0.03 if len(shape) == 4 else 0.3)
    return weights
