"""Check a served model's options and key, without reaching the network or repeating a secret."""

import os
import re
from urllib.parse import unquote, urlsplit

from ...schemas.errors import OptionError
from ..interface import ModelOptions

KEY_VARIABLE = "OPENAI_API_KEY"
_TELLING = 8  # this many characters of a key in a row are a leak


def api_key() -> str:
    key = os.environ.get(KEY_VARIABLE, "").strip()
    if not re.fullmatch(r"[!-~]*", key):
        raise OptionError(f"{KEY_VARIABLE} holds a space or a character that no key has. Set it again.")
    return key


def without_key(text: str, key: str) -> str:
    """Blank each word with a piece of the key: servers quote it whole, cut short or escaped."""
    pieces = {key[start : start + _TELLING] for start in range(max(len(key) - _TELLING, 0) + 1)} - {""}
    return " ".join("[key]" if any(piece in word for piece in pieces) else word for word in text.split())


def check_served(name: str, options: ModelOptions) -> None:
    example = "such as http://localhost:8000/v1"
    if not name:
        raise OptionError("Name the server's model too: --model openai:NAME.")
    if not options.base_url:
        raise OptionError(f"A served model needs --base-url, {example}. There is no default address.")
    try:
        address = urlsplit(options.base_url)
        usable = address.scheme in ("http", "https") and address.hostname and address.port != 0
    except ValueError:
        usable = False
    if not usable or re.search(r"[\x00-\x20]", options.base_url):
        raise OptionError(f"--base-url is an http or https address, {example}.")
    key = api_key()
    holds_key = len(key) >= _TELLING and key in unquote(options.base_url)
    if holds_key or "@" in address.netloc or address.query or address.fragment:
        raise OptionError(
            "The run records --base-url, so it may hold no key, password or query."
            f" Give the key in {KEY_VARIABLE}."
        )
    if address.path.rstrip("/").endswith("/chat/completions"):
        raise OptionError(f"End --base-url before /chat/completions, {example}.")
    for option, value in (("--concurrency", options.concurrency), ("--max-tokens", options.max_tokens)):
        if value is not None and (type(value) is not int or value < 1):
            raise OptionError(f"{option} is a whole number from 1, not {value!r}.")
    if options.precision != "auto" or options.device is not None:
        raise OptionError("The server decides a served model's --precision and --device. Leave them out.")
