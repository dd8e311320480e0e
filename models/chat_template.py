"""A question as a chat model's tokens, cut into the start that holds the picture and the rest."""

from itertools import takewhile
from typing import Any

import numpy as np
from PIL import Image

from ..schemas.errors import SetupError
from .batches import Tokens
from .interface import Pair
from .prompts import ANSWERS, texts


class ChatTemplate:
    """All tokens end where the answer would come."""

    def __init__(self, processor: Any, ask: str, prompt: str, name: str) -> None:
        if not getattr(processor, "chat_template", None):
            raise SetupError(
                f"{name} has no chat template. Give its instruction-tuned version, or write a plug-in."
            )
        self._processor, self._answer = processor, ANSWERS[ask][0]
        self.samples = [
            texts(prompt, Pair(word, word) if ask == "choice" else word)[0] for word in ("a", "the")
        ]
        # The template decides how an answer is spelled (" Yes" or "Yes") and what comes before it.
        first, second = (self._encode(self.samples[0], answer) for answer in ANSWERS[ask])
        asked = len(_shared_start(first, second))
        if asked >= min(len(first), len(second)):
            raise SetupError(f"The tokenizer of {name} does not tell {' from '.join(ANSWERS[ask])}.")
        self.answers = [first[asked], second[asked]]
        self._answer_length = len(first) - asked
        # The last shared token is left to the rest, as it may merge with a caption's first word.
        self._start = _shared_start(*map(self.tokens, self.samples))[:-1]
        self._sample_rest = asked - len(self._start)
        self.picture_is_in_start = getattr(processor, "image_token_id", None) in self._start

    def tokens(self, text: str) -> Tokens:
        """With one mark for the picture, which `inputs` expands."""
        return self._encode(text, self._answer)[: -self._answer_length]

    def rest(self, tokens: Tokens) -> Tokens:
        """What follows the start; nothing for tokens that begin in another way."""
        return tokens[len(self._start) :] if tokens[: len(self._start)] == self._start else ()

    def start(self, pixels: Image.Image) -> dict[str, Any]:
        return _without_last(self.inputs(pixels, self.samples[0]), self._sample_rest)

    def inputs(self, pixels: Image.Image, text: str) -> dict[str, Any]:
        chat = self._chat(text, self._answer)
        begun = chat.startswith(self._processor.tokenizer.bos_token or "\0")
        found = self._processor(
            images=[pixels], text=[chat], add_special_tokens=not begun, return_tensors="pt"
        )
        return _without_last(found, self._answer_length)

    def _encode(self, text: str, answer: str) -> Tokens:
        return tuple(self._processor.tokenizer.encode(self._chat(text, answer), add_special_tokens=False))

    def _chat(self, text: str, answer: str) -> str:
        chat = [
            {"role": "user", "content": [{"type": "image"}, {"type": "text", "text": text}]},
            {"role": "assistant", "content": [{"type": "text", "text": answer}]},
        ]
        return self._processor.apply_chat_template(chat, tokenize=False, continue_final_message=True)


def _without_last(inputs: Any, count: int) -> dict[str, Any]:
    shape = inputs["input_ids"].shape
    return {name: value[:, :-count] if np.shape(value) == shape else value for name, value in inputs.items()}


def _shared_start(first: Tokens, second: Tokens) -> Tokens:
    same = takewhile(lambda pair: pair[0] == pair[1], zip(first, second, strict=False))
    return tuple(token for token, _ in same)
