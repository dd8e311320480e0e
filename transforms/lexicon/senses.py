"""Which WordNet senses a noun has in a photograph, and the listed classes that it falls in."""

import unicodedata
from functools import cache

from . import lists, wordnet

_CONCRETE = {"artifact", "animal", "plant", "food", "body", "person", "object", "substance", "Tops"}
_VISIBLE = {"location", "communication", "phenomenon", "group", "shape", "attribute", "state"}
_RARE_RANK = 5


@cache
def noun_senses(lemma: str) -> tuple[int, ...]:
    """The senses that a label may mean, the likeliest first; none for a word that WordNet lacks."""
    plain = unicodedata.normalize("NFKD", lemma).encode("ascii", "ignore").decode()
    spellings = (plain, plain.replace(" ", ""), plain.replace(" ", "-"))
    ranked = next((found for spelling in spellings if (found := wordnet.senses(spelling, "n"))), [])
    concrete = [
        number
        for rank, (number, seen) in enumerate(ranked)
        if (seen or rank < _RARE_RANK) and wordnet.synset(number).category in _CONCRETE
    ]
    chosen = lists.load("nouns")["senses"].get(lemma)
    found = [wordnet.named(chosen), *concrete] if chosen else concrete
    found = found or [n for n, _ in ranked[:_RARE_RANK] if wordnet.synset(n).category in _VISIBLE][:1]
    # A dog is a person only in insults, but a boxer or a pitcher may well be one.
    agent = lemma.endswith(("er", "or", "ist"))
    others = (n for n in found[1:] if agent or wordnet.synset(n).category != "person")
    return tuple(dict.fromkeys([*found[:1], *others]))


@cache
def _anchors(name: str) -> frozenset[int]:
    return frozenset(wordnet.named(kind) for kind in lists.listed("nouns", name, "kinds"))


def sense_in_class(sense: int, name: str) -> bool:
    return wordnet.synset(sense).category in lists.listed(
        "nouns", name, "categories"
    ) or not _anchors(name).isdisjoint(wordnet.lineage(sense))


def in_class(lemma: str, name: str) -> bool:
    """Whether a noun belongs to one of the classes of `nouns.toml`, by its spelling or its likeliest sense."""
    if lemma in lists.listed("nouns", name, "except"):
        return False
    return lemma in lists.listed("nouns", name, "words") or any(
        sense_in_class(sense, name) for sense in noun_senses(lemma)[:1]
    )
