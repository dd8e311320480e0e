"""The families that load their authors' own files."""

import json
import re

import numpy as np
import pytest
import torch

from vlfoil.schemas.errors import InputError, OptionError

from . import layouts, plain
from .inputs import CAPTIONS, assert_batches_change_nothing, detections, patch_layer, picture, scores

LAYOUTS = {
    "albef": layouts.albef(),
    "tcl retrieval": layouts.albef(retrieval=True),
    "vilt": layouts.vilt(),
    "vilt retrieval": layouts.vilt(retrieval=True),
    "lxmert": layouts.lxmert(),
    "uniter": layouts.uniter(),
    "uniter retrieval": layouts.uniter(retrieval=True),
    "oscar": layouts.oscar(),
    "oscar retrieval": layouts.oscar(retrieval=True),
}
FAMILIES = ("albef", "vilt", "lxmert", "uniter", "oscar")
PICTURES = [picture(0), picture(1), picture(2)]


def weights_of(variant):
    needed, spare = LAYOUTS[variant]
    return layouts.random_weights(needed | spare)


def as_published(family, weights):
    if family == "lxmert":
        return {f"module.{key}": value for key, value in weights.items()}
    if family == "uniter":
        old = {"LayerNorm.weight": "LayerNorm.gamma", "LayerNorm.bias": "LayerNorm.beta"}
        return {re.sub(r"LayerNorm\.\w+", lambda end: old[end[0]], key): weights[key] for key in weights}
    return {"vilt": {"state_dict": weights}, "albef": {"model": weights, "epoch": 29}}.get(family, weights)


def expected(family, weights, number, words):
    shown = detections(number) if family in ("lxmert", "uniter", "oscar") else picture(number).pixels
    return getattr(plain, family.replace("tcl", "albef"))(weights, shown, words)


@pytest.mark.parametrize("variant", LAYOUTS)
def test_scores_equal_a_plain_forward_pass_without_batches_or_padding(load, variant):
    family, weights = variant.split()[0], weights_of(variant)
    found = scores(load(family, as_published(family, weights)), PICTURES)
    wanted = [[expected(family, weights, number, text.split()) for text in CAPTIONS] for number in range(3)]
    np.testing.assert_allclose(found, wanted, atol=2e-5)
    assert len(np.unique(found.round(4))) == found.size


@pytest.mark.parametrize(
    ("variant", "kept"),
    [("albef", 24), ("tcl retrieval", 29), ("vilt", 38), ("lxmert", 18), ("uniter", 60), ("oscar", 90)],
)
def test_a_long_caption_is_cut_where_the_authors_cut_it(load, variant, kept):
    family, weights, words = variant.split()[0], weights_of(variant), ["red", "cat", "on"] * 30
    found = scores(load(family, weights), PICTURES[:2], [" ".join(words)])[:, 0]
    np.testing.assert_allclose(found, [expected(family, weights, n, words[:kept]) for n in (0, 1)], atol=2e-5)


@pytest.mark.parametrize("family", FAMILIES)
def test_changing_any_kind_of_weight_changes_the_score_and_the_hash(load, family):
    weights = layouts.random_weights(LAYOUTS[family][0])
    scorer = load(family, weights)
    before, hashes = scores(scorer, PICTURES[2:], CAPTIONS[:1]), {scorer.provenance["weights"]}
    # Softmax cancels a key's bias, and nothing reads the regions after LXMERT's last exchange.
    keys = [key for key in weights if not re.search(r"key\.bias|x_layers\.1\.visn", key)]
    # Each load is slow, and the rules that map keys treat all layers, and a weight and its bias, alike.
    keys = {re.sub(r"\.\d+\.|(weight|bias)$", ".", key): key for key in keys}.values()
    for key in keys:
        scorer = load(family, weights | {key: weights[key] + torch.randn_like(weights[key])})
        assert abs(scores(scorer, PICTURES[2:], CAPTIONS[:1]) - before) > 1e-6, key
        hashes.add(scorer.provenance["weights"])
    assert len(hashes) == len(keys) + 1


@pytest.mark.parametrize("family", FAMILIES)
def test_spare_weights_change_nothing(load, family):
    needed, whole = load(family, layouts.random_weights(LAYOUTS[family][0])), load(family, weights_of(family))
    assert needed.provenance == whole.provenance
    assert (scores(needed, PICTURES) == scores(whole, PICTURES[::-1])[::-1]).all()


@pytest.mark.parametrize("family", FAMILIES)
def test_a_missing_a_misshapen_and_an_unused_weight_are_named_as_the_file_names_them(load, family):
    weights = weights_of(family)
    layer = [key for key in LAYOUTS[family][0] if re.search(r"\.1\..*(query|qkv)", key)]
    del weights[layer[1]]
    weights[layer[0]] = weights[layer[0]][:, :5]
    weights["adapter.down.weight"] = torch.ones(2, 2)
    with pytest.raises(InputError) as caught:
        load(family, weights)
    message = str(caught.value)
    assert f"1 missing ({layer[1]})" in message
    assert f"1 of the wrong shape ({layer[0]} is [{len(weights[layer[0]])}, 5]" in message
    assert "1 that nothing uses (adapter.down.weight)" in message


