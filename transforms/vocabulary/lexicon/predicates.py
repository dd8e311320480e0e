"""Read a predicate: a preposition, or a verb with or without one."""

from functools import cache

from ....schemas.taxonomy import CONVERSES
from . import grammar, lists, scales, wordnet
from .words import NO_MEANING, Layout, Meaning, Reading, Role, Trait, Word

HAS = Word(Role.PREDICATE, "has", "has", Trait.UNSEEN, spatial=True)
_AUXILIARIES = {"is", "are", "was", "were", "be", "been", "being", "'s", "that"}
_PARTICLES = {"up", "down", "out", "off", "away", "back"}


@cache
def _prepositions() -> dict[str, str]:
    """Each preposition's spelling in a caption, by its spelling without articles."""
    known = [*scales.entries("prepositions"), *lists.listed("prepositions", "others")]
    return {" ".join(grammar.tokens(text)): text for text in known} | lists.load("prepositions")["spellings"]


@cache
def preposition(text: str) -> Word:
    traits = Trait.UNSEEN if text in lists.listed("prepositions", "unseen") else Trait.NONE
    meaning = scales.entries("prepositions").get(text, NO_MEANING)
    if text in lists.load("prepositions")["converses"] or text == "inside":
        traits |= Trait.ONE_WAY
    if text in CONVERSES:
        traits |= Trait.REVERSIBLE
    if text == "in":
        traits |= Trait.DRESSING
    if ("contact", "on") in meaning:
        traits |= Trait.UPON
    layouts = lists.load("prepositions")["layouts"]
    layout = next((name for name in layouts if text in lists.listed("prepositions", "layouts", name)), "any")
    return Word(Role.PREDICATE, text, text, traits, meaning, spatial=True, layout=Layout[layout.upper()])


def converse(word: Word) -> Word | None:
    text = lists.load("prepositions")["converses"].get(word.text)
    return preposition(text) if text and word.role == Role.PREDICATE else None


@cache
def _listed_tasks() -> dict[int, Meaning]:
    return {
        sense: frozenset({("task", value)})
        for value, words in scales.scales()["task"]["values"].items()
        for sense in wordnet.common_senses(grammar.lemma(lists.split(words)[0], "v") or "", "v", 1)
    }


@cache
def verb_meaning(verb: str, following: str | None) -> Meaning:
    """`following` is the verb's preposition: "" before a direct object, None where nothing follows."""
    ing, entries = grammar.gerund(verb), scales.entries("verbs")
    general = entries.get(ing, NO_MEANING)
    if following == "":
        general = frozenset(pair for pair in general if not scales.scales()[pair[0]].get("intransitive"))
    meaning = general | entries.get(f"{ing} {following or '_'}" if following is not None else ing, NO_MEANING)
    if meaning and following in ("on", "in"):
        meaning |= {("passage", "aboard")}
    if meaning or ing in entries or f"{ing} _" in entries or ing in lists.listed("verbs", "unseen"):
        return meaning
    # An unlisted verb takes the task of its synonym. WordNet's wider links mislead: to strap is not to tie.
    tasks = (_listed_tasks().get(sense, NO_MEANING) for sense in wordnet.common_senses(verb, "v", 1))
    return NO_MEANING.union(*tasks) or scales.antonym_meaning(verb, "v")


def fits(verb: str, following: str) -> bool:
    """Whether the verb can go without an object ("man putting in a room" cannot), or take one."""
    senses = [wordnet.synset(number) for number in wordnet.common_senses(verb, "v", 2 if following else 5)]
    if following in _PARTICLES or grammar.gerund(verb) in lists.listed("verbs", "objectless"):
        return True
    return any(sense.intransitive if following else sense.transitive for sense in senses)


