"""Which WordNet senses a noun has in a photograph, and the listed classes that it falls in."""

import re
import unicodedata
from functools import cache, lru_cache

from . import lists, wordnet

_CONCRETE = {"artifact", "animal", "plant", "food", "body", "person", "object", "substance", "Tops"}
_VISIBLE = {"location", "communication", "phenomenon", "group", "shape", "attribute", "state"}
_RARE_RANK = 5
_ACCENTS = re.compile("[\u0300-\u036f]")


def _ranked(lemma: str) -> list[tuple[int, int]]:
    """WordNet's senses under any way of joining a compound: "wet suit", "wetsuit", "wet-suit"."""
    plain = _ACCENTS.sub("", unicodedata.normalize("NFKD", lemma))
    spellings = [plain, plain.replace(" ", ""), plain.replace(" ", "-")]
    if " " not in plain:
        spellings += [f"{plain[:cut]} {plain[cut:]}" for cut in range(3, min(len(plain) - 2, 12))]
    return next((found for spelling in spellings if (found := wordnet.senses(spelling, "n"))), [])


def _category(sense: int) -> str:
    return wordnet.synset(sense).category


@lru_cache(maxsize=2**15)
def noun_senses(lemma: str) -> tuple[int, ...]:
    """The senses that a label may mean, the likeliest first; none for a word that WordNet lacks."""
    ranked = [(n, seen) for rank, (n, seen) in enumerate(_ranked(lemma)) if seen or rank < _RARE_RANK]
    if not ranked and lemma not in lists.load("nouns")["senses"]:
        return ()
    # A toaster is a person only in the dictionary.
    doubtful = [n for n, seen in ranked if _category(n) == "person" and not seen]
    concrete = [n for n, _ in ranked if _category(n) in _CONCRETE and n not in doubtful]
    # And a mug is a face only in slang.
    concrete.sort(key=lambda n: _category(n) == "body" and n != ranked[0][0] and not dict(ranked)[n])
    visible = [n for n, _ in ranked if _category(n) in _VISIBLE][:1]
    chosen = lists.load("nouns")["senses"].get(lemma)
    found = [wordnet.named(chosen), *concrete] if chosen else concrete or visible or doubtful[:1]
    # A dog is a person only in insults, but a boxer or a pitcher may well be one.
    agent = lemma.endswith(("er", "or", "ist"))
    others = (n for n in (*found[1:], *doubtful) if agent or _category(n) != "person")
    return tuple(dict.fromkeys([*found[:1], *others]))


def mostly_abstract(lemma: str) -> bool:
    """Whether the word's commonest sense is no object, as with "circle" and "border"."""
    ranked = _ranked(lemma)
    concrete = sum(seen for n, seen in ranked if _category(n) in _CONCRETE)
    chosen = lemma in lists.load("nouns")["senses"]
    return (
        bool(ranked) and not chosen and _category(ranked[0][0]) not in _CONCRETE and ranked[0][1] >= concrete
    )


@cache
def _anchors(name: str) -> frozenset[int]:
    return frozenset(wordnet.named(kind) for kind in lists.listed("nouns", name, "kinds"))


def sense_in_class(sense: int, name: str) -> bool:
    if _category(sense) in lists.listed("nouns", name, "categories"):
        return True
    edible = _category(sense) == "food" and name in ("part", "scenery")  # WordNet's apple is a plant organ
    return not edible and not _anchors(name).isdisjoint(wordnet.lineage(sense))


def in_class(lemma: str, name: str) -> bool:
    """Whether a noun is in a class of `nouns.toml`, by its spelling or its likeliest sense."""
    if lemma in lists.listed("nouns", name, "except"):
        return False
    words = lists.listed("nouns", name, "words")
    return (
        lemma in words
        or lemma.replace(" ", "") in words
        or any(sense_in_class(sense, name) for sense in noun_senses(lemma)[:1])
    )
