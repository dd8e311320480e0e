"""A second try at a twin, in a vaguer caption that is still true and that more photos share."""

import numpy as np
import polars as pl

from ..arrays import marked
from ..cells import ACTION
from ..hashing import mix
from ..scenes.slots import Place, Slots
from ..vocabulary.lexicon.words import Trait
from ..vocabulary.table import NO_WORD


def back_off(slots: Slots) -> Slots:
    """The slot's word stays, and the words around it give way:

    - "boy carrying a kite" and "kite on a boy" become "person with a kite";
    - "man feeding a goat" becomes "person feeding an animal";
    - "round coffee table" becomes "round table";
    - "fence behind a man" becomes "person in front of a fence".
    """
    v, place = slots.vocabulary, slots["place"]
    subject, link, target = slots["subject"], slots["link"], slots["object"]
    # A truck that tows a car is not "with" it, nor a bee with the man that it stings.
    keeper = v.has(subject, Trait.PERSON) & (place == Place.OBJECT)
    link = np.where(slots.is_noun & (keeper | (v.back_off[link] != v.landmarks[2])), v.back_off[link], link)
    subject = np.where(place == Place.SUBJECT, subject, v.head[subject])
    target = np.where(place == Place.OBJECT, target, v.head[target])
    subject = np.where(
        v.has(subject, Trait.PERSON) & (place != Place.SUBJECT) & (target != NO_WORD),
        v.back_off[subject],
        subject,
    )
    verb = (place == Place.PREDICATE) & (slots["cell"] == ACTION)
    target = np.where(
        (v.has(target, Trait.PERSON) & (place != Place.OBJECT)) | verb, v.back_off[slots["object"]], target
    )

    borne = (place == Place.SUBJECT) & v.has(link, Trait.UPON) & ~v.has(subject, Trait.PERSON | Trait.ANIMAL)
    borne &= ~v.has(target, Trait.SURROUNDING)
    # Of a preposition and its converse, keep the one that puts a person, else the lower key, first.
    order = np.where(v.has(np.arange(len(v.key)), Trait.PERSON), 0, v.key)
    turned = (place == Place.PREDICATE) & v.has(link, Trait.REVERSIBLE) & (order[target] < order[subject])
    columns = {
        "place": np.where(borne, np.int8(Place.OBJECT), place),
        "subject": np.where(turned | borne, target, subject),
        "link": np.where(borne, v.landmarks[2], np.where(turned, v.converse[link], link)),
        "object": np.where(turned | borne, subject, target),
        "turned": turned,
    }
    return slots.with_rows(slots.rows.with_columns(**columns))


def meeting_key(slots: Slots) -> np.ndarray:
    """Equal for slots that can be twins, as they are or in their plainer captions."""
    plain, v = back_off(slots), slots.vocabulary
    subject, link, target = (v.key[plain[name]] for name in ("subject", "link", "object"))
    # Whether a caption turns round depends on the slot's word, so the key leaves out what turning changes.
    link = np.where(v.has(plain["link"], Trait.UPON), v.key[v.landmarks[2]], link)
    around_noun = mix(np.where(plain["place"] == Place.OBJECT, subject, target), link)
    return mix(np.where(plain.is_noun, around_noun, subject ^ target), slots["cell"], slots["source"])


def second_chance(slots: Slots, matched: np.ndarray) -> Slots:
    """The slots left over, in vaguer captions that more of them share. No photo gets one caption twice."""
    plain, taken = back_off(slots), marked(len(slots), matched)
    reworded = (plain.caption != slots.caption) & ~taken
    said = mix(plain.caption, plain["photo"], plain["source"])
    rows = pl.DataFrame({"said": said, "free": ~taken, "view": plain["view"], "caption": slots.caption})
    first = rows.with_row_index().sort("free", "view", "caption").unique("said", keep="first").filter("free")
    changed = pl.Series(plain.group).is_in(pl.Series(plain.group[reworded]).implode()).to_numpy()
    return plain.only(marked(len(slots), first["index"].to_numpy()) & changed)