@cache
def _verb_phrase(token: str, following: str) -> Word | None:
    stem = token.removesuffix("ing")
    verb = grammar.lemma(token, "v") or (stem if f"{stem}ing" in scales.entries("verbs") else None)
    if not verb:
        return None
    ing = grammar.gerund(verb)
    if token not in (ing, verb) and not token.endswith("s"):
        # A participle ("parked on") reads well only before a place.
        text = f"{token} {following}"
        readable = following and following not in ("by", "of", "for")
        meaning = scales.entries("verbs").get(token, NO_MEANING)
        return Word(Role.PREDICATE, text, verb, Trait.UNSEEN, meaning) if readable else None
    text = f"{ing} {following}".strip()
    meaning = verb_meaning(verb, following)
    if following == "of" or ing in lists.listed("verbs", "unreadable"):
        return None
    traits = Trait.INSTRUMENTAL if following == "with" else Trait.NONE
    if text == "wearing":
        traits |= Trait.DRESSING
    if following == "at":
        traits |= Trait.AIMED
    if not following and ing != "wearing" and any(scale in ("task", "reach") for scale, _ in meaning):
        traits |= Trait.HANDLING
    if ing in lists.listed("verbs", "of_animals"):
        traits |= Trait.OF_ANIMALS
    if {ing, text} & lists.listed("verbs", "unseen") and text not in scales.entries("verbs"):
        traits |= Trait.UNSEEN
    elif (meaning or ing == "holding") and ing not in lists.listed("verbs", "mutual"):
        traits |= Trait.ONE_WAY if following in ("", "on") else Trait.NONE
    whole = fits(verb, following) or text in scales.entries("verbs") or f"{text} _" in scales.entries("verbs")
    return Word(Role.PREDICATE, text, verb, traits, meaning, following=following) if whole else None


def read_predicate(label: str) -> Reading:
    tokens = grammar.tokens(label)
    while tokens and tokens[0] in _AUXILIARIES:
        tokens = tokens[1:]
    text = " ".join(tokens)
    tokens = lists.load("verbs")["spellings"].get(text, text).split()
    if not tokens:
        return Reading(None)
    if text in ("has", "have", "having"):
        return Reading(HAS)
    if text in _prepositions():
        return Reading(preposition(_prepositions()[text]))
    rest = " ".join(tokens[1:])
    following = _prepositions().get(rest, rest if rest in _PARTICLES or not rest else None)
    word = None if following is None else _verb_phrase(tokens[0], following)
    return Reading(word, tuple(hint for hint in _hints(tokens, word is None) if hint != word))


def _hints(tokens: list[str], unread: bool) -> list[Word]:
    """The prepositions within a label ("sitting on" says "on"), and the verbs of one that was not read."""
    spans = (
        " ".join(tokens[start:stop]) for start in range(len(tokens)) for stop in (start + 1, len(tokens))
    )
    hints = [preposition(_prepositions()[span]) for span in dict.fromkeys(spans) if span in _prepositions()]
    if unread:
        verbs = (grammar.lemma(token, "v") for token in tokens if token not in _prepositions())
        hints += [word for verb in verbs if verb and (word := _hinted_verb(verb))]
    return hints


@cache
def _hinted_verb(verb: str) -> Word | None:
    return _verb_phrase(grammar.gerund(verb), "") or _verb_phrase(grammar.gerund(verb), "on")


def read_setting(label: str, before_place: str) -> Reading:
    """A verb that is known to need no object, with the preposition that its place takes."""
    found = read_predicate(f"{label} {before_place or 'in'}")
    verb = grammar.lemma(label, "v")
    if not verb or label in lists.listed("verbs", "unreadable"):
        return found
    traits = Trait.UNSEEN if label in lists.listed("verbs", "unseen") else Trait.NONE
    traits |= {"": Trait.ADVERBIAL, "at": Trait.AIMED}.get(before_place, Trait.NONE)
    text = f"{label} {before_place}".strip()
    meaning = verb_meaning(verb, before_place or None)
    return Reading(
        Word(Role.PREDICATE, text, verb, traits, meaning, following=before_place or "-"), found.hints
    )


def back_off_predicate(word: Word) -> Word | None:
    """The bare preposition that a predicate makes true: "on" for "sitting on"."""
    verb, _, rest = word.text.partition(" ")
    if (
        verb in lists.listed("verbs", "resting")
        and rest in scales.entries("prepositions")
        and rest not in ("on", "in")
    ):
        return preposition(rest)
    for text in lists.load("verbs")["back_off"]:
        if word.text in lists.listed("verbs", "back_off", text):
            return preposition(text)
    return None


def read_part_state(part: str, state: str) -> Reading:
    """A state that a picture cannot show still counts for the screens."""
    text = lists.load("verbs")["part_states"].get(f"{part} {state}")
    found = read_predicate(text or state)
    return found if text else Reading(None, (*filter(None, [found.word]), *found.hints))
