"""Read the name of a thing."""

import enum
import re
from functools import cache

from . import grammar, lists, wordnet
from .attributes import listed_attribute
from .senses import classes_of, classes_of_sense, in_class, mostly_abstract, noun_senses
from .words import PLACE_PREPOSITIONS, Form, Reading, Role, Trait, Word

_CLASS_TRAITS = {
    "general": Trait.UNSEEN,
    "sensitive": Trait.SENSITIVE,
    "people": Trait.PERSON | Trait.MAYBE_PERSON,
    "scenery": Trait.SCENERY,
    "worn": Trait.WORN,
    "part": Trait.PART,
    "skin": Trait.SKIN,
    "collective": Trait.SEVERAL,
    "multicolored": Trait.MULTICOLORED,
    "composite": Trait.COMPOSITE,
    "nondescript": Trait.NONDESCRIPT,
    "wearable": Trait.WEARABLE,
    "food": Trait.FOOD,
    "vehicle": Trait.VEHICLE,
    "mount": Trait.MOUNT,
    "surrounding": Trait.SURROUNDING,
    "imitated": Trait.IMITATED,
}
# What a name does not take from its last word: a "tomato leaf" is labelled for its own sake.
_NOT_OF_OWN_NAMES = Trait.UNSEEN | Trait.SCENERY | Trait.SURROUNDING | Trait.PART | Trait.SKIN
_SENSE = re.compile(r"\s*\(.*\)")
_NO_NAME_STARTS = ("no", "not", "non", "with", "without")
# A noun this close to WordNet's root ("artifact", "organism") says almost nothing.
_SHALLOW = 6
_COMPOUND_USES = 20  # mentions; the files name one thing about four times


class Trust(enum.IntEnum):
    """How far a name may be taken at its word."""

    FREE_TEXT = 0  # it may be a typing error
    OWN = 1  # a user wrote it, so WordNet need not know it
    CLASS = 2  # it is in a list of classes, so each of its words matters


@cache
def _lemma(phrase: str) -> str | None:
    """The singular of a word or compound that WordNet knows."""
    start, _, last = phrase.rpartition(" ")
    paired = phrase in lists.listed("nouns", "paired", "words") and last.endswith(("ses", "ts", "ns", "ks"))
    singular = f"{start} {grammar.lemma(last, 'n') or last.removesuffix('s')}".strip()
    forms = (phrase, singular) if paired else (singular, phrase)
    known = next((form for form in forms if noun_senses(form)), None)
    return known if known and (len(known) > 2 or known in ("tv", "ox")) else None


@cache
def _traits(concept: str) -> Trait:
    traits = Trait.NONE
    for name in classes_of(concept) & _CLASS_TRAITS.keys():
        traits |= _CLASS_TRAITS[name]
    senses = noun_senses(concept)
    if any("people" in classes_of_sense(sense) for sense in senses):
        traits |= Trait.MAYBE_PERSON
    if senses:
        main = wordnet.synset(senses[0])
        if main.offensive:
            traits |= Trait.SENSITIVE
        if wordnet.named("animal") in wordnet.lineage(senses[0]) and not traits & (Trait.PERSON | Trait.PART):
            traits |= Trait.ANIMAL
        general = (
            len(wordnet.lineage(senses[0])) < _SHALLOW or mostly_abstract(concept) or _names_a_kind(concept)
        )
        if general and not traits & (Trait.SCENERY | Trait.PERSON):
            traits |= Trait.UNSEEN
    return traits


@cache
def _noun(text: str, concept: str) -> Word:
    traits = _traits(concept)
    if any(listed_attribute(token) for token in text.split()[:-1]):
        traits |= Trait.QUALIFIED
    last = text.rpartition(" ")[2]
    paired = last in lists.listed("nouns", "paired", "words")
    plural = paired or last in ("people", "cattle", "police") or not concept.endswith(last)
    plural |= last.endswith("s") and _lemma(last) not in (None, last)  # WordNet lists "mushy peas" whole
    if plural and not paired:
        traits |= Trait.SEVERAL
    mass = in_class(concept, "mass") or last in lists.listed("nouns", "mass", "words")
    form = Form.PLURAL if plural else Form.MASS if mass else Form.COUNT
    if text in lists.listed("nouns", "unique", "words"):
        form = Form.UNIQUE
    return Word(
        Role.NOUN,
        text,
        concept,
        traits,
        form=form,
        place_preposition=_place_preposition(concept),
        lemma=concept if noun_senses(concept) else "",
    )


def _names_a_kind(concept: str) -> bool:
    """An "electronic device" is as general as "device", and "working" is hardly a noun."""
    start, _, last = concept.rpartition(" ")
    if start:
        return last in lists.listed("nouns", "general", "heads")
    return last.endswith("ing") and grammar.lemma(last, "v") not in (None, last)


@cache
def _place_preposition(concept: str) -> int:
    if in_class(concept, "underfoot") and concept not in lists.listed("nouns", "enclosing", "words"):
        return PLACE_PREPOSITIONS.index("on")
    return PLACE_PREPOSITIONS.index(
        "in" if in_class(concept, "enclosing") or in_class(concept, "mass") else "at"
    )


