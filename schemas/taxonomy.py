"""VL-CheckList's 13 cells."""

SOURCES = ("vg", "swig", "vaw", "hake")
ASPECTS = ("object", "attribute", "relation")
SIZES = ("small", "medium", "large")
LOCATIONS = ("center", "mid", "margin")
ATTRIBUTE_KINDS = ("color", "material", "size", "state", "action")
RELATION_KINDS = ("spatial", "action")
_AXES = (("above", "below"), ("in front of", "behind"), ("to the left of", "to the right of"))
# "A above B" and "B below A" are one fact.
CONVERSES = {**dict(_AXES), **{second: first for first, second in _AXES}}

CELLS = (
    *(f"object/size/{size}" for size in SIZES),
    *(f"object/location/{location}" for location in LOCATIONS),
    *(f"attribute/{kind}" for kind in ATTRIBUTE_KINDS),
    *(f"relation/{kind}" for kind in RELATION_KINDS),
)


def cells_of(aspect: str, kind: str | None, size: str | None, location: str | None) -> list[str]:
    """The cells that a row counts in: two for an object row, else one, and none where it states none."""
    parts = (("", kind), ("size/", size), ("location/", location))
    return [f"{aspect}/{axis}{value}" for axis, value in parts if value]
