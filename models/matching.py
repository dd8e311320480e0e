"""Score with a model that reads picture and caption together and ends in a matching head."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, nullcontext
from itertools import chain
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch.func import functional_call
from torch.nn.utils.rnn import pad_sequence

from ..storage.pictures import fit
from .batches import Tokens, alike_batches, captions_in_a_batch, in_parts, pictures_in_a_batch
from .hardware import choose_device, choose_dtype, dtype_name
from .interface import ModelOptions, Picture
from .onednn import speed_up_linears
from .provenance import describe, full_path
from .weights import weights_hash

# Processors that round each side down to whole patches leave nothing of a thinner picture.
_LONGEST_SHAPE = 14

Asked = tuple[int, Tokens]  # a picture's number in its batch, and a caption


class Matcher(nn.Module):
    """A family's network, split so that the picture's part runs once for all of its captions."""

    head: nn.Module
    match_class = 1
    crop: float | None = None

    def __init__(self, tokenizer: Any, max_tokens: int) -> None:
        super().__init__()
        self.tokenizer, self.max_tokens = tokenizer, max_tokens

    @property
    def device(self) -> torch.device:
        return next(self.parameters()).device

    def prepare(self, picture: Picture, options: ModelOptions) -> Any:
        raise NotImplementedError

    def encode(self, prepared: Any, /) -> Any:
        """All that does not depend on the caption."""
        raise NotImplementedError

    def tokenize(self, caption: str, encoded: Any) -> Tokens:
        words = self.word_pieces(caption)[: self.max_tokens - 2]
        return (self.tokenizer.cls_token_id, *words, self.tokenizer.sep_token_id)

    def fuse(self, encoded: Any, tokens: Tensor, mask: Tensor) -> Tensor:
        """The head's input for each padded caption, with one picture for all or one for each."""
        raise NotImplementedError

    @contextmanager
    def picked(self, encoded: Any, pictures: Tensor) -> Iterator[Any]:
        """These pictures of an encoded batch. Cross-attention takes its keys and values once from each."""
        distinct, copies = pictures.to(self.device).unique(return_inverse=True)
        once = encoded[distinct]
        with ExitStack() as hooks:
            for name, layer in self.named_modules():
                if name.endswith(("crossattention.self.key", "crossattention.self.value")):
                    hooks.enter_context(layer.register_forward_pre_hook(lambda *_: once))
                    hooks.enter_context(layer.register_forward_hook(lambda _, __, found: found[copies]))
            yield once[copies]

    def word_pieces(self, text: str) -> list[int]:
        return self.tokenizer.encode(text, add_special_tokens=False, split_special_tokens=True, verbose=False)


class PixelMatcher(Matcher):
    def __init__(self, tokenizer: Any, max_tokens: int, processor: Any) -> None:
        super().__init__(tokenizer, max_tokens)
        self.processor = processor

    def prepare(self, picture: Picture, options: ModelOptions) -> Tensor:
        assert picture.pixels is not None
        pixels = fit(picture.pixels, options.resize)
        shortest = -(-max(pixels.size) // _LONGEST_SHAPE)
        pixels = pixels.resize((max(pixels.width, shortest), max(pixels.height, shortest)))
        return self.processor(pixels, return_tensors="pt")["pixel_values"]

    def placed(self, pixels: Tensor) -> Tensor:
        return pixels.to(next(self.parameters()))


class MatchingScorer:
    """A `Scorer` whose score is the log-odds of a match, which does not saturate as a probability does."""

    def __init__(
        self,
        matcher: Matcher,
        name: str,
        family: str,
        options: ModelOptions,
        borrowed: bool = False,
        **facts: Any,
    ) -> None:
        """A `borrowed` network is the caller's, and is used as it is."""
        self.matcher, self._options = matcher, options
        if borrowed:
            self._device, self._dtype = matcher.device, next(matcher.parameters()).dtype
        else:
            self._device = choose_device(options)
            self._dtype = choose_dtype(options, self._device)
            facts["weights"] = weights_hash(matcher)
            matcher.eval().to(self._device)
            if self._dtype == torch.float32:
                speed_up_linears(matcher)
        self.provenance = describe(
            name if options.checkpoint else full_path(name),
            family,
            options,
            precision=dtype_name(self._dtype),
            device=self._device.type,
            crop=matcher.crop if options.resize == "model" else None,
            **facts,
        )
        self._batch = pictures_in_a_batch(self._device)
        self.pictures_at_once = 4 * self._batch

    def prepare(self, picture: Picture) -> Any:
        return self.matcher.prepare(picture, self._options)

    @torch.no_grad()
    def score(self, prepared: Sequence[Any], captions: Sequence[Sequence[str]]) -> list[np.ndarray]:
        scores: dict[int, np.ndarray] = {}
        numbers, size = range(len(prepared)), self._batch if isinstance(self.matcher, PixelMatcher) else 1
        for batch in alike_batches(numbers, lambda n: getattr(prepared[n], "shape", None), lambda _: size):
            found = self._score_batch([prepared[n] for n in batch], [captions[n] for n in batch])
            scores |= zip(batch, found, strict=True)
        return [scores[number] for number in numbers]

    def _score_batch(self, prepared: list[Any], captions: list[Sequence[str]]) -> list[np.ndarray]:
        several = len(prepared) > 1
        with self._precision():
            encoded = self.matcher.encode(torch.cat(prepared) if several else prepared[0])
        asked = [
            [(owner, self.matcher.tokenize(caption, encoded)) for caption in texts]
            for owner, texts in enumerate(captions)
        ]
        margins: dict[Asked, float] = {}
        # Captions that a model can't tell apart come once, so that they tie exactly.
        by_length = sorted(set(chain.from_iterable(asked)), key=lambda one: (len(one[1]), one))
        for part in in_parts(by_length, captions_in_a_batch(self._batch)):
            owners, tokens = zip(*part, strict=True)
            with (
                self.matcher.picked(encoded, torch.tensor(owners))
                if several
                else nullcontext(encoded) as shown
            ):
                margins |= zip(part, self._margins(shown, tokens).tolist(), strict=True)
        return [np.array([margins[one] for one in group], np.float32) for group in asked]

    def _margins(self, encoded: Any, batch: Sequence[Tokens]) -> Tensor:
        padded = pad_sequence([torch.tensor(ids) for ids in batch], True, -1).to(self._device)
        mask = padded >= 0
        with self._precision():
            pooled = self.matcher.fuse(encoded, padded.where(mask, self.matcher.tokenizer.pad_token_id), mask)
        # In float32, as a lower precision would round margins into ties.
        weights = {name: weight.float() for name, weight in self.matcher.head.named_parameters()}
        return log_odds(functional_call(self.matcher.head, weights, pooled.float()), self.matcher.match_class)

    def _precision(self) -> torch.autocast:
        lower = self._dtype != torch.float32
        return torch.autocast(self._device.type, self._dtype if lower else None, enabled=lower)


def log_odds(logits: Tensor, match_class: int) -> Tensor:
    """The match's logit less the others'. A ranking head has only one, which is the score."""
    if logits.shape[1] == 1:
        return logits[:, 0]
    others = [column for column in range(logits.shape[1]) if column != match_class]
    return logits[:, match_class] - logits[:, others].logsumexp(1)


def additive(mask: Tensor) -> Tensor:
    """A padding mask in the form that a bare attention layer adds to its scores."""
    return torch.where(mask, 0.0, -torch.inf)[:, None, None, :]
