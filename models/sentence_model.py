"""Any word encoder that sentence-transformers can load, with the methods of `MiniLM`."""

import numpy as np
from sentence_transformers import SentenceTransformer
from torch import nn
from transformers.utils import logging


class SentenceModel(nn.Module):
    def __init__(self, name: str, local_files_only: bool) -> None:
        super().__init__()
        logging.disable_progress_bar()
        logging.set_verbosity_error()
        self.model = SentenceTransformer(name, device="cpu", local_files_only=local_files_only)
        network = getattr(self.model[0], "auto_model", None)
        self.is_bert = network is not None and network.config.model_type == "bert"

    def count_tokens(self, terms: list[str]) -> list[int]:
        counts = list(map(len, self.model.tokenizer(terms)["input_ids"]))
        self.model.preprocess(terms[:1])  # sets the tokenizer's padding before threads share it
        return counts

    def embed_alike(self, terms: list[str]) -> np.ndarray:
        return self.model.encode(
            terms, batch_size=len(terms), normalize_embeddings=True, show_progress_bar=False
        )
