"""A word that can stand in a caption, and what is known of it."""

import enum
from typing import NamedTuple


class Role(enum.IntEnum):
    NOUN = 0
    ATTRIBUTE = 1
    PREDICATE = 2


class Trait(enum.IntFlag):
    NONE = 0
    UNSEEN = enum.auto()  # fit for a caption, but a picture cannot show that it is false
    SENSITIVE = enum.auto()  # a noun that names race or creed; an attribute that must not be said of people
    ADVERBIAL = enum.auto()  # "outdoors", and a verb that stands before it

    # Of nouns. `data/nouns.toml` explains the classes.
    PERSON = enum.auto()
    MAYBE_PERSON = enum.auto()  # "boxer", "pitcher"
    ANIMAL = enum.auto()
    SCENERY = enum.auto()
    SURROUNDING = enum.auto()
    WORN = enum.auto()  # by nearly everyone
    WEARABLE = enum.auto()
    PART = enum.auto()
    SKIN = enum.auto()
    SEVERAL = enum.auto()
    MULTICOLORED = enum.auto()
    COMPOSITE = enum.auto()
    MOUNT = enum.auto()
    QUALIFIED = enum.auto()  # the name holds an attribute: "black bear"

    # Of attributes.
    BULK = enum.auto()  # "large", "full"

    # Of predicates.
    ONE_WAY = enum.auto()  # false with its two things the other way round
    REVERSIBLE = enum.auto()  # its converse says exactly the same
    UPON = enum.auto()  # "on", "on top of"
    DRESSING = enum.auto()  # "wearing", "in"
    HANDLING = enum.auto()  # work on a direct object
    INSTRUMENTAL = enum.auto()  # "cutting with"
    AIMED = enum.auto()  # "shouting at"
    PARTICULAR = enum.auto()  # needs its object named exactly
    OF_ANIMALS = enum.auto()  # an animal can do it to a person


class Form(enum.IntEnum):
    """How a noun takes an article. The two words of a slot have the same form."""

    COUNT = 0
    PLURAL = 1
    MASS = 2
    UNIQUE = 3


PLACE_PREPOSITIONS = ("at", "in", "on", "")
Meaning = frozenset[tuple[str, str]]  # (scale, value) pairs
NO_MEANING: Meaning = frozenset()


class Word(NamedTuple):
    role: Role
    text: str
    concept: str  # the lemma that its spellings share
    traits: Trait = Trait.NONE
    meaning: Meaning = NO_MEANING
    form: Form = Form.COUNT
    place: int = 0  # index into PLACE_PREPOSITIONS
    spatial: bool = False
    following: str = ""  # a verb's preposition


class Reading(NamedTuple):
    """What a raw label says."""

    word: Word | None  # None if it cannot stand in a caption
    hints: tuple[Word, ...] = ()  # what else it implies, for the screens: "red" in "red brick wall"
