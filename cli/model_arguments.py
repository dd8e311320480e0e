"""The options that choose and set up a model, for `score` and `explain`."""

import argparse
from dataclasses import fields
from typing import Any

from ..models.choice import ACTIVATIONS
from ..models.interface import ASKS, PRECISIONS, RESIZES, ModelOptions


def add_model_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group("model").add_argument
    add(
        "--model",
        required=True,
        metavar="NAME",
        help="a Hugging Face name, a folder, a family, openai:NAME or FILE.py:Name (see `vlfoil models`)",
    )
    add("--checkpoint", metavar="FILE", help="the weights of a family, of open_clip:ARCH or of a plug-in")
    add("--features", metavar="PATH", help="a file or folder of regions, for LXMERT, UNITER and OSCAR")
    add("--base-url", metavar="URL", help="the server of openai:NAME; the key is read from OPENAI_API_KEY")
    add("--concurrency", type=int, metavar="N", help="requests in flight at once (default: 16)")
    add("--max-tokens", type=int, metavar="N", help="the longest reply that a server may give (default: 16)")
    add(
        "--ask",
        choices=ASKS,
        help="how a chat or served model is asked (default: yes-no, or choice without log-probabilities)",
    )
    add("--prompt", metavar="TEXT", help="the question, with {caption} in it, or {a} and {b} for choice")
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
