"""What the authors' checkpoints share: a BERT text side, whose sizes are read from the weights."""

from typing import Any

from transformers import AutoTokenizer

from ..schemas.errors import OptionError
from .checkpoint import Checkpoint
from .hub import from_pretrained
from .interface import ModelOptions

UNCASED, CASED = "google-bert/bert-base-uncased", "google-bert/bert-base-cased"
_HEADS_BY_WIDTH = {768: 12, 1024: 16}  # the published base and large models


def text_sizes(
    checkpoint: Checkpoint, options: ModelOptions, recorded_heads: int | None = None
) -> dict[str, Any]:
    """The keywords that the configurations of BERT, ViLT and LXMERT have in common."""
    width = checkpoint.size("embeddings.weight", 1)
    heads = options.heads or recorded_heads or _HEADS_BY_WIDTH.get(width)
    if heads is None:
        raise OptionError(
            f"{checkpoint.path} has the width {width}, which no published model has, and weights don't show "
            "how many attention heads share it. Give the number with --heads."
        )
    if width % heads:
        raise OptionError(f"{heads} attention heads can't share the width {width}. Check --heads.")
    return {
        "hidden_size": width,
        "num_attention_heads": heads,
        "intermediate_size": checkpoint.size("(intermediate.dense|transformer.blocks.*.mlp.fc1).weight", 0),
        "vocab_size": checkpoint.size("word_embeddings.weight", 0),
        "max_position_embeddings": checkpoint.size("embeddings.position_embeddings.weight", 0),
        "attn_implementation": "eager",
    }


def load_tokenizer(default: str, vocabulary: int, options: ModelOptions) -> Any:
    name = options.tokenizer or default
    tokenizer = from_pretrained(AutoTokenizer, name, options)
    # Embedding tables are sometimes padded, so a tokenizer that the user chose may be smaller.
    if len(tokenizer) > vocabulary or (len(tokenizer) < vocabulary and not options.tokenizer):
        raise OptionError(
            f"The checkpoint has {vocabulary:,} word embeddings, and {name} has {len(tokenizer):,} tokens. "
            "Give the checkpoint's own with --tokenizer NAME or FOLDER."
        )
    return tokenizer
