"""How stages hand tables to each other, whatever runs them."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

import pyarrow as pa

from ..schemas.options import Recipe

Tables = Mapping[str, pa.Table]


class Shared(dict[str, pa.Table]):
    """A whole channel's tables. Hashed by identity, so that a stage can cache what it derives from them."""

    __hash__ = object.__hash__  # type: ignore[assignment]
    __eq__ = object.__eq__


class Batch(NamedTuple):
    """Tables for one partition of a channel. Those of one name that meet there are joined end to end."""

    channel: str
    partition: int
    tables: Tables


class Count(NamedTuple):
    """An amount to add to `manifest.<group>[name]`, and to the runner's metric of that name."""

    group: str
    name: str
    amount: int


def counts(group: str, amounts: Mapping[str, int]) -> Iterator[Count]:
    return (Count(group, name, amount) for name, amount in amounts.items())


class Note(NamedTuple):
    """A fact about the run, for `manifest.search[name]`."""

    name: str
    value: str | int


@dataclass(frozen=True)
class WordFiles:
    """What the input's small files say about words."""

    attribute_kinds: Mapping[str, str] = field(default_factory=dict)  # VAW's; "" for a type of no cell
    attribute_types: Mapping[str, tuple[str, ...]] = field(default_factory=dict)  # VAW's finer types
    own_kinds: Mapping[str, str] = field(default_factory=dict)  # the user's attribute classes
    own_opposites: tuple[tuple[str, ...], ...] = ()  # the words of each exclude each other
    own_same: tuple[tuple[str, ...], ...] = ()  # the nouns of each name one kind of thing
    own_different: tuple[tuple[str, ...], ...] = ()  # the nouns of each are told apart by any reader
    object_aliases: tuple[tuple[str, ...], ...] = ()
    predicate_aliases: tuple[tuple[str, ...], ...] = ()


@dataclass(frozen=True)
class Exclusions:
    """What the builder asked to leave out."""

    words: frozenset[str] = frozenset()
    pairs: frozenset[tuple[str, str]] = frozenset()
    ids: frozenset[str] = frozenset()


@dataclass(frozen=True)
class SourceTraits:
    """What the rules need to know of a source, beside its facts."""

    trusted_names: bool = True  # its nouns come from a list of classes, so WordNet need not know them
    paper_sizes: bool = False  # its boxes are measured in pixels, however large the picture
    describes_scenes: bool = True  # its labels name what lies around a thing
    names_objects: bool = True  # it gives object rows


@dataclass(frozen=True)
class Job:
    """What every stage knows. The rows do not depend on `partitions`."""

    recipe: Recipe
    partitions: int
    words: WordFiles = WordFiles()
    exclusions: Exclusions = Exclusions()
    sources: Mapping[str, SourceTraits] = field(default_factory=dict)  # by the source's name
    device: str | None = None  # for the networks and the search; None takes a GPU where there is one

    def traits(self, source: str) -> SourceTraits:
        return self.sources.get(source, SourceTraits())


Output = Batch | Count | Note
# A stage gets one partition's tables, the job, and by keyword each channel that it shares.
StageFunction = Callable[..., Iterator[Output]]
