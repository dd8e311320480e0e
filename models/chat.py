"""Chat models: ask about the picture, and take the logit of one answer less that of the other."""

import copy
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any, NamedTuple

import numpy as np
import torch
from PIL import Image
from torch import Tensor, nn
from torch.nn.utils.rnn import pad_sequence
from transformers import AutoConfig, AutoModelForImageTextToText, AutoProcessor

from ..storage.pictures import fit
from .batches import Asked, Tokens, alike_batches, captions_in_a_batch, parts, pictures_in_a_batch
from .chat_kernels import is_smolvlm, speed_up
from .chat_template import ChatTemplate
from .dual_kernels import CpuLanes
from .hardware import choose_device, choose_dtype, dtype_name
from .hub import from_pretrained, load_pretrained
from .interface import ModelOptions, Picture, Question, Scorer
from .prompts import PROMPTS, given_ask, number, texts
from .provenance import describe, full_path
from .weights import weights_hash

# Of pictures' starts in a batch, counted again for each question that gets a copy of the cache.
_CACHED_TOKENS = 16_384


class _Prepared(NamedTuple):
    pixels: Image.Image
    start: dict[str, Any]  # the model's inputs for the part of the chat that all questions share


class _Asked(NamedTuple):
    picture: _Prepared
    rests: dict[str, Tokens]  # by text
    margins: dict[str, float]  # by text; filled in as they are found


class _Answers(nn.Module):
    """Two rows of the output layer, in float32: a lower precision would round margins into ties."""

    def __init__(self, layer: nn.Linear, tokens: list[int]) -> None:
        super().__init__()
        self.weight = layer.weight[tokens].float()
        self.bias = None if layer.bias is None else layer.bias[tokens].float()

    def forward(self, states: Tensor) -> Tensor:
        with torch.autocast(self.weight.device.type, enabled=False):
            return nn.functional.linear(states.to(self.weight), self.weight, self.bias)


