from itertools import permutations

import numpy as np
import pytest
import torch
import transformers as hf
from PIL import Image
from tokenizers import Tokenizer, models, pre_tokenizers

from vlfoil.models import chat, chat_precision
from vlfoil.models.interface import ModelOptions, Pair, Picture
from vlfoil.models.loading import load_model, wrap_model
from vlfoil.models.onednn import onednn_serves
from vlfoil.models.provenance import options_of
from vlfoil.models.tower_attention import attend
from vlfoil.schemas.errors import SetupError

from . import layouts
from .inputs import (
    CAPTIONS,
    assert_batches_change_nothing,
    assert_borrowed_as_it_is,
    patch_layer,
    picture,
    scores,
)

SMOLVLM = "HuggingFaceTB/SmolVLM-256M-Instruct"
PROMPT = "is {caption} true"
SPECIAL = ("<pad>", "<bos>", "<end>", "<open>", "<close>", "<image>", "<video>")
TOKENS = (*SPECIAL, "?", "user", "assistant", "Yes", "No", "A", "B", "is", "true", *layouts.WORDS)
SIZES = {"hidden_size": 32, "intermediate_size": 24, "num_hidden_layers": 2, "num_attention_heads": 2}
TEXT = SIZES | {"vocab_size": len(TOKENS), "num_key_value_heads": 2, "bos_token_id": 1, "eos_token_id": 2}
VISION = SIZES | {"image_size": 32, "patch_size": 8}
SQUARE = {"height": 32, "width": 32}


def template(image, order=""):
    parts = (
        f"{{% for p in m.content{order} %}}{{{{ p.text if p.type == 'text' else '{image}' }}}} {{% endfor %}}"
    )
    turns = f"<bos>{{% for m in messages %}}{{{{ m.role }}}} {parts}<end>{{% endfor %}}"
    return turns + "{% if add_generation_prompt %}assistant{% endif %}"


def word_tokenizer(**extra):
    words = Tokenizer(models.WordLevel({token: number for number, token in enumerate(TOKENS)}, "?"))
    words.pre_tokenizer = pre_tokenizers.Whitespace()
    words.add_special_tokens(list(SPECIAL))
    return hf.PreTrainedTokenizerFast(
        tokenizer_object=words, bos_token="<bos>", pad_token="<pad>", extra_special_tokens=extra
    )


def llava(order=""):
    config = hf.LlavaConfig(
        vision_config=hf.CLIPVisionConfig(**VISION), text_config=hf.LlamaConfig(**TEXT), image_token_index=5
    )
    images = hf.CLIPImageProcessorPil(size=SQUARE, crop_size=SQUARE)
    return config, hf.LlavaProcessor(
        images, word_tokenizer(), 8, "default", template("<image>", order), num_additional_image_tokens=1
    )


def smolvlm():
    config = hf.Idefics3Config(
        vision_config=VISION, text_config=TEXT | {"model_type": "llama"}, image_token_id=5, pad_token_id=0
    )
    images = hf.Idefics3ImageProcessorPil(
        max_image_size={"longest_edge": 32}, size={"longest_edge": 32}, do_image_splitting=False
    )
    tokenizer = word_tokenizer()
    processor = hf.Idefics3Processor(images, tokenizer, 4, template("<image>"))
    config.text_config.vocab_size = len(tokenizer)  # with the processor's own marks
    return config, processor


def picture_last():
    return llava("|reverse")


def gemma():
    text = TEXT | {
        "head_dim": 16,
        "sliding_window": 6,
        "layer_types": ["sliding_attention", "full_attention"],
    }
    marks = {"boi_token_index": 3, "eoi_token_index": 4, "image_token_index": 5}
    config = hf.Gemma3Config(text_config=text, vision_config=VISION, mm_tokens_per_image=4, **marks)
    tokenizer = word_tokenizer(boi_token="<open>", eoi_token="<close>", image_token="<image>")
    return config, hf.Gemma3Processor(
        hf.Gemma3ImageProcessorPil(size=SQUARE), tokenizer, template("<open>"), 4
    )


def qwen():
    pytest.importorskip("torchvision", reason="Qwen's processor needs it")
    text = TEXT | {
        "rope_parameters": {"rope_type": "default", "rope_theta": 100.0, "mrope_section": [2, 3, 3]}
    }
    marks = {"vision_start_token_id": 3, "vision_end_token_id": 4, "image_token_id": 5, "video_token_id": 6}
    vision = {"depth": 1, "embed_dim": 16, "hidden_size": 32, "num_heads": 2}
    return hf.Qwen2VLConfig(text_config=text, vision_config=vision, **marks), hf.Qwen2VLProcessor(
        hf.Qwen2VLImageProcessorPil(),
        word_tokenizer(image_token="<image>", video_token="<video>"),
        hf.Qwen2VLVideoProcessor(),
        chat_template=template("<open><image><close>"),
    )


