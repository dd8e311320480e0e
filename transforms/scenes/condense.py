"""The first step, where a file is read: facts become numbers, and go to the partition of their photo."""

from collections.abc import Iterator, Sequence
from functools import reduce

import numpy as np
import polars as pl
import pyarrow as pa
import pyarrow.compute as pc

from ...schemas.facts import Fact, Mark
from ..arrays import first_of_each, route
from ..batches import Batch, Job, Output
from ..hashing import hash_texts, mix
from ..vocabulary.labels import Label
from ..vocabulary.lexicon.nouns import Trust

BOX = ["x", "y", "w", "h"]
NO_THING = 0  # as a key
_READ_AS = {
    Label.ATTRIBUTE: (Fact.ATTRIBUTE, Fact.DENIAL),
    Label.PREDICATE: (Fact.RELATION, Fact.HINTED_RELATION),
    Label.SETTING: (Fact.SETTING,),
}
_BETWEEN_THINGS = (Fact.RELATION, Fact.PART, Fact.HINTED_RELATION, Fact.SETTING)


def condense(facts: pa.Table, job: Job) -> Iterator[Output]:
    """`facts` are those of one source."""
    if not len(facts):
        return
    table = _Condensed(facts, job)
    things, links = table.things_and_links()
    views, listed = table.views(), table.listed()
    yield from route(
        "photos",
        job.partitions,
        views=(views, views["photo"].to_numpy()),
        **{
            name: (rows.drop("photo"), rows["photo"].to_numpy())
            for name, rows in (("things", things), ("links", links), ("listed", listed))
        },
    )
    classes = table.classes().to_arrow()
    yield Batch("labels", 0, {"classes": classes, "labels": pa.concat_tables(table.labels).combine_chunks()})


def among(facts: np.ndarray, wanted: Sequence[Fact]) -> np.ndarray:
    return reduce(np.logical_or, (facts == fact.value for fact in wanted))


class _Texts:
    """A text column as codes."""

    def __init__(self, column: pa.ChunkedArray) -> None:
        array = column.unify_dictionaries().combine_chunks()
        self.texts: pa.Array = array.dictionary
        self.codes = array.indices.fill_null(0).to_numpy()

    def hashes(self) -> np.ndarray:
        """By code."""
        return hash_texts(self.texts.to_pylist())

    def at(self, rows: np.ndarray) -> pl.Series:
        return pl.Series(self.texts.take(self.codes[rows]))


