"""Turn `--model` into a `Scorer`. torch is imported only when a model is loaded."""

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