def save(design, folder, dtype=torch.float32):
    config, processor = design
    model = hf.AutoModelForImageTextToText.from_config(config).eval()
    model.load_state_dict(
        layouts.random_weights({k: v.shape for k, v in model.named_parameters()}), strict=False
    )
    model.to(dtype).save_pretrained(folder)
    processor.save_pretrained(folder)
    return model, hf.AutoProcessor.from_pretrained(folder)  # on torchvision, where it is installed


def plain_margin(model, processor, pixels, question, answers, lead_in=""):
    chat = [{"role": "user", "content": [{"type": "image"}, {"type": "text", "text": question}]}]
    text = processor.apply_chat_template(chat, add_generation_prompt=True) + lead_in
    with torch.inference_mode():
        logits = model(**processor(images=[pixels], text=[text], return_tensors="pt")).logits[0, -1]
    (yes,), (no,) = (processor.tokenizer.encode(answer, add_special_tokens=False) for answer in answers)
    return (logits[yes] - logits[no]).item()


@pytest.mark.parametrize(
    ("design", "sharing"),
    [(llava, "TREE"), (smolvlm, "TREE"), (gemma, "START"), (qwen, "TREE"), (picture_last, "NOTHING")],
)
def test_the_score_is_yes_less_no_and_the_picture_is_read_once(design, sharing, tmp_path):
    model, processor = save(design(), tmp_path)
    scorer, pictures = (
        load_model(tmp_path, ModelOptions(prompt=PROMPT, precision="float32")),
        [picture(0), picture(1, (60, 120))],
    )
    wanted = [
        [plain_margin(model, processor, one.pixels, f"is {text} true", ("Yes", "No")) for text in CAPTIONS]
        for one in pictures
    ]
    np.testing.assert_allclose(scores(scorer, pictures), wanted, atol=1e-4)
    assert (scorer.provenance["family"], scorer.provenance["prompt"]) == ("chat", PROMPT)
    assert scorer._sharing.name == sharing

    passes = []
    patch_layer(scorer._model).register_forward_hook(lambda *_: passes.append(1))
    scores(scorer, pictures[:1])
    assert len(passes) == (len(CAPTIONS) if design is picture_last else 1)
    # Whole passes go together where their captions are of one length.
    assert_batches_change_nothing(scorer, patch_layer(scorer._model), 3 if design is picture_last else 2)
    assert_borrowed_as_it_is(model, wrap_model(model, processor, ModelOptions(prompt=PROMPT)), wanted[:1])


def test_a_choice_earns_half_a_point_for_each_order(tmp_path):
    model, processor = save(llava(), tmp_path)
    shown, pairs = picture(0), [Pair(*pair) for pair in permutations(layouts.WORDS[:5], 2)]
    leads = {
        (a, b): plain_margin(model, processor, shown.pixels, f"is A {a} B {b}", "AB", " Answer:")
        for a, b in pairs
    }
    # A random model always gives one letter, so even the odds.
    middle = np.median(list(leads.values()))
    model.lm_head.bias = torch.nn.Parameter(
        torch.tensor([middle * (token == "B") for token in TOKENS]).float()
    )
    scorer = wrap_model(model, processor, ModelOptions(prompt="is A {a} B {b}"))
    picks_a = {pair: int(lead > middle) for pair, lead in leads.items()}
    wanted = [(picks_a[true, false] + (not picks_a[false, true])) / 2 for true, false in pairs]
    assert scorer.provenance["ask"] == "choice" and set(wanted) == {0, 0.5, 1}
    assert scores(scorer, [shown], pairs).tolist() == [wanted]


def test_margins_are_not_rounded_to_a_lower_precision(tmp_path):
    save(llava(), tmp_path)
    found = torch.tensor(scores(load_model(tmp_path, ModelOptions(precision="bfloat16")), [picture(0)]))
    assert (found.half().float() != found).all()


@pytest.mark.parametrize("batch", [1, 16])
def test_many_questions_fill_several_trees(batch, tmp_path):
    model, processor = save(llava(), tmp_path)
    captions = [" ".join(words) for count in (1, 3) for words in permutations(layouts.WORDS[:6], count)]
    captions.append(" ".join(layouts.WORDS[:6] * 50))  # longer than any tree
    tree, whole = (wrap_model(model, processor, ModelOptions(prompt=PROMPT)) for _ in range(2))
    tree._batch, whole._batch, whole._sharing = batch, 16, chat._Sharing.NOTHING
    found, wanted = (scores(scorer, [picture(0), picture(3)], captions) for scorer in (tree, whole))
    assert tree._sharing.name == "TREE"
    np.testing.assert_allclose(found, wanted, atol=1e-4)