class _Condensed:
    """A *view* is one source's annotation of one image file. `labels` gathers the texts of the keys made."""

    def __init__(self, facts: pa.Table, job: Job) -> None:
        self.facts, self.fact = facts, facts["fact"].to_numpy()
        self.source = facts["source"][0].as_py()
        self.trust = Trust.OWN if job.traits(self.source).trusted_names else Trust.FREE_TEXT
        self.complete = self.source not in job.recipe.incomplete
        self.image, self.key = _Texts(facts["image"]), _Texts(facts["image_key"])
        self.subject, self.word, self.object = (_Texts(facts[name]) for name in ("subject", "word", "object"))
        self.view = mix(self.image.hashes(), int(hash_texts([self.source])[0])).take(self.image.codes)
        self.photo = self.key.hashes().take(self.key.codes)
        self.labels: list[pa.Table] = []

    def rows_of(self, *facts: Fact) -> np.ndarray:
        return np.flatnonzero(among(self.fact, facts))

    def keys(
        self, codes: np.ndarray, texts: pa.Array, label: Label, trust: Trust | None = None
    ) -> np.ndarray:
        """A key for each label. Where a class is only declared, with its `trust`, that is no use of it."""
        uses = np.bincount(codes, minlength=len(texts))
        used = np.flatnonzero(uses)
        kept, keys = texts.take(used), np.zeros(len(texts), np.uint64)
        keys[used] = hash_texts(kept.to_pylist(), label)
        columns = {
            "key": keys[used],
            "text": kept,
            "uses": uses[used] * (trust is None),
            "label": np.full(len(used), label, np.int8),
            "trust": np.full(len(used), trust or self.trust, np.int8),
        }
        self.labels.append(pa.table(columns))
        return keys.take(codes)

    def nouns(self, column: _Texts, rows: np.ndarray, trust: Trust | None = None) -> np.ndarray:
        return self.keys(column.codes[rows], column.texts, Label.NOUN, trust)

    def views(self) -> pl.DataFrame:
        width, height = (self.facts[f"image_{side}"].fill_null(0).to_numpy() for side in ("width", "height"))
        first = np.flatnonzero(
            np.r_[True, (np.diff(self.image.codes) | np.diff(width) | np.diff(height)) != 0]
        )
        first = first[first_of_each(mix(self.view[first] ^ self.photo[first], width[first], height[first]))]
        columns = {
            "view": self.view[first],
            "photo": self.photo[first],
            "width": width[first],
            "height": height[first],
        }
        return pl.DataFrame(columns).with_columns(
            source=pl.lit(self.source), image=self.image.at(first), image_key=self.key.at(first)
        )

    def things_and_links(self) -> tuple[pl.DataFrame, pl.DataFrame]:
        stated = self.rows_of(Fact.THING)
        boxes = np.column_stack([self.facts[side].to_numpy()[stated] for side in BOX])
        things = [
            self._things(
                stated, self.nouns(self.subject, stated), boxes, self.facts["marks"].to_numpy()[stated]
            )
        ]
        numbers = {side: self.facts[f"{side}_thing"].to_numpy() for side in ("subject", "object")}
        key_of = np.full(max(column.max() for column in numbers.values()) + 2, NO_THING, np.uint64)
        key_of[numbers["subject"][stated]] = things[0]["thing"].to_numpy()

        said = self.rows_of(Fact.HINT, Fact.ATTRIBUTE, Fact.DENIAL, *_BETWEEN_THINGS)
        fact = self.fact[said]
        ends = {side: key_of[column[said]] for side, column in numbers.items()}
        second_name = (fact == Fact.HINT) & (ends["subject"] != NO_THING)
        # What points at no thing, as a minority vote does, hints at one.
        for side, column, named in (
            ("subject", self.subject, True),
            ("object", self.object, among(fact, _BETWEEN_THINGS)),
        ):
            loose = np.flatnonzero((ends[side] == NO_THING) & named)
            no_boxes, marks = (
                np.full((len(loose), 4), np.nan, np.float32),
                np.full(len(loose), Mark.HINTED, np.int8),
            )
            things.append(self._things(said[loose], self.nouns(column, said[loose]), no_boxes, marks))
            ends[side][loose] = things[-1]["thing"].to_numpy()

        word, detail = self._link_keys(said, second_name)
        links = pl.DataFrame(
            {"photo": self.photo[said], "fact": fact, **ends, "word": word, "detail": detail}
        )
        distinct = pl.concat(things).filter(pl.col("thing").is_first_distinct())
        return distinct, links.filter((fact != Fact.HINT) | second_name)

    def _things(
        self, rows: np.ndarray, names: np.ndarray, boxes: np.ndarray, marks: np.ndarray
    ) -> pl.DataFrame:
        """One name in one box has one key, in whichever file it stands. Things without boxes are counted."""
        unboxed = np.isnan(boxes[:, 0])
        corner, extent = np.where(unboxed[:, None], np.float32(-1), boxes).view(np.uint64).T
        key = mix(self.view[rows] ^ names, corner, extent, marks)
        if len(counted := np.flatnonzero(unboxed & (marks == Mark.NONE))):
            ordinal = pl.DataFrame({"key": key[counted]}).select(pl.int_range(pl.len()).over("key"))
            key[counted] = mix(key[counted], ordinal.to_series().to_numpy())
        columns = {
            "photo": self.photo[rows],
            "thing": key,
            "view": self.view[rows],
            "name": names,
            "marks": marks,
        }
        return pl.DataFrame(columns | dict(zip(BOX, boxes.T, strict=True)))

    def _link_keys(self, said: np.ndarray, second_name: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Each link's word, and its detail: a denied attribute, or a body part."""
        fact, (word, detail) = self.fact[said], np.zeros((2, len(said)), np.uint64)
        for label, facts in _READ_AS.items():
            chosen = np.flatnonzero(among(fact, facts))
            word[chosen] = self.keys(self.word.codes[said[chosen]], self.word.texts, label)
        word[second_name] = self.nouns(self.subject, said[second_name])
        denials, parts = fact == Fact.DENIAL, fact == Fact.PART
        detail[denials] = self.keys(self.object.codes[said[denials]], self.object.texts, Label.ATTRIBUTE)
        detail[parts] = self.nouns(self.subject, said[parts])
        words = len(self.word.texts)
        both = self.subject.codes[said[parts]].astype(np.int64) * words + self.word.codes[said[parts]]
        states, state = np.unique(both, return_inverse=True)
        part, doing = self.subject.texts.take(states // words), self.word.texts.take(states % words)
        texts = pc.binary_join_element_wise(part, doing, " ")
        word[parts] = self.keys(state, texts, Label.PART_STATE)
        return word, detail

    def listed(self) -> pl.DataFrame:
        """What each view is complete for: a list of classes, or one class."""
        lists, classes = self.rows_of(Fact.COMPLETE), self.rows_of(Fact.EXHAUSTIVE)
        keys = np.r_[self._list_keys(lists), self.nouns(self.subject, classes, Trust.CLASS)]
        rows = np.r_[lists, classes]
        columns = {
            "photo": self.photo[rows],
            "view": self.view[rows],
            "key": keys,
            "is_list": self.fact[rows] == Fact.COMPLETE,
        }
        return pl.DataFrame(columns).filter(self.complete)

    def classes(self) -> pl.DataFrame:
        rows = self.rows_of(Fact.CLASS)
        return pl.DataFrame(
            {"list": self._list_keys(rows), "name": self.nouns(self.subject, rows, Trust.CLASS)}
        )

    def _list_keys(self, rows: np.ndarray) -> np.ndarray:
        used, number = np.unique(self.word.codes[rows], return_inverse=True)
        return hash_texts(self.word.texts.take(used).to_pylist())[number]
