"""Find the slots in a part's photos."""

from collections import Counter

import numpy as np
import polars as pl

from ...schemas.facts import Fact
from ..arrays import Lists, contains, marked
from ..cells import ACTION, NO_CELL, SPATIAL, object_cells
from ..hashing import mix
from ..vocabulary.lexicon.words import Trait
from ..vocabulary.table import NO_WORD
from .condense import BOX
from .photos import ANYTHING, Photos, in_train
from .slots import Place, Slots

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
        place = facts["place"]
        # "Round coffee table" may come to read "round table".
        subject = np.where(place == Place.ATTRIBUTE, self.vocabulary.head[facts["subject"]], facts["subject"])
        identity = mix(self.photos.photo[facts["view"]], place, subject, facts["link"], facts["object"])
        rows = pl.DataFrame(
            {"identity": identity, "view": facts["view"], "name": self.vocabulary.key[facts["subject"]]}
        )
        repeats = rows.with_row_index().filter(pl.col("identity").is_duplicated()).sort("view", "name")
        later = repeats.filter(~pl.col("identity").is_first_distinct())["index"].to_numpy()
        return self._keep(facts, ~marked(len(identity), later), "repeated")

    def _slots(self, facts: Columns, **more: np.ndarray) -> Slots:
        view, length = facts["view"], len(facts["view"])
        blanks = {side: np.zeros(length, np.float32) for side in BOX} | dict.fromkeys(
            ("crowded", "alone"), np.zeros(length, bool)
        )
        columns = {
            **blanks,
            **facts,
            "number": view,
            "view": self.photos.views["view"].to_numpy()[view],
            "photo": self.photos.photo_key[view],
            "source": self.photos.source_key[view],
            "train": self.train[view],
            "anchor": np.where(
                np.isin(facts["place"], (Place.OBJECT, Place.ATTRIBUTE)), facts["subject"], facts["object"]
            ),
            "other": np.full(length, NO_WORD, np.int32),
            **more,
        }
        return Slots(pl.DataFrame(columns).select(sorted(columns)), self.vocabulary)

    def links(self) -> Slots:
        """Attributes, predicates and body-part states."""
        cell = self.vocabulary.cell
        facts = self._readable(self._with_prepositions(self.facts))
        facts = self._keep(facts, cell[facts["link"]] != NO_CELL, "unclassified")
        boxed, row = self.photos.find_boxes(facts["view"], facts["subject"])
        others = np.zeros(len(boxed))
        others[boxed] = self.photos.boxes["others"].to_numpy()[row]
        # With fewer labels of a class than instances, some instance may have any word of it.
        kinds = pl.DataFrame({"key": mix(facts["view"], facts["subject"], cell[facts["link"]])})
        labels = kinds.select(pl.len().over("key")).to_series().to_numpy()
        facts = self._once(facts | {"crowded": labels <= others, "alone": others == 0})
        return self._slots(facts, cell=cell[facts["link"]])

    def nouns(self) -> Slots:
        """The two ends of each relation, and the bearer of each attribute."""
        facts = self.facts
        relations = self._reworded(_only(facts, facts["place"] == Place.PREDICATE))
        of_objects = (self.photos.views["source"] != "vaw").to_numpy()[facts["view"]]
        classified = self.vocabulary.cell[facts["link"]] != NO_CELL
        bearers = _only(facts, (facts["place"] == Place.ATTRIBUTE) & of_objects & classified)
        parts = [self._readable(part) for part in (bearers, relations, relations)]
        ends = {name: np.concatenate([part[name] for part in parts]) for name in facts}
        places = np.array([Place.SUBJECT, Place.SUBJECT, Place.OBJECT], np.int8)
        ends = self._once(ends | {"place": places.repeat([len(part["view"]) for part in parts])})
        noun = np.where(ends["place"] == Place.SUBJECT, ends["subject"], ends["object"])
        boxed, row = self.photos.find_boxes(ends["view"], noun)
        ends = self._keep(ends, boxed, "no_box")
        box = self.photos.boxes.select(BOX)[row]
        sizes = (self.photos.views[side].to_numpy()[ends["view"]] for side in ("width", "height"))
        return self._slots(
            ends, cell=object_cells(box.to_numpy(), *sizes), **{c.name: c.to_numpy() for c in box}
        )

    def _with_prepositions(self, facts: Columns) -> Columns:
        """The caption "man standing behind a fence" has two slots: "standing behind", and "behind"."""
        v = self.vocabulary
        within = v.back_off[facts["link"]]
        placed = (
            (v.cell[facts["link"]] == ACTION) & v.has(within, Trait.ONE_WAY) & (v.cell[within] == SPATIAL)
        )
        placed &= ~v.has(within, Trait.UPON)  # "riding on" is more than "on", which is common enough
        more = _only(facts | {"link": within}, placed & (facts["place"] == Place.PREDICATE))
        return {name: np.r_[column, more[name]] for name, column in facts.items()}

    def _reworded(self, facts: Columns) -> Columns:
        """Turn "horse has tail" into "tail of a horse", and "man has dog" into "man with a dog"."""
        v = self.vocabulary
        has, of, with_, _ = v.landmarks
        subject, link, target = facts["subject"], facts["link"], facts["object"]
        turned = np.isin(link, (has, with_)) & v.has(target, Trait.PART) & ~v.has(subject, Trait.PART)
        return facts | {
            "subject": np.where(turned, target, subject),
            "link": np.where(turned, of, np.where(link == has, with_, link)),
            "object": np.where(turned, subject, target),
        }

    def in_context(self, links: Slots) -> Slots:
        """Add what else is said of each link's things."""
        said = self.said_of(links, links["subject"], links["object"])
        columns: dict[str, pl.Series | np.ndarray] = {
            "context": said.column(),
            "denied": self._denied(links).column(),
            "echo": self._echo(links),
        }
        return Slots(links.rows.with_columns(**columns), self.vocabulary)

    def said_of(self, slots: Slots, subject: np.ndarray, target: np.ndarray) -> Lists:
        v = self.vocabulary
        doer = np.where(slots["place"] == Place.PART_STATE, v.person, v.concept[subject])
        # The caption may come to name the object by its kind, so what is done to any of that kind counts.
        kind = np.where(slots["cell"] == ACTION, v.back_off[target], target)
        other = np.where(target == NO_WORD, ANYTHING, v.concept[kind])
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
        return Lists.distinct(found["index"].to_numpy(), found["word"].to_numpy(), len(slots))

    def _echo(self, slots: Slots) -> np.ndarray:
        """Which body-part states only say again what the whole person is said to do."""
        key = mix(slots["number"], self.vocabulary.concept[slots["link"]], slots["object"])
        part = slots["place"] == Place.PART_STATE
        return part & contains(np.sort(key[slots["place"] == Place.PREDICATE]), key)
