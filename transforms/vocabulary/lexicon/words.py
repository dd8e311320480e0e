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
    OWN = enum.auto()  # a field's own word: a name that WordNet lacks, or an attribute of `words.json`

    # Of nouns. `data/nouns.toml` explains the classes.
    TRUSTED = enum.auto()  # a user or a list of classes gave it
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
    NONDESCRIPT = enum.auto()
    FOOD = enum.auto()
    VEHICLE = enum.auto()
    MOUNT = enum.auto()
    QUALIFIED = enum.auto()  # the name holds an attribute: "black bear"
    IMITATED = enum.auto()  # there are toys and statues of it

    # Of attributes.
    MATERIAL = enum.auto()
    OPINION = enum.auto()  # "hazy", "calm"
    AGE = enum.auto()  # "old", which a picture shows only of the living
    LARGE = enum.auto()  # and "tall", "long", "wide", "thick"
    SMALL = enum.auto()
    LENGTH = enum.auto()  # "long", "short"
    IMITATION = enum.auto()  # "toy", "paper"

    # Of predicates.
    ONE_WAY = enum.auto()  # false with its two things the other way round
    REVERSIBLE = enum.auto()  # its converse says exactly the same
    UPON = enum.auto()  # "on", "on top of"
    DRESSING = enum.auto()  # "wearing", "in"
    HANDLING = enum.auto()  # work on a direct object
    INSTRUMENTAL = enum.auto()  # "cutting with"
    AIMED = enum.auto()  # "shouting at"
    OF_ANIMALS = enum.auto()  # an animal can do it to a person


class Layout(enum.IntEnum):
    """What a preposition says of two boxes."""

    ANY = 0
    LEFT = 1
    RIGHT = 2
    ABOVE = 3
    BELOW = 4
    ON = 5
    UNDER = 6
    FRONT = 7
    BEHIND = 8
    INSIDE = 9
    OUTSIDE = 10
    NEAR = 11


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
    place_preposition: int = 0  # index into PLACE_PREPOSITIONS
    spatial: bool = False
    following: str = ""  # a verb's preposition
    layout: Layout = Layout.ANY
    lemma: str = ""  # of a noun: the entry of WordNet whose senses it takes, if there is one


class Reading(NamedTuple):
    """What a raw label says."""

    word: Word | None  # None if it cannot stand in a caption
    hints: tuple[Word, ...] = ()  # what else it implies, for the screens: "red" in "red brick wall"
