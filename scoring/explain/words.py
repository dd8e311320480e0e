"""The caption that a word's caption is compared with."""

import re

from ...schemas.errors import OptionError


def replace_word(caption: str, word: str, foil: str = "") -> str:
    """Take a word or phrase out wherever it stands whole, or put `foil` in its place."""
    phrase = r"\s+".join(map(re.escape, word.split()))
    changed, count = re.subn(rf"(?<!\w){phrase}(?!\w)", lambda _: foil, caption, flags=re.IGNORECASE)
    if not (phrase and count):
        raise OptionError(f"--word {word!r} is not a word of the caption {caption!r}.")
    if foil.lower().split() == word.lower().split():
        raise OptionError("--foil is the same as --word. Give another word, or leave it out.")
    return " ".join(changed.split())
