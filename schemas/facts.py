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


_TEXT = pa.dictionary(pa.int32(), pa.string())

# Every name in an attribute or relation also has a THING row, which carries its box.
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
        # Clipped to the image; null without a box, or when none of it lies inside.
        ("x", pa.float32()),
        ("y", pa.float32()),
        ("w", pa.float32()),
        ("h", pa.float32()),
    ]
)
