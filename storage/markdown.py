"""A user's words in Markdown."""

import re

# An underscore inside a word is no emphasis.
_MARKUP = re.compile(r"[\\`*\[\]|~$]|(?<![^\W_])_|_(?![^\W_])")
_HTML = str.maketrans({"&": "&amp;", "<": "&lt;", ">": "&gt;"})


def markdown_text(text: str) -> str:
    """The text on one line, with nothing left in it that a renderer would take as markup."""
    return _MARKUP.sub(r"\\\g<0>", " ".join(text.split())).translate(_HTML)
