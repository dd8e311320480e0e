"""Score with a chat or matching model that its owner keeps using, as in training."""

from collections.abc import Callable
from typing import Any

from transformers import AutoProcessor, PreTrainedConfig

from ..schemas.errors import OptionError
from .blip import Blip
from .bridgetower import BridgeTower
from .chat import Chat
from .families import FAMILIES
from .hardware import dtype_name
from .hub import from_pretrained, is_chat
from .interface import ModelOptions, Scorer
from .matching import Matcher, MatchingScorer
from .vilt import of_stock_class

# By model type: the attribute that holds the matching head, and what makes the network of it.
_MATCHERS: dict[str, tuple[str, Callable[[Any, Any], Matcher]]] = {
    "vilt": ("rank_output", of_stock_class),
    "blip": ("itm_head", Blip),
    "bridgetower": ("itm_score", BridgeTower),
}


def borrow(model: Any, processor: Any, options: ModelOptions) -> Scorer | None:
    config = getattr(model, "config", None)
    if not isinstance(config, PreTrainedConfig):
        return None
    head, matcher = _MATCHERS.get(config.model_type, ("", None))
    if not (hasattr(model, head) if matcher else is_chat(config)):
        return None
    family, name = config.model_type if matcher else "chat", config.name_or_path or type(model).__name__
    FAMILIES[family].check(options, by_name=True)
    if processor is None:
        if not config.name_or_path:
            raise OptionError(f"Give the processor of this {name} as processor=.")
        processor = from_pretrained(AutoProcessor, name, options)
    if not (hasattr(processor, "tokenizer") and hasattr(processor, "image_processor")):
        raise OptionError(
            f"processor= is a {type(processor).__name__}. Give what AutoProcessor loads for {name}."
        )
    if matcher:
        return MatchingScorer(matcher(model, processor), name, family, options, borrowed=True)
    if model.get_output_embeddings() is None:
        raise OptionError(f"{type(model).__name__} can't answer. Load it with AutoModelForImageTextToText.")
    return Chat(model, processor, name, options, precision=dtype_name(model.dtype))
