"""Rules on a slot's labels: whether they can be read, have a cell, and say something new."""

from operator import methodcaller

import numpy as np

from ...schemas.facts import Mark
from ..arrays import first_of_each, marked
from ..cells import NO_CELL
from ..hashing import mix
from ..scenes.photos import NOTHING
from ..slot_kinds import ATTRIBUTE, PART_STATE, PREDICATE, WORD_COLUMNS, by_kind
from ..vocabulary.lexicon.scales import Stance
from ..vocabulary.lexicon.words import Trait
from ..vocabulary.table import NO_WORD
from .candidates import Candidates
from .rule import rule


@rule("ungroundable")
def unreadable(c: Candidates) -> np.ndarray:
    """A label of the caption gives no word: "it", "girafe", or a class named "0"."""
    named = {column: by_kind(c["slot_kind"], methodcaller("names", column)) for column in WORD_COLUMNS}
    return np.logical_or.reduce([(c[column] == NO_WORD) & named[column] for column in WORD_COLUMNS])


@rule("unclassified")
def unclassified(c: Candidates) -> np.ndarray:
    """The attribute is no colour, material, size, state or action: "striped shirt"."""
    return (c["cell"] == NO_CELL) & ~c.is_noun


@rule("repeated")
def copy_of_a_photo(c: Candidates) -> np.ndarray:
    """The picture is a further copy of another in its source, such as a flipped one made for training."""
    return c.of_either_thing(c.scenes.things.marked(Mark.COPY))


@rule("repeated")
def repeated(c: Candidates) -> np.ndarray:
    """The photo's labels say this already: "red car" in two sources, or "shelf below clock" beside
    "clock above shelf"."""
    v, key, things = c.vocabulary, c.vocabulary.words.key, c.scenes.things
    subject, link, target = c["subject"], c["link"], c["object"]
    # "Round coffee table" may come to read "round table".
    named = np.where(c.are(ATTRIBUTE), v.words.back_off[subject], subject)
    turned = c.are(PREDICATE) & v.has(link, Trait.REVERSIBLE) & (key[target] < key[subject])
    words = (
        np.where(turned, target, named),
        np.where(turned, v.words.converse[link], link),
        np.where(turned, named, target),
    )
    fact = mix(c["photo"], c["slot_kind"], *(key[column] for column in words))
    # A hash chooses between a fact and its converse, so that a photo says "left" half the time.
    first = first_of_each(
        fact,
        things.view[c["subject_thing"]],
        c.slots.rank(c.scenes.job.recipe.seed)[c.index],
        -np.nan_to_num(things.share[c["subject_thing"]]),
        things.key[c["subject_thing"]],
        things.key[c["object_thing"]] * (c["object_thing"] != NOTHING),
    )
    return ~marked(len(c), first)


@rule("ungroundable")
def imitation(c: Candidates) -> np.ndarray:
    """The thing is labelled as a toy or a statue of what its name says: "girl riding a lion", a stone one."""
    instances = c.scenes.instances
    imitations = instances.any_of(c.scenes.photos.imitations)[instances.of_thing]
    return c.of_either_thing(imitations) & ~(c.are(ATTRIBUTE) & c.has("link", Trait.MATERIAL))


@rule("contradicted")
def labelled_both_ways(c: Candidates) -> np.ndarray:
    """The same thing has an attribute that excludes this one, so one is wrong or holds only of a part: a
    "white bus" that is also labelled red."""

    def contradicted(c: Candidates) -> np.ndarray:
        instances = c.scenes.instances
        at, word = instances.attributes.take(instances.of_thing[c["subject_thing"]]).flatten()
        return marked(len(c), at[c.vocabulary.exclude_each_other(c.stance[at], c.original[at], word)])

    return c.where(c.are(ATTRIBUTE), contradicted)


@rule("contradicted")
def against_the_interaction(c: Candidates) -> np.ndarray:
    """A body part's state contradicts what the person does: "hand pushing a kite" on "pull kite"."""

    def contradicted(states: Candidates) -> np.ndarray:
        exclude = c.vocabulary.exclude_each_other
        return states.any_in(c.slots.said, lambda said, at: exclude(Stance.PERSON, said, states.original[at]))

    return c.where(c.are(PART_STATE), contradicted)
