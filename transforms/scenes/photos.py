"""One part's photos: what every source says of each, in the vocabulary's words."""

from functools import cached_property

import numpy as np
import polars as pl

from ...schemas.facts import Fact
from ..arrays import Lists, frame, holds, spread
from ..batches import Tables
from ..hashing import HashIndex, hash_texts, mix
from ..vocabulary.lexicon.words import Role
from ..vocabulary.table import NO_WORD, Vocabulary
from .condense import BOX

_FAMILY_BITS = 3
ANYTHING = -1  # the object of a claim that has none


def in_train(photo: np.ndarray, share: float) -> np.ndarray:
    """A photo's split follows from its key alone, not from the seed or the other input."""
    return (photo >> np.uint64(11)) / 2**53 < share


class Photos:
    """`views` are numbered in the order of source and path; `things` and `links` refer to those numbers."""

    def __init__(self, tables: Tables, vocabulary: Vocabulary) -> None:
        self.vocabulary = vocabulary
        sized = pl.col("width").min().eq(pl.col("width").max()) & pl.col("height").min().eq(
            pl.col("height").max()
        )
        # Records that disagree on the size, or lack it, leave the image without one.
        sizes = (pl.when(sized).then(pl.first(side)).otherwise(0).alias(side) for side in ("width", "height"))
        names = (pl.first("source", "image"), pl.col("image_key", "photo").get(pl.col("photo").arg_min()))
        views = frame(tables["views"]).group_by("view").agg(*names, *sizes).sort("source", "image")
        self.views, self.photo_key = views.drop("photo"), views["photo"].to_numpy()
        self.photo = np.unique(self.photo_key, return_inverse=True)[1].astype(np.int32)
        sources = views["source"].rle().struct.unnest()
        self.source_key = hash_texts(sources["value"]).repeat(sources["len"])
        self.things = self._numbered(frame(tables["things"]), ["name"])

        links = frame(tables["links"])
        fact = links["fact"].to_numpy()
        has_object = fact != Fact.ATTRIBUTE
        # An attribute has no object; any known label serves in its place.
        links = links.with_columns(object=pl.when(pl.Series(has_object)).then("object").otherwise("subject"))
        numbered = self._numbered(links, ["subject", "object"])
        place = vocabulary.place[vocabulary.term_word[numbered["object"]]] * (fact == Fact.SETTING)
        self.links = numbered | {"word": vocabulary.terms.find(numbered["word"] + place)}

    def _numbered(self, rows: pl.DataFrame, labels: list[str]) -> dict[str, np.ndarray]:
        columns = {name: rows[name].to_numpy() for name in rows.columns}
        columns["view"] = HashIndex(self.views["view"].to_numpy()).find(columns["view"])
        return columns | {name: self.vocabulary.terms.find(columns[name]) for name in labels}

    def _with_hints(self, terms: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Every word that these labels give or hint at, each with its label's position."""
        owner, hinted = self.vocabulary.hints.take(terms).flatten()
        stated = np.flatnonzero(self.vocabulary.term_word[terms] != NO_WORD)
        return np.r_[stated, owner], np.r_[self.vocabulary.term_word[terms[stated]], hinted]

    @cached_property
    def nouns(self) -> Lists:
        """By photo, the concepts of all that any source names in it."""
        v = self.vocabulary
        owner, word = self._with_hints(self.things["name"])
        noun = v.role[word] == Role.NOUN
        photo = self.photo[self.things["view"][owner[noun]]]
        return Lists.distinct(photo, v.concept[word[noun]], len(self.photo))

    @cached_property
    def boxes(self) -> pl.DataFrame:
        """By view and noun: its largest instance's box, and how many other boxes lie elsewhere."""
        v, things = self.vocabulary, self.things
        word = v.term_word[things["name"]]
        sized = self.views["width"].to_numpy()[things["view"]] > 0
        boxed = np.flatnonzero((word != NO_WORD) & (things["w"] > 0) & (things["h"] > 0) & sized)
        view, word = things["view"][boxed], word[boxed]
        x, y, w, h = (things[side][boxed] for side in BOX)
        rows = pl.DataFrame({"key": view.astype(np.int64) << 32 | word, "area": w.astype(np.float64) * h})
        rows = rows.with_columns(x=x, y=y, w=w, h=h).sort("key", "area", "x", "y", "w", descending=True)
        key, area, x, y, w, h = (column.to_numpy() for column in rows)
        first = np.diff(key, prepend=-1) != 0
        run = np.cumsum(first) - 1
        largest = np.flatnonzero(first)[run]
        across = np.minimum(x + w, (x + w)[largest]) - np.maximum(x, x[largest])
        down = np.minimum(y + h, (y + h)[largest]) - np.maximum(y, y[largest])
        elsewhere = across.clip(0) * down.clip(0) < area / 2
        distinct = np.r_[True, (np.diff(x) != 0) | (np.diff(y) != 0) | (np.diff(area) != 0)][: len(x)]
        return rows.filter(first).drop("area").with_columns(others=np.bincount(run, elsewhere & distinct))

    @cached_property
    def _box_index(self) -> HashIndex:
        return HashIndex(mix(self.boxes["key"].to_numpy(), 0))

    def find_boxes(self, view: np.ndarray, word: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Which of these nouns have a box, and their rows in `boxes`."""
        wanted = mix(view.astype(np.int64) << 32 | word, 0)
        found = self._box_index.has(wanted)
        return found, self._box_index.find(wanted[found])

    @cached_property
    def _claims(self) -> tuple[np.ndarray, ...]:
        """All that is said, however doubtfully: (photo and family, subject, word, object), sorted."""
        v, links = self.vocabulary, self.links
        said = np.flatnonzero(links["fact"] != Fact.DENIAL)
        owner, word = self._with_hints(links["word"][said])
        row = said[owner]
        fact, view = links["fact"][row], links["view"][row]
        subject = np.where(fact == Fact.PART, v.person, v.concept[v.term_head[links["subject"][row]]])
        other = np.where(fact == Fact.ATTRIBUTE, ANYTHING, v.concept[v.term_head[links["object"][row]]])
        turned = v.converse[word] != NO_WORD
        found = [
            (view, subject, word, other),
            (view[turned], other[turned], v.converse[word[turned]], subject[turned]),
        ]

        # A "red apple" is red, and so is a "table" whose predicate could not be read before "red".
        unread = np.flatnonzero((links["fact"] == Fact.RELATION) & (v.term_word[links["word"]] == NO_WORD))
        for views, names, bearers in (
            (self.things["view"], self.things["name"], self.things["name"]),
            (links["view"][unread], links["object"][unread], links["subject"][unread]),
        ):
            owner, word = v.hints.take(names).flatten()
            owner, word = owner[v.role[word] == Role.ATTRIBUTE], word[v.role[word] == Role.ATTRIBUTE]
            found.append(
                (views[owner], v.concept[v.term_head[bearers[owner]]], word, np.full(len(word), ANYTHING))
            )
        view, subject, word, other = (np.concatenate(column) for column in zip(*found, strict=True))
        key = self._family_key(view, word)
        order = np.argsort(key)
        return key[order], subject[order], word[order], other[order]

    def _family_key(self, view: np.ndarray, word: np.ndarray) -> np.ndarray:
        return self.photo[view].astype(np.int64) << _FAMILY_BITS | self.vocabulary.family[word]

    def said_of(self, view: np.ndarray, subject: np.ndarray, word: np.ndarray, other: np.ndarray) -> Lists:
        """For each (view, concept, word, concept or `ANYTHING`): the words of that word's family which any
        source says, in that photo, of things like those."""
        keys, subjects, words, others = self._claims
        wanted = self._family_key(view, word)
        sizes = np.bincount(keys, minlength=len(self.photo) << _FAMILY_BITS)
        asker, claim = spread((np.cumsum(sizes) - sizes)[wanted], sizes[wanted])
        kept = np.flatnonzero(holds(self.vocabulary.same, subjects[claim], subject[asker]))
        asker, claim = asker[kept], claim[kept]
        open_ended = (others[claim] == ANYTHING) | (other[asker] == ANYTHING)
        kept = open_ended | holds(self.vocabulary.same, others[claim], other[asker].clip(0))
        return Lists.distinct(asker[kept], words[claim[kept]], len(view))
