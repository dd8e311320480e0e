"""The two ways of asking a chat model, local or served."""

import re
from collections.abc import Sequence

from ..schemas.errors import OptionError
from .interface import ModelOptions, Pair, Question

PROMPTS = {
    "yes-no": 'Does this picture show "{caption}"? Answer Yes or No.',
    "choice": "Which caption describes this picture?\nA. {a}\nB. {b}\nAnswer with the letter alone.",
}
# As a local model is made to begin its reply. SmolVLM never begins with the bare letter.
ANSWERS = {"yes-no": ("Yes", "No"), "choice": ("Answer: A", "Answer: B")}
_FIELDS = {"yes-no": ("{caption}",), "choice": ("{a}", "{b}")}


def given_ask(options: ModelOptions) -> str | None:
    """The way of asking that `--ask` names, or that `--prompt` is written for."""
    if options.prompt is None:
        return options.ask
    for ask in [options.ask] if options.ask else _FIELDS:
        if all(field in options.prompt for field in _FIELDS[ask]):
            return ask
    raise OptionError("--prompt needs {caption} where the caption goes, or {a} and {b} for --ask choice.")


def texts(prompt: str, question: Question) -> list[str]:
    """What the model reads: one text for a caption; for a pair, the true caption as A and then as B."""
    if isinstance(question, Pair):
        return [_fill(prompt, a=first, b=second) for first, second in (question, question[::-1])]
    return [_fill(prompt, caption=question)]


def number(margins: Sequence[float]) -> float:
    """A question's number, from the first answer's lead over the second in each of its `texts`."""
    if len(margins) == 1:
        return margins[0]
    as_a, as_b = margins
    return 0.5 + (_sign(as_a) - _sign(as_b)) / 4


def _sign(margin: float) -> float:
    return margin and margin / abs(margin)  # a NaN stays one, for the scoring loop to refuse


def _fill(prompt: str, **captions: str) -> str:
    """Not `str.format`: a prompt or a caption may hold braces of its own."""
    return re.sub(r"\{(\w+)\}", lambda field: captions.get(field[1], field[0]), prompt)