@pytest.mark.parametrize(
    ("family", "head"),
    list(
        zip(FAMILIES, ["itm_head", "itm_score.fc", "cls.seq_rel", "itm_output", "cls.seq_rel"], strict=True)
    ),
)
def test_a_checkpoint_without_its_matching_head_is_refused(load, family, head):
    with pytest.raises(InputError, match=f"missing .*{head}"):
        load(family, {key: value for key, value in weights_of(family).items() if not key.startswith(head)})


@pytest.mark.parametrize(("family", "other"), [("albef", "vilt"), ("vilt", "albef"), ("uniter", "oscar")])
def test_another_familys_file_is_refused(load, family, other):
    with pytest.raises(InputError, match="don't fit"):
        load(family, weights_of(other))


def test_an_oscar_tuned_for_another_task_is_refused(load):
    answers = layouts.random_weights(layouts.linear("classifier", 9))
    with pytest.raises(InputError, match=r"classifier\.weight is \[9, 16\]"):
        load("oscar", weights_of("oscar retrieval") | answers)


@pytest.mark.parametrize("family", FAMILIES)
def test_the_pictures_side_runs_once_for_any_number_of_captions(load, family):
    scorer, calls = load(family, weights_of(family)), []
    first = {
        "albef": "vision",
        "vilt": "vilt.embeddings.patch_embeddings",
        "lxmert": "lxmert.encoder.visn_fc",
    }
    layer = scorer.matcher.get_submodule(first.get(family, "looks"))
    layer.register_forward_pre_hook(lambda _, inputs: calls.append(len(inputs[0])))
    captions = [f"{one} {other}" for one in layouts.WORDS[:7] for other in layouts.WORDS[:7]] + CAPTIONS
    together = scores(scorer, PICTURES[:1], captions)[0]
    assert calls == [1]
    np.testing.assert_allclose(
        together[-3:], [scores(scorer, PICTURES[:1], [c])[0, 0] for c in CAPTIONS], atol=1e-5
    )


def test_albefs_pictures_may_be_batched(load):
    scorer = load("albef", weights_of("albef"))
    sizes = []
    keys = scorer.matcher.layers[-1].crossattention.self.key
    keys.register_forward_hook(lambda _, inputs, found: sizes.append(len(found)))
    assert_batches_change_nothing(scorer, patch_layer(scorer.matcher))
    assert sizes == [1, 1, 1, 1, 4]  # by picture, not by caption


def test_a_sure_model_does_not_saturate_into_ties(load):
    weights = weights_of("albef") | {"itm_head.bias": torch.tensor([-40.0, 40.0])}
    found = scores(load("albef", weights), PICTURES[:1])[0]
    assert set(torch.tensor(found).sigmoid().tolist()) == {1.0}
    assert len(set(found)) == len(CAPTIONS)


def test_albef_cleans_captions_as_its_authors_do(load):
    untidy, tidy = scores(
        load("albef", weights_of("albef")), PICTURES[:1], ["A Red T-shirt.", "a red t shirt"]
    )[0]
    assert untidy == tidy


@pytest.mark.parametrize("family", FAMILIES)
def test_a_lower_precision_is_near_and_recorded(load, family):
    exact, lower = (load(family, weights_of(family), precision=name) for name in ("auto", "bfloat16"))
    assert (exact.provenance["precision"], lower.provenance["precision"]) == ("float32", "bfloat16")
    assert 0 < np.abs(scores(exact, PICTURES) - scores(lower, PICTURES)).max() < 0.2


def test_vilt_squashes_on_request_and_takes_a_very_thin_picture(load):
    scorer = load("vilt", weights_of("vilt"), resize="squash")
    assert scorer.prepare(picture(0)).shape == (1, 3, 384, 384)
    assert np.isfinite(
        scores(load("vilt", weights_of("vilt")), [picture(0, (900, 3)), picture(0, (1, 1))])
    ).all()


def test_heads_are_read_from_what_the_authors_saved_or_asked_for(load, tmp_path):
    with pytest.raises(OptionError, match="--heads"):
        load("albef", weights_of("albef"), heads=None)
    saved = {"state_dict": weights_of("vilt"), "hyper_parameters": {"config": {"num_heads": 4}}}
    assert load("vilt", saved, heads=None).provenance["heads"] == 4
    torch.save(weights_of("oscar"), tmp_path / "pytorch_model.bin")
    (tmp_path / "config.json").write_text(json.dumps({"img_feature_dim": 18, "num_attention_heads": 8}))
    assert load("oscar", {}, heads=None, checkpoint=str(tmp_path)).provenance["heads"] == 8


@pytest.mark.parametrize(("family", "tokens"), [("albef", 30522), ("uniter", 28996)])
def test_the_default_vocabulary_is_the_authors(load, family, tokens):
    weights = weights_of(family)
    with pytest.raises(OptionError, match=f"has {tokens:,} tokens.*--tokenizer"):
        load(family, weights, tokenizer=None)
    weights |= {key: torch.randn(tokens, layouts.WIDTH) for key in weights if "word_embeddings" in key}
    upper, lower = scores(load(family, weights, tokenizer=None), PICTURES[:1], ["Red cat", "red cat"])[0]
    assert (upper != lower) == (family == "uniter")
