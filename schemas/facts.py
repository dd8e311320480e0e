"""What readers make of annotations: one table layout for every source."""

import enum

import pyarrow as pa


class Fact(enum.IntEnum):
    """What a row of `FACTS` says of its image."""

    THING = 0  # `subject` is pictured, in the box if there is one
    HINT = 1  # `subject` may be pictured (a second name, a minority vote); only screens read it
    ATTRIBUTE = 2  # `subject` is `word`
    DENIAL = 3  # one instance of `subject` is `word`, and is labelled as not `object`
    RELATION = 4  # `subject` `word` `object`
    PART = 5  # the body part `subject` is in the state `word` towards `object`
    HINTED_RELATION = 6  # a relation that may hold (a minority vote); only screens read it
    SETTING = 7  # `subject` does `word` in, on or at the place `object`
    # What a source is complete for.
    CLASS = 8  # `subject` is in the list of classes named `word`; this says nothing of the row's image
    COMPLETE = 9  # the image lists every instance of each class in the list named `word`
    EXHAUSTIVE = 10  # the image lists every instance of `subject`, which may be none


class Mark(enum.IntFlag):
    """What a source says of a thing beside its name and box."""

    NONE = 0
    CROWD = 1  # one box for many things
    DIFFICULT = 2  # hard to make out
    BOX_LOST = 4  # it had a box that can't be used
    HINTED = 8  # it may be pictured, as in a minority vote
    COPY = 16  # it is on a further copy of a photo, which may be flipped or cropped


_TEXT = pa.dictionary(pa.int32(), pa.string())

# A THING row carries a box, and a number by which the table's other rows point at it.
FACTS = pa.schema(
    [
        ("source", _TEXT),
        ("image", _TEXT),
        ("image_key", _TEXT),
        ("image_width", pa.int32()),
        ("image_height", pa.int32()),
        ("fact", pa.int8()),
        ("subject", _TEXT),
        ("word", _TEXT),
        ("object", _TEXT),
        # The THING that `subject` or `object` names; -1 for none.
        ("subject_thing", pa.int32()),
        ("object_thing", pa.int32()),
        ("marks", pa.int8()),
        # Clipped to the image; null without a box, or when none of it lies inside.
        ("x", pa.float32()),
        ("y", pa.float32()),
        ("w", pa.float32()),
        ("h", pa.float32()),
    ]
)
