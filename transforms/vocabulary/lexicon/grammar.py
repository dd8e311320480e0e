"""Tokens, lemmas and inflection."""

import re
from functools import cache
from typing import Any

from . import wordnet

ARTICLES = frozenset({"a", "an", "the"})


@cache
def _english() -> Any:
    import spacy
    from spacy.lookups import load_lookups

    english = spacy.blank("en")
    lemmatizer: Any = english.add_pipe("lemmatizer", config={"mode": "rule"})
    lemmatizer.initialize(lookups=load_lookups("en", ["lemma_rules", "lemma_exc", "lemma_index"]))
    return english


@cache
def _split_chunk(chunk: str) -> tuple[str, ...]:
    if chunk.isalpha():
        return (chunk,)
    return tuple(token.text for token in _english().tokenizer(chunk) if not token.is_punct)


def tokens(text: str) -> list[str]:
    """The words of a label, without punctuation and articles."""
    return [token for chunk in text.split() for token in _split_chunk(chunk) if token not in ARTICLES]


@cache
def lemma(word: str, pos: str) -> str | None:
    """The WordNet noun (`n`) or verb (`v`) that a word is a form of, the commoner if there are two."""
    from spacy.tokens import Doc

    if not word:
        return None
    token = Doc(_english().vocab, words=[word], pos=[{"n": "NOUN", "v": "VERB"}[pos]])[0]
    forms = [word, *_english().get_pipe("lemmatizer").rule_lemmatize(token)]
    known = [form for form in forms if wordnet.senses(form, pos)]
    if pos == "v" and word.endswith("ing"):
        known = [form for form in known if gerund(form) == word] or known
    return max(known, key=lambda form: sum(seen for _, seen in wordnet.senses(form, pos)), default=None)


def gerund(verb: str) -> str:
    if irregular := wordnet.table().gerunds.get(verb):
        return irregular
    return re.sub(r"(?<=.[^eoy])e$", "", re.sub(r"ie$", "y", verb)) + "ing"


def indefinite_article(phrase: str) -> str:
    vowel_sound = re.match(r"(?!uni|use|ute|uk|uri|eu|ewe|one)[aeiou]|hour|heir|hono|x |suv$|rv$", phrase)
    return "an" if vowel_sound else "a"
