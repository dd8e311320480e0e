"""Tokens, lemmas and inflection."""

import gzip
import re
from functools import cache
from importlib.resources import files
from typing import Any

import msgspec

from . import wordnet

ARTICLES = frozenset({"a", "an", "the"})
_TOKEN = re.compile(r"'s\b|[^\W_]+")
_PARTS_OF_SPEECH = {"n": "noun", "v": "verb"}


@cache
def _lookups(name: str) -> dict[str, Any]:
    """One of spaCy's English tables. Importing spaCy itself would take seconds, and load torch."""
    packed = files("spacy_lookups_data").joinpath(f"data/en_lemma_{name}.json.gz").read_bytes()
    return msgspec.json.decode(gzip.decompress(packed))


def tokens(text: str) -> list[str]:
    """The words of a label, without punctuation and articles."""
    return [token for token in _TOKEN.findall(text) if token not in ARTICLES]


@cache
def lemma(word: str, pos: str) -> str | None:
    """The WordNet noun (`n`) or verb (`v`) that a word is a form of, the commoner if there are two."""
    endings, irregular = (_lookups(name)[_PARTS_OF_SPEECH[pos]] for name in ("rules", "exc"))
    regular = (word.removesuffix(old) + new for old, new in endings if word.endswith(old))
    forms = [word, *reversed(irregular.get(word, ())), *regular]
    known = [form for form in forms if wordnet.senses(form, pos)]
    if pos == "v" and word.endswith("ing"):
        known = [form for form in known if gerund(form) == word] or known
    return max(known, key=lambda form: sum(seen for _, seen in wordnet.senses(form, pos)), default=None)


def gerund(verb: str) -> str:
    if irregular := wordnet.table().gerunds.get(verb):
        return irregular
    return re.sub(r"(?<=.[^eoy])e$", "", re.sub(r"ie$", "y", verb)) + "ing"


def indefinite_article(phrase: str) -> str:
    vowel_sound = re.match(
        r"(?!uni|us[beu]|ut[eio]|uf|uk|uri|eu|ewe|one)[aeiou]|hour|heir|hono|x |suv$|rv$", phrase
    )
    return "an" if vowel_sound else "a"
