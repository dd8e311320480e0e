"""Find the slots in a part's photos."""

from collections import Counter

import numpy as np
import polars as pl

from ..schemas.facts import Fact
from .arrays import Lists, contains
from .cells import NO_CELL, object_cells
from .condense import BOX
from .hashing import mix
from .lexicon.words import Trait
from .photos import ANYTHING, Photos, in_train
from .slots import Place, Slots
from .vocabulary.table import NO_WORD

_LINK_PLACES = {
    Fact.ATTRIBUTE: Place.ATTRIBUTE,
    Fact.RELATION: Place.PREDICATE,
    Fact.SETTING: Place.PREDICATE,
    Fact.PART: Place.PART_STATE,
}
Columns = dict[str, np.ndarray]


def _only(columns: Columns, kept: np.ndarray) -> Columns:
    rows = np.flatnonzero(kept)
    return {name: column[rows] for name, column in columns.items()}


class Extraction:
    """`lost` counts, by reason, the slots that the annotations offer and that are not handed on."""

    def __init__(self, photos: Photos, train_share: float) -> None:
        self.photos, self.vocabulary = photos, photos.vocabulary
        self.train = in_train(photos.photo_key, train_share)
        self.lost: Counter[str] = Counter()
        links, word = photos.links, self.vocabulary.term_word
        place = np.full(len(Fact), -1, np.int8)
        place[list(_LINK_PLACES)] = list(_LINK_PLACES.values())
        facts = {
            "view": links["view"],
            "place": place[links["fact"]],
            "subject": word[links["subject"]],
            "link": word[links["word"]],
            "object": np.where(links["fact"] == Fact.ATTRIBUTE, np.int32(NO_WORD), word[links["object"]]),
        }
        self.facts = _only(facts, facts["place"] >= 0)

    def _keep(self, columns: Columns, kept: np.ndarray, reason: str) -> Columns:
        self.lost[reason] += int((~kept).sum())
        return _only(columns, kept)

    def _readable(self, facts: Columns) -> Columns:
        complete = (facts["object"] != NO_WORD) | (facts["place"] == Place.ATTRIBUTE)
        return self._keep(
            facts, complete & (facts["subject"] != NO_WORD) & (facts["link"] != NO_WORD), "ungroundable"
        )

    def _once(self, facts: Columns) -> Columns:
        """A fact that a photo's annotations repeat, in one source or several, is used once."""
        identity = mix(
            self.photos.photo[facts["view"]],
            *(facts[name] for name in ("place", "subject", "link", "object")),
        )
        rows = pl.DataFrame({"identity": identity, "view": facts["view"]})
        first_view = pl.col("view") == pl.col("view").min().over("identity")
        first = rows.select(
            first_view & (pl.col("identity") + pl.col("view")).is_first_distinct()
        ).to_series()
        return self._keep(facts, first.to_numpy(), "repeated")

    def _slots(self, facts: Columns, **more: np.ndarray) -> Slots:
        view, length = facts["view"], len(facts["view"])
        blanks = {side: np.zeros(length, np.float32) for side in BOX} | {"crowded": np.zeros(length, bool)}
        columns = {
            **facts,
            "number": view,
            "view": self.photos.views["view"].to_numpy()[view],
            "photo": self.photos.photo_key[view],
            "source": self.photos.source_key[view],
            "train": self.train[view],
            "other": np.full(length, NO_WORD, np.int32),
            **(blanks | more),
        }
        return Slots(pl.DataFrame(columns).select(sorted(columns)), self.vocabulary)

    def links(self) -> Slots:
        """Attributes, predicates and body-part states."""
        facts = self._once(self._readable(self.facts))
        facts = self._keep(facts, self.vocabulary.cell[facts["link"]] != NO_CELL, "unclassified")
        boxed, row = self.photos.find_boxes(facts["view"], facts["subject"])
        crowded = np.zeros(len(boxed), bool)
        crowded[boxed] = self.photos.boxes["crowded"].to_numpy()[row]
        return self._slots(facts, cell=self.vocabulary.cell[facts["link"]], crowded=crowded)

    def nouns(self) -> Slots:
        """The two ends of each relation."""
        relations = self._reworded(_only(self.facts, self.facts["place"] == Place.PREDICATE))
        ends = {name: np.tile(column, 2) for name, column in relations.items()}
        ends["place"] = np.repeat(np.array([Place.SUBJECT, Place.OBJECT], np.int8), len(relations["view"]))
        ends = self._once(self._readable(ends))
        noun = np.where(ends["place"] == Place.SUBJECT, ends["subject"], ends["object"])
        boxed, row = self.photos.find_boxes(ends["view"], noun)
        ends = self._keep(ends, boxed, "no_box")
        box = self.photos.boxes.select(BOX)[row]
        sizes = (self.photos.views[side].to_numpy()[ends["view"]] for side in ("width", "height"))
        return self._slots(
            ends, cell=object_cells(box.to_numpy(), *sizes), **{c.name: c.to_numpy() for c in box}
        )

    def _reworded(self, facts: Columns) -> Columns:
        """ "Horse has tail" becomes "tail of a horse", and "man has dog" becomes "man with a dog"."""
        v = self.vocabulary
        has, of, with_, _ = v.landmarks.astype(np.int32)
        subject, link, target = facts["subject"], facts["link"], facts["object"]
        turned = np.isin(link, (has, with_)) & v.has(target, Trait.PART) & ~v.has(subject, Trait.PART)
        return facts | {
            "subject": np.where(turned, target, subject),
            "link": np.where(turned, of, np.where(link == has, with_, link)),
            "object": np.where(turned, subject, target),
        }

    def in_context(self, slots: Slots) -> Slots:
        """Add what else each slot's photo is said to hold."""
        rows = np.arange(len(slots))
        none = Lists.grouped(rows[:0], rows[:0], len(slots)).column(rows)
        if slots.is_noun.all():
            context = self.photos.nouns.column(self.photos.photo[slots["number"]])
            columns = {"context": context, "denied": none, "echo": np.zeros(len(slots), bool)}
        else:
            said = self.said_of(slots, slots["subject"], slots["object"])
            columns = {
                "context": said.column(rows),
                "denied": self._denied(slots).column(rows),
                "echo": self._echo(slots),
            }
        return Slots(slots.rows.with_columns(**columns), self.vocabulary)

    def said_of(self, slots: Slots, subject: np.ndarray, target: np.ndarray) -> Lists:
        v = self.vocabulary
        doer = np.where(slots["place"] == Place.PART_STATE, v.person, v.concept[subject])
        other = np.where(target == NO_WORD, ANYTHING, v.concept[target])
        return self.photos.said_of(slots["number"], doer, slots["link"], other)

    def _denied(self, slots: Slots) -> Lists:
        links, word = (
            _only(self.photos.links, self.photos.links["fact"] == Fact.DENIAL),
            self.vocabulary.term_word,
        )
        denials = {
            "key": mix(links["view"], word[links["subject"]], word[links["word"]]),
            "word": word[links["object"]],
        }
        asked = pl.DataFrame({"key": mix(slots["number"], slots["subject"], slots["link"])}).with_row_index()
        found = asked.join(pl.DataFrame(denials), "key")
        return Lists.grouped(found["index"].to_numpy(), found["word"].to_numpy(), len(slots))

    def _echo(self, slots: Slots) -> np.ndarray:
        """Which body-part states only say again what the whole person is said to do."""
        key = mix(slots["number"], self.vocabulary.concept[slots["link"]], slots["object"])
        part = slots["place"] == Place.PART_STATE
        return part & contains(np.sort(key[slots["place"] == Place.PREDICATE]), key)
