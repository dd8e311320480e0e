"""The options that choose and set up a model, for `score` and `explain`."""

import argparse
from dataclasses import fields
from typing import Any

from ..models.choice import ACTIVATIONS
from ..models.interface import PRECISIONS, RESIZES, ModelOptions


def add_model_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group("model").add_argument
    add(
        "--model",
        required=True,
        metavar="NAME",
        help="a Hugging Face name, a folder, a family or FILE.py:Name (see `vlfoil models`)",
    )
    add("--checkpoint", metavar="FILE", help="the weights of a family, of open_clip:ARCH or of a plug-in")
    add("--features", metavar="PATH", help="a file or folder of regions, for LXMERT, UNITER and OSCAR")
    add("--prompt", metavar="TEXT", help="a chat model's question, with {caption} in it")
    add("--activation", choices=ACTIVATIONS, help="what an open_clip file was trained with")
    add("--heads", type=int, metavar="N", help="attention heads, for a checkpoint of an unusual width")
    add("--tokenizer", metavar="NAME", help="a name or folder, for a checkpoint with its own vocabulary")
    add("--trust-remote-code", action="store_true", help="run the code that a Hugging Face model brings")
    add("--precision", choices=PRECISIONS, default="auto", help="default: auto")
    add(
        "--resize",
        choices=RESIZES,
        default="model",
        help="squash or pad shows the model the whole picture (default: its own preprocessing)",
    )
    add("--device", help="cpu, cuda or cuda:N (default: CUDA when it is there)")


def model_keywords(arguments: argparse.Namespace) -> dict[str, Any]:
    """The parsed options as the Python functions take them, `model` among them."""
    return {
        name: getattr(arguments, name) for name in ("model", *(field.name for field in fields(ModelOptions)))
    }
