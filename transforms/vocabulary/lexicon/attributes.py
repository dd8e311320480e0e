"""Read an attribute."""

from collections.abc import Container
from functools import cache

from . import grammar, lists, scales, wordnet
from .predicates import fits, verb_meaning
from .words import NO_MEANING, Meaning, Reading, Role, Trait, Word

_SCALE_TRAITS = {"material": Trait.MATERIAL, "length": Trait.LENGTH, "age": Trait.AGE}


def _attribute(text: str, meaning: Meaning) -> Word:
    traits = Trait.SENSITIVE if text in lists.listed("attributes", "people", "sensitive") else Trait.NONE
    known = scales.scales()
    if meaning and all(known.get(scale, {}).get("opinion") for scale, _ in meaning):
        traits |= Trait.OPINION
    for scale, value in meaning:
        traits |= _SCALE_TRAITS.get(scale, Trait.NONE)
        if known.get(scale, {}).get("kind") == "size":
            traits |= Trait.LARGE if value == "more" else Trait.SMALL
    if text in lists.listed("attributes", "imitation", "words"):
        traits |= Trait.IMITATION
    verb = grammar.lemma(text, "v") if text.endswith("ing") else None
    if verb and (text in lists.listed("verbs", "needs_more") or not fits(verb, "in")):
        traits |= Trait.UNSEEN
    return Word(Role.ATTRIBUTE, text, text, traits, meaning)


@cache
def listed_attribute(text: str) -> Word | None:
    """The attribute, if a scale names it or it is a shade of a colour that one names."""
    text = lists.load("attributes")["spellings"].get(text, text)
    if meaning := scales.entries("attributes").get(text):
        return _attribute(text, meaning)
    shade, _, rest = text.partition(" ")
    also = lists.load("attributes")["shades"].get(shade)
    color = listed_attribute(rest) if also is not None and " " not in rest else None
    if color and all(scale == "color" for scale, _ in color.meaning):
        return _attribute(f"{shade} {color.text}", color.meaning | ({("color", also)} if also else set()))
    return None


@cache
def _listed_senses() -> dict[int, Meaning]:
    """Colours and materials by their noun senses, and the rest by the adjectives that have antonyms."""
    categories = {"color": ("attribute",), "material": ("substance", "artifact", "object")}
    nouns = {"wooden": "wood", "ceramic": "ceramic ware", "stone": "rock.2", "cloth": "fabric"}
    found: dict[int, Meaning] = {}
    for name, scale in lists.load("attributes")["scales"].items():
        for value, words in scale["values"].items():
            plainest = lists.split(words)[0]
            if name not in categories:
                senses = [n for n in wordnet.common_senses(plainest, "a") if wordnet.synset(n).opposites][:1]
            elif plainest in nouns:
                senses = [wordnet.named(nouns[plainest])]
            else:
                ranked = wordnet.common_senses(plainest, "n", 3)
                senses = [n for n in ranked if wordnet.synset(n).category in categories[name]][:1]
            for sense in senses:
                found[sense] = found.get(sense, NO_MEANING) | {(name, value)}
    return found


def _inferred_meaning(text: str) -> Meaning:
    """Place an unlisted word by WordNet: "soggy" under wet, "vermilion" under red, "oak" under wood."""
    if text.endswith("ing") and (verb := grammar.lemma(text, "v")) and (acts := verb_meaning(verb, None)):
        return acts
    senses = wordnet.common_senses(text, "a", 1) + wordnet.common_senses(text, "n", 1)
    known = _listed_senses()
    inherited = [known[above] for sense in senses for above in wordnet.lineage(sense) if above in known]
    return NO_MEANING.union(*inherited) or scales.antonym_meaning(text, "a")


@cache
def _single(text: str) -> Word | None:
    text = lists.load("attributes")["spellings"].get(text, text)
    if word := listed_attribute(text):
        return word
    if text.endswith("er") and any(map(listed_attribute, (text[:-1], text[:-2], text[:-3]))):
        return None  # a comparative needs a second thing
    return _attribute(text, meaning) if text.isalpha() and (meaning := _inferred_meaning(text)) else None


def read_attribute(label: str, labelled: Container[str] = ()) -> Reading:
    """A word in `labelled`, which the input's own files classify, counts even if it is on no scale."""
    tokens = [token for token in grammar.tokens(label) if token not in ("is", "are", "very")]
    if word := _single(" ".join(tokens)):
        return Reading(word)
    # "black and white" and "reddish brown" are each several claims.
    hints = tuple(hint for token in tokens if (hint := _single(token) or _single(_stem(token))))
    imitation = lists.listed("attributes", "imitation", "words").intersection(tokens)
    hints += tuple(_attribute(token, NO_MEANING) for token in sorted(imitation) if not _single(token))
    return Reading(_attribute(label, NO_MEANING) if label in labelled else None, hints)


def _stem(token: str) -> str:
    return {"larger": "large", "bigger": "big", "reddish": "red", "bluish": "blue", "whitish": "white"}.get(
        token, token.removesuffix("ish").removesuffix("er")
    )