def _plain_name(tokens: list[str]) -> list[str]:
    """Drop leading attributes ("tiny puppy"), unless they make the name ("black bear", "stone lion")."""
    while len(tokens) > 1 and (attribute := listed_attribute(tokens[0])):
        whole, head = _lemma(" ".join(tokens)), _lemma(tokens[-1])
        if whole and not (head and in_class(head, "people")):
            break
        if head and in_class(head, "imitated") and attribute.traits & (Trait.MATERIAL | Trait.IMITATION):
            break
        tokens = tokens[1:]
    return tokens


def _caption_word(tokens: list[str], uses: int, trust: Trust) -> Word | None:
    text = " ".join(tokens)
    vague = lists.listed("nouns", "vague", "words")
    if concept := tokens and _lemma(text):
        if concept in vague or text in vague or in_class(text, "always_plural"):
            return None
        return _noun(lists.load("nouns")["spellings"].get(text, text), concept)
    if trust:
        return _own_noun(tokens)
    head = _lemma(tokens[-1]) if len(tokens) == 2 else None
    if not head or head in vague or not _is_noun_modifier(tokens[0]):
        return None
    word = _noun(text, head)
    return word if uses >= _COMPOUND_USES else word._replace(traits=word.traits | Trait.UNSEEN)


def _own_noun(tokens: list[str]) -> Word | None:
    """A field's own name. A number, "healthy" and "no helmet" name no thing."""
    if not any(token.isalpha() for token in tokens) or tokens[0] in _NO_NAME_STARTS:
        return None
    text, head = " ".join(tokens), _lemma(tokens[-1])
    if (
        len(text) < 3
        or text in lists.listed("nouns", "vague", "words")
        or (len(tokens) == 1 and wordnet.senses(text, "a"))
    ):
        return None
    word = _noun(text, head or text)
    concept = " ".join([*tokens[:-1], head or tokens[-1]])
    return word._replace(concept=concept, traits=word.traits & ~_NOT_OF_OWN_NAMES | Trait.OWN)


@cache
def _is_noun_modifier(token: str) -> bool:
    number = any(wordnet.synset(n).category == "quantity" for n in wordnet.common_senses(token, "n", 1))
    return (
        _lemma(token) == token
        and not number
        and not in_class(token, "vague")
        and not in_class(token, "sensitive")
    )


@cache
def _token_hints(token: str) -> tuple[Word, ...]:
    concepts = {_lemma(token), grammar.lemma(token, "n")}
    nouns = [_noun(concept, concept) for concept in sorted(c for c in concepts if c and noun_senses(c))]
    return tuple(nouns)


def back_off_noun(word: Word) -> Word | None:
    """The plainer name of the same thing: "person" for "skier", "car" for "taxi", "lamp" for "floor lamp"."""
    if word.traits & Trait.PERSON:
        return read_noun("people" if word.traits & Trait.SEVERAL else "person").word
    kinds = wordnet.lineage(noun_senses(word.lemma)[0]) if word.lemma == word.concept else ()
    for kind, basic in _basic_level().items():
        if kind in kinds and basic and basic.form == word.form:
            return basic
    return _head_noun(word)


@cache
def _basic_level() -> dict[int, Word | None]:
    listed = lists.load("nouns")["basic_level"]
    return {wordnet.named(kind): read_noun(name).word for kind, name in listed.items()}


def _head_noun(word: Word) -> Word | None:
    """Give "lamp" for "floor lamp", but nothing for "teddy bear", which is no bear."""
    head = read_noun(word.text.rpartition(" ")[2]).word if " " in word.text else None
    kinds = (
        {above for sense in noun_senses(word.concept)[:1] for above in wordnet.lineage(sense)}
        if head
        else set()
    )
    return (
        head
        if head and head.concept != word.concept and kinds.intersection(noun_senses(head.concept))
        else None
    )


def without_sense(name: str) -> str:
    return _SENSE.sub("", name)


def read_noun(name: str, uses: int = 1, trust: Trust = Trust.FREE_TEXT) -> Reading:
    """`uses` counts the name in the data. A sense in brackets, as in "bow (weapon)", is left out."""
    name = without_sense(name)
    if adverb := lists.load("nouns")["adverbs"].get(name):
        return Reading(
            Word(
                Role.NOUN,
                adverb,
                adverb,
                Trait.ADVERBIAL | Trait.UNSEEN,
                form=Form.MASS,
                place_preposition=PLACE_PREPOSITIONS.index(""),
            )
        )
    tokens = grammar.tokens(lists.load("nouns")["spellings"].get(name, name))
    plain = tokens if trust == Trust.CLASS else _plain_name(tokens)
    word = _caption_word(plain, uses, trust)
    hints = [hint for token in tokens[:-1] or tokens if (hint := listed_attribute(token))]
    # A hot dog is no dog, but a "dog collar" or a "slice of pizza" says that more is pictured.
    if word and word.traits & Trait.OWN:
        others = plain[:-1] if trust < Trust.CLASS else []
        hints += [hint for token in others for hint in _token_hints(token)]
    elif not (word and len(plain) > 1 and word.concept == _lemma(" ".join(plain))):
        hints += [hint for token in plain for hint in _token_hints(token)]
    if not word and (compound := _lemma(" ".join(plain[-2:]))):
        hints.append(_noun(compound, compound))
    hints = [hint for hint in hints if hint != word]
    return Reading(
        word._replace(traits=word.traits | Trait.TRUSTED) if word and trust else word, tuple(hints)
    )
