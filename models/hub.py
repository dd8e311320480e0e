"""Models in the Hugging Face layout, by name or folder."""

import pickle
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import torch
from safetensors import SafetensorError
from transformers import MODEL_FOR_IMAGE_TEXT_TO_TEXT_MAPPING, AutoConfig, PreTrainedTokenizerBase
from transformers.utils import logging

from ..schemas.errors import InputError, SetupError
from .families import FAMILIES
from .interface import ModelOptions, Scorer
from .weights import NEVER_NEEDED, refuse_misfits

_MATCHING_HEADS = ("vilt", "blip", "bridgetower", "lxmert")
_LOADING_ERRORS = (OSError, ValueError, ImportError, RuntimeError, pickle.UnpicklingError, SafetensorError)


def load_by_name(name: str, options: ModelOptions) -> Scorer:
    config = from_pretrained(AutoConfig, name, options)
    if config.model_type in _MATCHING_HEADS:
        family = FAMILIES[config.model_type]
    elif is_chat(config):
        family = FAMILIES["chat"]
    else:
        family = FAMILIES["siglip" if "siglip" in config.model_type else "clip"]
    family.check(options, by_name=True)
    return family.loader("load_dual_encoder" if family.module == "dual_hf" else "load_named")(name, options)


def is_chat(config: Any) -> bool:
    remote_classes = getattr(config, "auto_map", {})
    return (
        type(config) in MODEL_FOR_IMAGE_TEXT_TO_TEXT_MAPPING
        or "AutoModelForImageTextToText" in remote_classes
    )


def from_pretrained(cls: Any, name: str, options: ModelOptions, **keywords: Any) -> Any:
    """`cls.from_pretrained`, with one clear error, and no remote code unless the user asked for it."""
    try:
        with _quiet():
            loaded = cls.from_pretrained(name, trust_remote_code=options.trust_remote_code, **keywords)
    except _LOADING_ERRORS as error:
        cause = " ".join(str(error).split())
        if "trust_remote_code" in cause:
            raise SetupError(
                f"{name} brings its own code. Read it, then give --trust-remote-code."
            ) from error
        raise SetupError(f"Can't load {name}: {cause}") from error
    # Without its files a tokenizer still loads, and reads every word as unknown.
    tokenizer = getattr(loaded, "tokenizer", loaded)
    if isinstance(tokenizer, PreTrainedTokenizerBase) and len(tokenizer) <= len(tokenizer.all_special_ids):
        raise InputError(name, "", "the tokenizer's files are missing", "Save the processor there as well")
    return loaded


def load_pretrained(cls: Any, name: str, options: ModelOptions, spare: str = "", **keywords: Any) -> Any:
    """The model, if the file and the class have the same weights. Keys that match `spare` may differ."""
    if Path(name, "adapter_config.json").is_file():
        remedy = "Merge it into its base model with PEFT's merge_and_unload, and save that to a new folder"
        raise InputError(name, "", "the folder holds an adapter, which would be ignored", remedy)
    keywords = {"dtype": torch.float32, "weights_only": True, **keywords}
    model, found = from_pretrained(
        cls, name, options, output_loading_info=True, ignore_mismatched_sizes=True, **keywords
    )
    needless = re.compile(f"{NEVER_NEEDED}|{spare}" if spare else NEVER_NEEDED).search
    refuse_misfits(
        name,
        type(model).__name__,
        missing=[key for key in found["missing_keys"] if not needless(key)],
        misshapen=[entry for entry in found["mismatched_keys"] if not needless(entry[0])],
        unused=[key for key in found["unexpected_keys"] if not needless(key)],
    )
    return model.eval()


@contextmanager
def _quiet() -> Iterator[None]:
    """Hide the library's own bar, and its load report: what matters in that becomes an error here."""
    verbosity = logging.get_verbosity()
    logging.set_verbosity_error()
    hook = logging.set_tqdm_hook(
        lambda bar, arguments, keywords: bar(*arguments, **keywords | {"disable": True})
    )
    try:
        yield
    finally:
        logging.set_verbosity(verbosity)
        logging.set_tqdm_hook(hook)
