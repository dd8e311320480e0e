"""Read the name of a thing."""

from functools import cache, lru_cache

from . import grammar, lists, wordnet
from .attributes import listed_attribute
from .senses import in_class, mostly_abstract, noun_senses, sense_in_class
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
    "wearable": Trait.WEARABLE,
    "mount": Trait.MOUNT,
    "surrounding": Trait.SURROUNDING,
}
# A noun this close to WordNet's root ("artifact", "organism") says almost nothing.
_SHALLOW = 6
_COMPOUND_USES = 20  # mentions; the files name one thing about four times


@lru_cache(maxsize=2**15)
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
    for name, trait in _CLASS_TRAITS.items():
        if in_class(concept, name):
            traits |= trait
    senses = noun_senses(concept)
    if any(sense_in_class(sense, "people") for sense in senses):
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
    return Word(Role.NOUN, text, concept, traits, form=form, place=_place(concept))


def _names_a_kind(concept: str) -> bool:
    """An "electronic device" is as general as "device", and "working" is hardly a noun."""
    start, _, last = concept.rpartition(" ")
    if start:
        return last in lists.listed("nouns", "general", "heads")
    return last.endswith("ing") and grammar.lemma(last, "v") not in (None, last)


@cache
def _place(concept: str) -> int:
    if in_class(concept, "underfoot") and concept not in lists.listed("nouns", "enclosing", "words"):
        return PLACE_PREPOSITIONS.index("on")
    return PLACE_PREPOSITIONS.index(
        "in" if in_class(concept, "enclosing") or in_class(concept, "mass") else "at"
    )


def _plain_name(tokens: list[str]) -> list[str]:
    """Drop leading attributes ("tiny puppy"), unless they are part of the name ("black bear")."""
    while len(tokens) > 1 and listed_attribute(tokens[0]):
        whole, head = _lemma(" ".join(tokens)), _lemma(tokens[-1])
        if whole and not (head and in_class(head, "people")):
            break
        tokens = tokens[1:]
    return tokens


def _caption_word(tokens: list[str], uses: int, trusted: bool) -> Word | None:
    text = " ".join(tokens)
    vague = lists.listed("nouns", "vague", "words")
    if not tokens or not all(token.isalpha() for token in tokens):
        return None
    if concept := _lemma(text):
        return (
            None
            if concept in vague or text in vague or in_class(text, "always_plural")
            else _noun(lists.load("nouns")["spellings"].get(text, text), concept)
        )
    head = _lemma(tokens[-1])
    compound = len(tokens) == 2 and head and head not in vague and _is_noun_modifier(tokens[0])
    if not compound and not trusted:
        return None
    word = _noun(text, head or text)
    return word if compound and uses >= _COMPOUND_USES else word._replace(traits=word.traits | Trait.UNSEEN)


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
    several = word.traits & Trait.SEVERAL
    if word.traits & Trait.PERSON:
        return read_noun("people" if several else "person").word
    if word.traits & Trait.PART or word.form == Form.PLURAL:
        return None
    lineages = [wordnet.lineage(sense) for sense in noun_senses(word.concept)[:1]]
    kinds = lists.load("nouns")["plainer"].items()
    name = next(
        (name for kind, name in kinds for lineage in lineages if wordnet.named(kind) in lineage), None
    )
    return read_noun(name).word if name else None


def head_noun(word: Word) -> Word | None:
    """Give "table" for "coffee table", but nothing for "teddy bear", which is no bear."""
    head = (
        read_noun(word.text.rpartition(" ")[2]).word if word.role == Role.NOUN and " " in word.text else None
    )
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


def read_noun(name: str, uses: int = 1, trusted: bool = False) -> Reading:
    """`uses` counts the name in the data. A `trusted` name, a user's own, need not be in WordNet."""
    if adverb := lists.load("nouns")["adverbs"].get(name):
        return Reading(
            Word(
                Role.NOUN,
                adverb,
                adverb,
                Trait.ADVERBIAL | Trait.UNSEEN,
                form=Form.MASS,
                place=PLACE_PREPOSITIONS.index(""),
            )
        )
    tokens = grammar.tokens(lists.load("nouns")["spellings"].get(name, name))
    plain = _plain_name(tokens)
    word = _caption_word(plain, uses, trusted)
    hints = [hint for token in tokens[:-1] or tokens if (hint := listed_attribute(token))]
    # A hot dog is no dog, but a "dog collar" or a "slice of pizza" says that more is pictured.
    if not (word and len(plain) > 1 and word.concept == _lemma(" ".join(plain))):
        hints += [hint for token in plain for hint in _token_hints(token)]
    if not word and (compound := _lemma(" ".join(plain[-2:]))):
        hints.append(_noun(compound, compound))
    return Reading(word, tuple(hint for hint in hints if hint != word))
