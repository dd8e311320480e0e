"""Turn `--model` into a `Scorer`. torch is imported only when a model is loaded."""

from typing import Any

from .choice import choose
from .interface import ModelOptions, Scorer


def check_model(model: str | object, options: ModelOptions) -> None:
    """Refuse options that don't suit the model, as far as that is known without loading anything."""
    choose(model, options)


def load_model(model: str | object, options: ModelOptions) -> Scorer:
    """Load a Hugging Face name, a folder, a family's checkpoint, a plug-in's name or a plug-in object."""
    choice = choose(model, options)
    if choice.family is None:
        from .hub import load_by_name

        return load_by_name(choice.target, options)
    return choice.family.loader("load")(choice.target, options)


def wrap_model(model: Any, processor: Any, options: ModelOptions) -> Scorer | None:
    """A chat or matching model that is in memory, used as it is; None for a model of any other kind."""
    from .borrowed import borrow

    return borrow(model, processor, options)
