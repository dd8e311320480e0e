"""Find where JSON records end, from quotes and brackets alone."""

import re
from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

# In JSON a quote that follows a letter or digit always closes a string, so a scan can start after it.
STRING_END = re.compile(rb'\w"')
_ESCAPE = re.compile(rb'\\[\\"]')
_BLOCK_BYTES = 1 << 17


def _closing_brackets(text: bytes) -> Iterator[tuple[NDArray[np.intp], NDArray[np.intp]]]:
    """By block, the place after each closing bracket and the depth there; `text` starts outside strings."""
    codes = np.frombuffer(_ESCAPE.sub(b"__", text) if b"\\" in text else text, np.uint8)
    depth, in_string = 0, False
    for start in range(0, len(codes), _BLOCK_BYTES):
        block = codes[start : start + _BLOCK_BYTES]
        folded = block | 0x20  # square brackets become braces
        places = np.flatnonzero((block == ord('"')) | (folded == ord("{")) | (folded == ord("}")))
        quotes = block.take(places) == ord('"')
        quoted = np.logical_xor.accumulate(np.append(in_string, quotes))
        places = places.compress(~(quotes | quoted[1:]))
        closes = folded.take(places) == ord("}")
        depths = depth + np.cumsum(1 - 2 * closes)
        yield start + places.compress(closes) + 1, depths.compress(closes)
        depth, in_string = depths[-1] if len(depths) else depth, quoted[-1]


def record_ends(text: bytes) -> list[int]:
    """Where each record ends in a text that starts between two records."""
    ends: list[int] = []
    for places, depths in _closing_brackets(text):
        outside = np.flatnonzero(depths < 0)
        if len(outside):
            return ends + places[: outside[0]][depths[: outside[0]] == 0].tolist()
        ends += places[depths == 0].tolist()
    return ends


def shallowest_ends(text: bytes) -> tuple[int, int] | None:
    """The first and last place where the least deep values end, in a text that starts outside strings.

    They are the ends of records if any record ends in the text and the file does not.
    """
    least, first, last = len(text), 0, 0
    for places, depths in _closing_brackets(text):
        if len(depths) and (depth := int(depths.min())) <= least:
            found = places[depths == depth]
            least, first, last = depth, int(found[0]) if depth < least else first, int(found[-1])
    return (first, last) if first else None
