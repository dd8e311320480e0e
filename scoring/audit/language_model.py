"""The attack that needs no training rows: which caption does a language model find likelier?"""

import numpy as np
import torch
from transformers import AutoModelForCausalLM, AutoTokenizer

from ...schemas.errors import SetupError
from ..hardware import choose_device
from ..interface import ModelOptions

_BATCH = 32


class LanguageModel:
    def __init__(self, name: str) -> None:
        try:
            self.tokenizer = AutoTokenizer.from_pretrained(name, trust_remote_code=False)
            model = AutoModelForCausalLM.from_pretrained(name, dtype=torch.float32, trust_remote_code=False)
        except (OSError, ValueError) as error:
            reason = str(error).strip().partition("\n")[0]
            raise SetupError(
                f"--language-model {name} can't be loaded: {reason} "
                "Give the Hugging Face name or folder of a causal model, such as distilbert/distilgpt2."
            ) from None
        self.model = model.to(choose_device(ModelOptions())).eval()

    def likelihoods(self, captions: list[str]) -> np.ndarray:
        """Each caption's mean log-probability for a token. An empty caption gets the lowest score."""
        start = self.tokenizer(self.tokenizer.bos_token or "\n", add_special_tokens=False).input_ids[-1]
        room = getattr(self.model.config, "max_position_embeddings", 1024) - 1
        tokens = self.tokenizer(
            captions, add_special_tokens=False, truncation=True, max_length=room
        ).input_ids
        lengths = np.array([len(caption) for caption in tokens])
        scores = np.full(len(captions), np.finfo(np.float32).min, float)
        for length in np.unique(lengths[lengths > 0]):  # batches of one length need no padding
            alike = np.flatnonzero(lengths == length)
            for batch in np.split(alike, range(_BATCH, len(alike), _BATCH)):
                ids = torch.tensor([[start, *tokens[number]] for number in batch], device=self.model.device)
                with torch.inference_mode():
                    logits = self.model(ids[:, :-1]).logits
                    chosen = logits.gather(2, ids[:, 1:, None])[..., 0] - logits.logsumexp(2)
                scores[batch] = chosen.mean(1).cpu().numpy()
        return scores
