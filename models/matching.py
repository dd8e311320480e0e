"""Score with a model that reads picture and caption together and ends in a matching head."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.utils.rnn import pad_sequence

from ..storage.pictures import fit
from .hardware import choose_device, choose_dtype, dtype_name
from .interface import ModelOptions, Picture
from .onednn import speed_up_linears
from .provenance import describe, full_path
from .weights import weights_hash

_CAPTIONS_AT_ONCE = 32
# Processors that round each side down to whole patches leave nothing of a thinner picture.
_LONGEST_SHAPE = 14

Tokens = tuple[int, ...]


class Matcher(nn.Module):
    """A family's network, split so that the picture's part runs once for all of its captions.

    Captions are batched within one picture, so no other picture can move a score, even by rounding.
    """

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
        """The head's input for one picture and each of its padded captions."""
        raise NotImplementedError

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


class MatchingScorer:
    """A `Scorer` whose score is the log-odds of a match, which does not saturate as a probability does."""

    def __init__(self, matcher: Matcher, name: str, family: str, options: ModelOptions, **facts: Any) -> None:
        self._options = options
        self._device = choose_device(options)
        self._dtype = choose_dtype(options, self._device)
        self.provenance = describe(
            name if options.checkpoint else full_path(name),
            family,
            options,
            weights=weights_hash(matcher),
            precision=dtype_name(self._dtype),
            device=self._device.type,
            crop=matcher.crop if options.resize == "model" else None,
            **facts,
        )
        self.matcher = matcher.eval().to(self._device)
        if self._dtype == torch.float32:
            speed_up_linears(matcher)

    def prepare(self, picture: Picture) -> Any:
        return self.matcher.prepare(picture, self._options)

    @torch.inference_mode()
    def score(self, prepared: Sequence[Any], captions: Sequence[Sequence[str]]) -> list[np.ndarray]:
        return [self._score_picture(*pair) for pair in zip(prepared, captions, strict=True)]

    def _score_picture(self, prepared: Any, captions: Sequence[str]) -> np.ndarray:
        with self._precision():
            encoded = self.matcher.encode(prepared)
        tokens = [self.matcher.tokenize(caption, encoded) for caption in captions]
        # Captions that the model can't tell apart must tie exactly, not differ by rounding.
        distinct = sorted(set(tokens), key=lambda ids: (len(ids), ids))
        margins: dict[Tokens, float] = {}
        for start in range(0, len(distinct), _CAPTIONS_AT_ONCE):
            batch = distinct[start : start + _CAPTIONS_AT_ONCE]
            margins |= zip(batch, self._margins(encoded, batch).tolist(), strict=True)
        return np.array([margins[ids] for ids in tokens], np.float32)

    def _margins(self, encoded: Any, batch: list[Tokens]) -> Tensor:
        padded = pad_sequence([torch.tensor(ids) for ids in batch], True, -1).to(self._device)
        mask = padded >= 0
        with self._precision():
            pooled = self.matcher.fuse(encoded, padded.where(mask, self.matcher.tokenizer.pad_token_id), mask)
        return log_odds(self.matcher.head(pooled.float()), self.matcher.match_class)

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