@pytest.fixture
def with_bfloat16(monkeypatch):
    monkeypatch.setattr(chat, "is_faster_in_bfloat16", lambda device: True)
    monkeypatch.setattr(chat_precision, "_MOST_CHANGED", 0.05)  # random weights give only slight leads


def auto_and_exact(folder):
    loaded = [load_model(folder, ModelOptions(precision=name, prompt=PROMPT)) for name in ("auto", "float32")]
    assert loaded[0].provenance["weights"] == loaded[1].provenance["weights"]
    auto, exact = (scores(scorer, [picture(0)]) for scorer in loaded)
    return loaded[0], np.abs(auto - exact).max()


@pytest.mark.parametrize("design", [llava, smolvlm, gemma, qwen])
def test_auto_takes_bfloat16_for_any_design_that_passes_the_check(design, tmp_path, with_bfloat16):
    save(design(), tmp_path, torch.bfloat16)
    scorer, gap = auto_and_exact(tmp_path)
    assert scorer.provenance["precision"] == "bfloat16" and 0 < gap < 0.1
    assert options_of(scorer.provenance).precision == "auto"


@pytest.mark.parametrize("design", [llava, gemma, qwen])
@pytest.mark.parametrize(("lowered", "shares"), [("picture", [1, 0]), ("tower", [1, 1, 0])])
def test_auto_lowers_a_part_where_more_fails(design, lowered, shares, tmp_path, with_bfloat16, monkeypatch):
    left = iter(shares)
    monkeypatch.setattr(chat_precision, "changed_share", lambda *_: next(left))
    save(design(), tmp_path, torch.bfloat16)
    scorer, gap = auto_and_exact(tmp_path)
    assert scorer.provenance["lowered"] == lowered and 0 < gap < 0.1
    products = []
    layer = scorer._model.get_decoder().layers[0].mlp.up_proj
    layer.register_forward_hook(lambda _, inputs, found: products.append(found.dtype))
    scores(scorer, [picture(0)])
    assert products == [torch.bfloat16 if lowered == "picture" else torch.float32, torch.float32]


def test_auto_keeps_float32_for_a_model_whose_picture_would_drown_in_rounding(tmp_path, with_bfloat16):
    model, _ = save(llava(), tmp_path)
    projector = model.model.multi_modal_projector
    projector.linear_1.bias.data += 300  # which its second layer takes away again
    projector.linear_2.bias.data -= 300 * projector.linear_2.weight.data.sum(1)
    model.save_pretrained(tmp_path)
    scorer, gap = auto_and_exact(tmp_path)
    assert scorer.provenance["precision"] == "float32" and "lowered" not in scorer.provenance and gap < 1e-3


@pytest.mark.skipif(not onednn_serves(torch.bfloat16), reason="it needs oneDNN's bfloat16")
@pytest.mark.parametrize(("spread", "offset"), [(0.1, 0), (1, 0), (1, -8), (1, 8), (12, 0)])
def test_the_towers_attention_is_softmax_for_logits_of_any_size(spread, offset):
    queries, keys, values = torch.randn(3, 2, 100, 16, generator=torch.Generator().manual_seed(0))
    queries, keys = (queries * spread + abs(offset)).bfloat16(), (keys + offset).bfloat16()
    wanted = (queries.float() @ keys.float().mT).softmax(2) @ values.bfloat16().float()
    np.testing.assert_allclose(attend(queries, keys, values.bfloat16().mT).mT.float(), wanted, atol=0.03)


def test_a_model_without_a_chat_template_is_refused(tmp_path):
    config, processor = llava()
    processor.chat_template = None
    save((config, processor), tmp_path)
    with pytest.raises(SetupError, match="no chat template"):
        load_model(tmp_path, ModelOptions())


def test_real_smolvlm_tells_red_from_blue_with_its_own_logits():
    # A quarter of the side is a sixteenth of the tower's work.
    small = {"max_image_size": {"longest_edge": 128}, "image_seq_len": 4, "do_image_splitting": False}
    processor = hf.AutoProcessor.from_pretrained(SMOLVLM, **small)
    model = hf.AutoModelForImageTextToText.from_pretrained(SMOLVLM, dtype=torch.float32)
    red = Picture("red.png", "red.png", None, Image.new("RGB", (64, 64), "red"))
    scorer = wrap_model(model, processor, ModelOptions())
    true, false = scores(scorer, [red], ["the color red", "the color blue"])[0]
    assert true > false
    question = scorer.provenance["prompt"].format(caption="the color blue")
    assert false == pytest.approx(
        plain_margin(model, processor, red.pixels, question, (" Yes", " No")), abs=1e-3
    )
