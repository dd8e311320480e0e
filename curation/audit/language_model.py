"""The attack that needs no training rows: which caption does a language model find likelier?"""

import textwrap

import numpy as np
import torch
from transformers import AutoModelForCausalLM, AutoTokenizer

from ...models.hardware import choose_device
from ...models.hub import from_pretrained, load_pretrained
from ...models.interface import ModelOptions
from ...schemas.errors import SetupError

_BATCH = 32


class LanguageModel:
    def __init__(self, name: str) -> None:
        options = ModelOptions()
        try:
            model = load_pretrained(AutoModelForCausalLM, name, options)
            self.tokenizer = from_pretrained(AutoTokenizer, name, options)
        except SetupError as error:
            remedy = "--language-model takes a causal model, such as distilbert/distilgpt2"
            raise SetupError(f"{remedy}. {textwrap.shorten(str(error), 300)}") from None
        self.model = model.to(choose_device(options))

    def likelihoods(self, captions: list[str]) -> np.ndarray:
        """Each caption's log-probability. A mean over tokens would favour rare words, which take several."""
        start = self.tokenizer(self.tokenizer.bos_token or "\n", add_special_tokens=False).input_ids[-1]
        room = getattr(self.model.config, "max_position_embeddings", 1024) - 1
        tokens = self.tokenizer(
            captions, add_special_tokens=False, truncation=True, max_length=room
        ).input_ids
        lengths = np.array([len(caption) for caption in tokens])
        scores = np.zeros(len(captions))
        for length in np.unique(lengths[lengths > 0]):  # batches of one length need no padding
            alike = np.flatnonzero(lengths == length)
            for batch in np.split(alike, range(_BATCH, len(alike), _BATCH)):
                ids = torch.tensor([[start, *tokens[number]] for number in batch], device=self.model.device)
                with torch.inference_mode():
                    logits = self.model(ids[:, :-1]).logits
                    chosen = logits.gather(2, ids[:, 1:, None])[..., 0] - logits.logsumexp(2)
                scores[batch] = chosen.sum(1).cpu().numpy()
        return scores
