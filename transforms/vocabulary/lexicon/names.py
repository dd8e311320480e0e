"""The word that people use for a WordNet synset."""

import gzip
from collections.abc import Sequence
from functools import cache

import msgspec

from .wordnet import TABLE


class _Names(msgspec.Struct):
    everyday_names: dict[str, str]


@cache
def _names() -> dict[str, str]:
    return msgspec.json.decode(gzip.decompress(TABLE.read_bytes()), type=_Names).everyday_names


def everyday_name(noun_id: str, glosses: Sequence[str]) -> str:
    """Choose among a synset's words: "boy", not "male child"."""
    words = [gloss.lower() for gloss in glosses] or [noun_id]
    return _names().get("|".join(words), words[0])
