"""Raw labels, as the vocabulary receives them."""

import enum


class Label(enum.IntEnum):
    """The ways in which a raw label is read."""

    NOUN = 0
    ATTRIBUTE = 1
    PREDICATE = 2
    SETTING = 3
    PART_STATE = 4  # "hand hold"
