"""Which WordNet senses a noun has in a photograph, and the listed classes that it falls in."""

import re
import unicodedata
from collections import defaultdict
from functools import cache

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
    return next(filter(None, map(wordnet.table().senses["n"].get, spellings)), [])


def _category(sense: int) -> str:
    return wordnet.synset(sense).category


@cache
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
def _anchors() -> dict[int | str, set[str]]:
    """The classes that each listed synset or category stands for."""
    found: dict[int | str, set[str]] = defaultdict(set)
    for name in lists.load("nouns"):
        for kind in lists.listed("nouns", name, "kinds"):
            found[wordnet.named(kind)].add(name)
        for category in lists.listed("nouns", name, "categories"):
            found[category].add(name)
    return dict(found)


@cache
def classes_of_sense(sense: int) -> frozenset[str]:
    anchors = _anchors()
    inherited = {name for above in wordnet.lineage(sense) if above in anchors for name in anchors[above]}
    if _category(sense) == "food":  # WordNet's apple is a plant organ
        inherited -= {"part", "scenery"}
    return frozenset(inherited.union(anchors.get(_category(sense), ())))


@cache
def _classes_by_spelling(key: str) -> dict[str, frozenset[str]]:
    found = defaultdict(set)
    for name in lists.load("nouns"):
        for word in lists.listed("nouns", name, key):
            found[word].add(name)
    return {word: frozenset(names) for word, names in found.items()}


@cache
def classes_of(lemma: str) -> frozenset[str]:
    """The classes of `nouns.toml` that a noun is in, by its spelling or its likeliest sense."""
    listed, none = _classes_by_spelling("words"), frozenset[str]()
    by_sense = (classes_of_sense(sense) for sense in noun_senses(lemma)[:1])
    found = listed.get(lemma, none).union(listed.get(lemma.replace(" ", ""), none), *by_sense)
    return found - _classes_by_spelling("except").get(lemma, none)


def in_class(lemma: str, name: str) -> bool:
    return name in classes_of(lemma)
