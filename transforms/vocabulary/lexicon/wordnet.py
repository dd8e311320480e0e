"""The packaged WordNet 3.0 table."""

import gzip
from collections import defaultdict
from functools import cache
from pathlib import Path

import msgspec

DATA = Path(__file__).with_name("data")
TABLE = DATA / "wordnet.json.gz"


class Synset(msgspec.Struct, array_like=True, gc=False):
    category: str
    parents: list[int]  # hypernyms; for an adjective, the head of its cluster
    wholes: list[int]  # what it is a part of; for a verb, what it entails
    opposites: list[int]
    offensive: bool
    intransitive: bool
    transitive: bool


class Table(msgspec.Struct):
    senses: dict[str, dict[str, list[tuple[int, int]]]]  # part of speech, lemma: (synset, times seen)
    synsets: dict[int, Synset]
    gerunds: dict[str, str]  # the irregular ones
    everyday_names: dict[str, str]


@cache
def table() -> Table:
    return msgspec.json.decode(gzip.decompress(TABLE.read_bytes()), type=Table)


def senses(lemma: str, pos: str) -> list[tuple[int, int]]:
    """A word's synsets, commonest first, each with the times that it was seen in WordNet's corpus."""
    return table().senses[pos].get(lemma, [])


def common_senses(lemma: str, pos: str, limit: int = 2) -> list[int]:
    return [number for number, _ in senses(lemma, pos)[:limit]]


def synset(number: int) -> Synset:
    return table().synsets[number]


def named(name: str) -> int:
    """The noun synset that `dog` or `table.2` names: the word's first or second sense."""
    lemma, _, rank = name.partition(".")
    return senses(lemma, "n")[int(rank or 1) - 1][0]


@cache
def _children() -> dict[int, list[int]]:
    children = defaultdict(list)
    for number, found in table().synsets.items():
        for parent in found.parents:
            children[parent].append(number)
    return children


@cache
def has_few_kinds(number: int, most: int) -> bool:
    """Whether at most so many synsets lie below this one."""
    below = [number]
    for found in below:
        below += _children().get(found, ())
        if len(below) > most + 1:
            return False
    return True


@cache
def lineage(number: int) -> dict[int, int]:
    """A synset and its ancestors, each with its distance."""
    found = {number: 0}
    # WordNet 3.0 has one cycle, among its verbs, so this walks by level and does not recurse.
    level = [number]
    while level:
        distance = found[level[0]] + 1
        level = [
            p for child in level for p in synset(child).parents if p not in found and p in table().synsets
        ]
        found |= dict.fromkeys(level, distance)
    return found
