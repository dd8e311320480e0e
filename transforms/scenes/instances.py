"""A photo's instances. Boxes of one thing, from several annotators, names or sources, are one instance."""

from functools import cached_property

import numpy as np

from ...schemas.facts import Fact, Mark
from ..arrays import Lists, components, marked, pairs_within, spread
from ..relations import holds
from ..vocabulary.lexicon.words import Trait
from ..vocabulary.table import NO_WORD
from .geometry import overlap
from .photos import Photos

# The overlap (intersection over union) at which two boxes are one thing's: of one name, and of related names.
_ONE_THING, _ONE_THING_RENAMED = 0.5, 0.65
_MOST_COMPARISONS = 2500  # between two names in a photo; so many things are a crowd in any case


class Instances:
    """`of_thing` numbers each thing's instance. A *name* here is one concept in one photo."""

    def __init__(self, photos: Photos) -> None:
        self.photos, self.things, self.vocabulary = photos, photos.things, photos.vocabulary
        things, v, second_names = self.things, self.vocabulary, photos.links.of(Fact.HINT)
        thing = np.r_[np.arange(len(things)), second_names.subject]
        concept = v.words.concept[np.r_[things.noun, v.labels.noun[second_names.word]]]
        names, name = np.unique(things.photo[thing].astype(np.int64) << 32 | concept, return_inverse=True)
        self._name_of_thing, self._concept = name[: len(things)], names.astype(np.int32)
        counts = ~things.marked(Mark.COPY)[thing]
        self._bearers = Lists.distinct(name[counts], thing[counts], len(names))

        first, second = pairs_within(names >> 32)
        related = np.flatnonzero(holds(v.relations.same, self._concept[first], self._concept[second]))
        self._related_names = (first[related], second[related])
        self.of_thing = components(len(things), *self._one_thing())

    def _one_thing(self) -> tuple[np.ndarray, np.ndarray]:
        """The pairs of things that are one."""
        things, bearers = self.things, self._bearers
        repeated = np.flatnonzero(bearers.lengths > 1)
        left, right = (np.r_[repeated, names] for names in self._related_names)
        sizes = bearers.lengths[left] * bearers.lengths[right]
        pair, cell = spread(np.zeros(len(sizes), int), sizes * (sizes <= _MOST_COMPARISONS))
        left, right = left[pair], right[pair]
        row, column = np.divmod(cell, bearers.lengths[right])
        first, second = (
            bearers.values[bearers.starts[left] + row],
            bearers.values[bearers.starts[right] + column],
        )
        # A source that lists every instance gives each one box.
        listed_apart = (things.view[first] == things.view[second]) & self.photos.complete[things.view[first]]
        kept = np.flatnonzero(
            ((left != right) | (row < column)) & ~listed_apart & (self._many[first] == self._many[second])
        )
        first, second = first[kept], second[kept]
        least = np.where(left[kept] == right[kept], _ONE_THING, _ONE_THING_RENAMED)
        one = overlap(things.edges.take(first, 0), things.edges.take(second, 0)) >= least
        return first[one], second[one]

    @cached_property
    def _many(self) -> np.ndarray:
        """By thing: a plural, a collective or a crowd."""
        return self.vocabulary.has(self.things.noun, Trait.SEVERAL) | self.things.marked(Mark.CROWD)

    @cached_property
    def many(self) -> np.ndarray:
        """By instance: whether it is several things."""
        return self.any_of(self._many)

    def any_of(self, by_thing: np.ndarray) -> np.ndarray:
        """By instance: whether a mask holds of any of its things."""
        return marked(len(self.things), self.of_thing[by_thing])

    @cached_property
    def _callable(self) -> Lists:
        """By name: the instances that a reader could call by it."""
        first, second = self._related_names
        own = np.arange(len(self._concept))
        name, thing = self._bearers.take(np.r_[own, second, first]).flatten()
        return Lists.distinct(np.r_[own, first, second][name], self.of_thing[thing], len(own))

    def namesakes(self, things: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The other instances that a reader could call by these things' names: (position, instance)."""
        position, instance = self._callable.take(self._name_of_thing[things]).flatten()
        other = instance != self.of_thing[things][position]
        return position[other], instance[other]

    @cached_property
    def count(self) -> np.ndarray:
        """By thing: how many things a reader could call by its name. Several count as two."""
        name, instance = self._callable.flatten()
        return np.bincount(name, 1 + self.many[instance], len(self._concept)).astype(np.int32)[
            self._name_of_thing
        ]

    def in_photo(self, traits: Trait, least_share: float) -> np.ndarray:
        """By photo: the instances of some size whose nouns have any of the traits. Several count as three."""
        chosen = np.flatnonzero(
            self.vocabulary.has(self.things.noun, traits) & ~(self.things.share < least_share)
        )
        instance, first = np.unique(self.of_thing[chosen], return_index=True)
        return np.bincount(self.things.photo[chosen[first]], 1 + 2 * self.many[instance], len(self.photos))

    @cached_property
    def attributes(self) -> Lists:
        """By instance: every attribute that any source gives it."""
        said = self.photos.links.of(Fact.ATTRIBUTE)
        owner, word = self.vocabulary.labels.words_and_hints(said.word)
        return Lists.distinct(self.of_thing[said.subject[owner]], word, len(self.things))

    @cached_property
    def of_same_noun(self) -> tuple[np.ndarray, Lists]:
        """Each thing's noun as a number, which its photo's synonyms and plurals share; and each's things."""
        things = self.things
        nouns, noun = np.unique(
            things.photo.astype(np.int64) << 32 | self.vocabulary.synonym(things.noun), return_inverse=True
        )
        boxed = np.flatnonzero(things.boxed & (things.noun != NO_WORD))
        return noun, Lists.distinct(noun[boxed], boxed, len(nouns))