class Chat:
    """A picture is read once, and its questions are batched over the cached start of the chat."""

    def __init__(
        self,
        model: Any,
        processor: Any,
        name: str,
        options: ModelOptions,
        run: Callable[..., Iterable[Any]] = map,
        **facts: Any,
    ) -> None:
        ask = given_ask(options) or "yes-no"
        self._prompt, self._resize = options.prompt or PROMPTS[ask], options.resize
        if getattr(processor.image_processor, "do_image_splitting", False):
            # It would enlarge a 500-pixel photo into 13 or more tiles, at as many times the cost.
            processor = copy.copy(processor)
            processor.image_processor = copy.copy(processor.image_processor)
            facts["image_splitting"] = processor.image_processor.do_image_splitting = False
        self.provenance = describe(
            name, "chat", options, ask=ask, prompt=self._prompt, device=model.device.type, **facts
        )
        self._model, self._template = model, ChatTemplate(processor, ask, self._prompt, name)
        self._batch = pictures_in_a_batch(model.device)
        self.pictures_at_once = max(2 * self._batch, 4) if run is map else 16  # lanes need many
        self._run = run
        self._can_cache: bool | None = None

    def prepare(self, picture: Picture) -> _Prepared:
        assert picture.pixels is not None
        pixels = fit(picture.pixels, self._resize)
        return _Prepared(pixels, self._template.start(pixels))

    def score(
        self, prepared: Sequence[_Prepared], captions: Sequence[Sequence[Question]]
    ) -> list[np.ndarray]:
        worded = [[texts(self._prompt, question) for question in questions] for questions in captions]
        with torch.no_grad(), self._two_answers():
            margins = self._margins(
                prepared, [[text for group in groups for text in group] for groups in worded]
            )
        return [
            np.array([number([found[text] for text in group]) for group in groups], np.float32)
            for found, groups in zip(margins, worded, strict=True)
        ]

    def _margins(self, prepared: Sequence[_Prepared], worded: list[list[str]]) -> list[dict[str, float]]:
        if self._can_cache is None:
            self._can_cache = self._cache_agrees(prepared[0])
        asked = [self._asked(*pair) for pair in zip(prepared, worded, strict=True)]
        if self._can_cache:
            list(self._run(self._fill_from_cache, self._batches(asked)))
        for one, wanted in zip(asked, worded, strict=True):
            for text in wanted:
                if text not in one.margins:
                    one.margins[text] = self._whole(one.picture, text)
        return [one.margins for one in asked]

    def _asked(self, picture: _Prepared, worded: list[str]) -> _Asked:
        rests = {text: self._template.rest(self._template.tokens(text)) for text in worded}
        return _Asked(picture, {text: rest for text, rest in rests.items() if rest}, {})

    def _cache_agrees(self, picture: _Prepared) -> bool:
        """Some designs need the picture again at each step, or put it after the caption."""
        if is_smolvlm(self._model.config) and self._template.picture_is_in_start:
            return True
        text = self._template.sample
        # Beside a longer question, so that the batch and its padding are tried too.
        copies = [self._asked(picture, [text, f"{text} {text}"]) for _ in range(min(self._batch, 2))]
        try:
            for batch in self._batches(copies):
                self._fill_from_cache(batch)
        except (TypeError, ValueError, RuntimeError, AttributeError, IndexError):
            return False
        allowed = max(1e-3, 32 * torch.finfo(self._model.dtype).eps)
        return abs(self._whole(picture, text) - copies[-1].margins[text]) <= allowed

    def _batches(self, asked: list[_Asked]) -> list[list[_Asked]]:
        """The longest work comes first, so that no core is left with it at the end."""
        return alike_batches(
            sorted((one for one in asked if one.rests), key=lambda one: -len(one.rests)),
            lambda one: tuple(map(_layout, one.picture.start.values())),
            lambda one: min(self._batch, _fitting(one.picture)),
        )

    @torch.no_grad()
    def _fill_from_cache(self, batch: list[_Asked]) -> None:
        starts = [one.picture.start for one in batch]
        output = self._forward(
            {name: _joined([start[name] for start in starts]) for name in starts[0]}, use_cache=True
        )
        keyword = "cache" if "cache" in output else "past_key_values"  # it depends on the library's version
        asked = ([(owner, rest) for rest in one.rests.values()] for owner, one in enumerate(batch))
        size = min(captions_in_a_batch(self._batch), _fitting(batch[0].picture)) // len(batch) * len(batch)
        found: dict[Asked, float] = {}
        for part in parts(asked, size):
            part += part[:1] * (-len(part) % len(batch))  # Qwen spreads its pictures' offsets evenly
            owners, rests = zip(*part, strict=True)
            cache = copy.deepcopy(output[keyword])
            cache.reorder_cache(torch.tensor(owners))
            # No token attends to a later one, so padding at the end needs no mask.
            tokens = pad_sequence([torch.tensor(rest) for rest in rests], True, self._template.answers[0])
            logits = self._forward({"input_ids": tokens}, **{keyword: cache}, use_cache=True).logits
            found |= zip(
                part, self._leads(logits[range(len(part)), [len(rest) - 1 for rest in rests]]), strict=True
            )
        for owner, one in enumerate(batch):
            one.margins.update({text: found[owner, rest] for text, rest in one.rests.items()})

    def _whole(self, picture: _Prepared, text: str) -> float:
        return self._leads(self._forward(self._template.inputs(picture.pixels, text)).logits[:, -1])[0]

    def _forward(self, inputs: dict[str, Any], **keywords: Any) -> Any:
        def placed(value: Any) -> Any:
            if not isinstance(value, Tensor):
                return value
            return value.to(self._model.device, self._model.dtype if value.is_floating_point() else None)

        return self._model(**{name: placed(value) for name, value in inputs.items()}, **keywords)

    def _leads(self, logits: Tensor) -> list[float]:
        first, second = (logits if logits.shape[1] == 2 else logits[:, self._template.answers]).float().T
        return (first - second).tolist()

    @contextmanager
    def _two_answers(self) -> Iterator[None]:
        """Made anew each time, as a model in training has new weights."""
        layer = self._model.get_output_embeddings()
        if type(layer) is nn.Linear:  # an adapter or a quantised layer is more than its `weight`
            self._model.set_output_embeddings(_Answers(layer, self._template.answers))
        try:
            yield
        finally:
            self._model.set_output_embeddings(layer)


def _layout(value: Any) -> object:
    if not isinstance(value, Tensor):
        return object()  # it can't be joined to another
    is_grid = value.ndim <= 2 and not value.is_floating_point()  # tokens, or a picture's rows and columns
    return value.shape, tuple(value.flatten().tolist()) if is_grid else None


def _joined(values: list[Any]) -> Any:
    return torch.cat(values) if len(values) > 1 else values[0]


def _fitting(picture: _Prepared) -> int:
    return max(2, _CACHED_TOKENS // max(1, picture.start["input_ids"].shape[1]))


def load_named(name: str, options: ModelOptions) -> Scorer:
    device = choose_device(options)
    smolvlm = is_smolvlm(from_pretrained(AutoConfig, name, options))
    dtype = choose_dtype(options, device, may_lower=smolvlm)  # no other design's accuracy has been measured
    processor = from_pretrained(AutoProcessor, name, options)
    model = load_pretrained(
        AutoModelForImageTextToText, name, options, dtype=torch.float32 if smolvlm else dtype
    )
    facts = {"weights": weights_hash(model), "precision": dtype_name(dtype)}
    model.to(device)
    if smolvlm:
        speed_up(model, dtype)
    run = CpuLanes() if smolvlm and device.type == "cpu" else map
    return Chat(model, processor, full_path(name), options, run, **facts)
