"""Chat models: ask whether the picture shows the caption, and take the logit of Yes less that of No."""

import copy
from collections.abc import Sequence
from itertools import takewhile
from typing import Any, NamedTuple

import numpy as np
import torch
from PIL import Image
from torch import Tensor, nn
from transformers import AutoModelForImageTextToText, AutoProcessor

from ..schemas.errors import SetupError
from ..storage.pictures import fit
from .hardware import choose_device, choose_dtype, dtype_name
from .hub import from_pretrained, load_pretrained
from .interface import ModelOptions, Picture, Scorer
from .provenance import describe, full_path
from .weights import weights_hash

PROMPT = 'Does this picture show "{caption}"? Answer Yes or No.'
_SAMPLE_CAPTION = "a"


class _Prepared(NamedTuple):
    pixels: Image.Image
    inputs: Any  # the processor's output for the sample caption


class _Answers(nn.Module):
    """Two rows of the output layer, in float32: a lower precision would round margins into ties."""

    def __init__(self, layer: nn.Linear, tokens: list[int]) -> None:
        super().__init__()
        self.weight = nn.Parameter(layer.weight[tokens].float())
        self.bias = None if layer.bias is None else nn.Parameter(layer.bias[tokens].float())

    def forward(self, states: Tensor) -> Tensor:
        return nn.functional.linear(states.float(), self.weight, self.bias)


class Chat:
    """Each caption is asked alone and unpadded, after the cached start of the chat with the picture."""

    def __init__(self, model: Any, processor: Any, options: ModelOptions, provenance: dict[str, Any]) -> None:
        self.provenance = provenance
        self._model, self._processor, self._resize = model, processor, options.resize
        # The template decides how an answer is spelled (" Yes" or "Yes") and what comes before it.
        yes, no = (self._tokens(_SAMPLE_CAPTION, answer) for answer in ("Yes", "No"))
        question = len(_shared_start(yes, no))
        if question >= min(len(yes), len(no)):
            raise SetupError(f"The tokenizer of {provenance['name']} does not tell Yes from No.")
        self._answer_length = len(yes) - question
        model.set_output_embeddings(_Answers(model.get_output_embeddings(), [yes[question], no[question]]))
        # No word merges with a special token, so the last one before the caption is a safe place to cut.
        shared = _shared_start(yes, self._tokens("the"))
        special = processor.tokenizer.added_tokens_decoder
        self._start = max((at + 1 for at, token in enumerate(shared) if token in special), default=0)
        self._sample_rest = len(yes) - self._start
        self._can_cache: bool | None = None

    def prepare(self, picture: Picture) -> _Prepared:
        assert picture.pixels is not None
        pixels = fit(picture.pixels, self._resize)
        return _Prepared(pixels, self._inputs(pixels, _SAMPLE_CAPTION))

    @torch.inference_mode()
    def score(self, prepared: Sequence[_Prepared], captions: Sequence[Sequence[str]]) -> list[np.ndarray]:
        scores = []
        for picture, texts in zip(prepared, captions, strict=True):
            if self._can_cache is None:
                self._can_cache = self._cache_agrees(picture, texts[0])
            margins = self._cached(picture, texts) if self._can_cache else self._whole(picture, texts)
            scores.append(np.array(margins, np.float32))
        return scores

    def _cache_agrees(self, picture: _Prepared, caption: str) -> bool:
        """Some designs need the picture again at each step, or put it after the caption."""
        (whole,) = self._whole(picture, [caption])
        try:
            (cached,) = self._cached(picture, [caption])
        except (TypeError, ValueError, RuntimeError, AttributeError, IndexError):
            return False
        return abs(whole - cached) <= max(1e-3, 32 * torch.finfo(self._model.dtype).eps)

    def _whole(self, picture: _Prepared, captions: Sequence[str]) -> list[float]:
        return [self._margin(self._run(self._inputs(picture.pixels, caption))) for caption in captions]

    def _cached(self, picture: _Prepared, captions: Sequence[str]) -> list[float]:
        tokens = picture.inputs["input_ids"]
        start = {
            name: value[:, : -self._sample_rest] if np.shape(value) == tokens.shape else value
            for name, value in picture.inputs.items()
        }
        output = self._run(start, use_cache=True)
        name = "cache" if "cache" in output else "past_key_values"  # it depends on the library's version
        rests = ({"input_ids": torch.tensor([self._tokens(caption)[self._start :]])} for caption in captions)
        return [self._margin(self._run(rest, **{name: copy.deepcopy(output[name])})) for rest in rests]

    def _run(self, inputs: Any, **keywords: Any) -> Any:
        def placed(value: Any) -> Any:
            if not isinstance(value, Tensor):
                return value
            return value.to(self._model.device, self._model.dtype if value.is_floating_point() else None)

        return self._model(**{name: placed(value) for name, value in inputs.items()}, **keywords)

    def _margin(self, output: Any) -> float:
        yes, no = output.logits[0, -self._answer_length - 1].tolist()
        return yes - no

    def _inputs(self, pixels: Image.Image, caption: str) -> Any:
        text = self._text(caption, "Yes")
        begun = text.startswith(self._processor.tokenizer.bos_token or "\0")
        return self._processor(
            images=[pixels], text=[text], add_special_tokens=not begun, return_tensors="pt"
        )

    def _tokens(self, caption: str, answer: str = "Yes") -> list[int]:
        return self._processor.tokenizer.encode(self._text(caption, answer), add_special_tokens=False)

    def _text(self, caption: str, answer: str) -> str:
        question = self.provenance["prompt"].replace("{caption}", caption)
        chat = [
            {"role": "user", "content": [{"type": "image"}, {"type": "text", "text": question}]},
            {"role": "assistant", "content": [{"type": "text", "text": answer}]},
        ]
        return self._processor.apply_chat_template(chat, tokenize=False, continue_final_message=True)


def _shared_start(first: list[int], second: list[int]) -> list[int]:
    return [
        token for token, _ in takewhile(lambda pair: pair[0] == pair[1], zip(first, second, strict=False))
    ]


def load_named(name: str, options: ModelOptions) -> Scorer:
    device = choose_device(options)
    dtype = choose_dtype(options, device)
    processor = from_pretrained(AutoProcessor, name, options)
    if not getattr(processor, "chat_template", None):
        raise SetupError(
            f"{name} has no chat template. Give its instruction-tuned version, or write a plug-in."
        )
    facts = {}
    if getattr(processor.image_processor, "do_image_splitting", False):
        # It would enlarge a 500-pixel photo into 13 or more tiles, at as many times the cost.
        facts["image_splitting"] = processor.image_processor.do_image_splitting = False
    model = load_pretrained(AutoModelForImageTextToText, name, options, dtype=dtype)
    provenance = describe(
        full_path(name),
        "chat",
        options,
        weights=weights_hash(model),
        prompt=options.prompt or PROMPT,
        precision=dtype_name(dtype),
        device=device.type,
        **facts,
    )
    return Chat(model.to(device), processor, options, provenance)
