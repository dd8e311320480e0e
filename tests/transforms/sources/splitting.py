"""Split a document into ranges and chunks, for the property tests and the fuzzer."""

import io
import json
from functools import partial
from itertools import pairwise

import msgspec

from vlfoil.transforms.sources.records import decode_records
from vlfoil.transforms.sources.splitter import ARRAY, Sizes, read_chunks


def split(text, brackets, cuts=(), chunk=64, record=1 << 16):
    """The records of every range in turn; an object's as (key, value)."""
    found = []
    decode = partial(decode_records, "file.json", msgspec.Raw, brackets)
    for start, stop in pairwise([0, *sorted({cut for cut in cuts if 0 < cut < len(text)}), None]):
        for records in read_chunks(
            io.BytesIO(text), "file.json", brackets, decode, start, stop, Sizes(chunk, record)
        ):
            values = [json.loads(bytes(raw)) for raw in records.items]
            assert records.tally.read == len(values)
            found += values if brackets == ARRAY else zip(records.keys, values, strict=True)
    return found
