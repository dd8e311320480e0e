"""A second try at a twin, in a plainer caption that is as true and as natural, and that more photos share."""

import numpy as np
import polars as pl

from ..arrays import Lists, contains, first_of_each, marked
from ..hashing import mix
from ..scenes.slots import Slots
from ..slot_kinds import ARGUMENT_SWAP, PREDICATE, THING
from ..vocabulary.lexicon.words import Trait


def back_off(slots: Slots) -> Slots:
    """The slot's word stays, and the words around it give way:

    - "boy feeding a goat" becomes "person feeding a goat";
    - "round coffee table" becomes "round table";
    - "cat sitting on a bench" becomes "cat on a bench";
    - "fence behind a man" becomes "person in front of a fence";
    - a listed class may meet one that takes another article: "broccoli" and "a carrot".
    """
    v, words = slots.vocabulary, {name: slots[name] for name in ("subject", "link", "object")}
    # "Man hugging a boy" says more than "person hugging a person".
    two_people = v.has(words["subject"], Trait.PERSON) & v.has(words["object"], Trait.PERSON)
    stays = {name: _is_slot(slots, name) | two_people & (name != "link") for name in words}
    stays["link"] = stays["link"] | slots.are(ARGUMENT_SWAP)
    subject, link, target = (
        np.where(stays[name], word, v.words.back_off[word]) for name, word in words.items()
    )

    # Of a preposition and its converse, keep the one that puts a person, else the lower key, first.
    order = np.where(v.has(np.arange(len(v.words.key)), Trait.PERSON), 0, v.words.key)
    turned = slots.are(PREDICATE) & v.has(link, Trait.REVERSIBLE) & (order[target] < order[subject])
    columns: dict[str, np.ndarray | pl.Series] = {
        "subject": np.where(turned, target, subject),
        "link": np.where(turned, v.words.converse[link], link),
        "object": np.where(turned, subject, target),
        "any_article": listed_alone(slots),
    }
    if turned.any():
        owner, said = slots.said.flatten()
        columns["said"] = Lists.sized(
            slots.said.lengths, np.where(turned[owner], v.words.converse[said], said)
        ).column()
    return slots.with_rows(slots.rows.with_columns(**columns))


def listed_alone(slots: Slots) -> np.ndarray:
    """Slots of a listed class, in the caption that names nothing else."""
    alone = slots.are(THING)
    alone[alone] = slots.contents.lists_every(slots["photo"][alone], slots.word[alone])
    return alone


def _is_slot(slots: Slots, column: str) -> np.ndarray:
    """A swap's nouns are both in both twins, so they may give way together."""
    return slots.in_column[column] & ~slots.are(ARGUMENT_SWAP)


def meeting_key(slots: Slots) -> np.ndarray:
    """Equal for slots that can be twins, as they are or in their plainer captions."""
    v, around = slots.vocabulary, np.zeros(len(slots), np.uint64)
    for name in ("subject", "link", "object"):  # a sum, as a caption may turn round
        around += v.words.key[v.words.back_off[slots[name]]] * ~_is_slot(slots, name)
    return mix(around, slots["cell"], slots["source"])


def second_chance(slots: Slots, matched: np.ndarray) -> tuple[Slots, np.ndarray]:
    """The slots left over in plainer captions, and their positions. No photo gets one caption twice."""
    plain, taken = back_off(slots), marked(len(slots), matched)
    first = marked(
        len(slots), first_of_each(plain.identity ^ plain["source"], ~taken, plain["view"], slots.caption)
    )
    changed = contains(np.sort(plain.group[(plain.group != slots.group) & ~taken]), plain.group)
    kept = first & ~taken & changed
    return plain.only(kept), np.flatnonzero(kept)
