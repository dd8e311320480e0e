"""One partition's photos: what every source says of each, in the vocabulary's words."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import polars as pl

from ...schemas.facts import Fact, Mark
from ..arrays import Lists, contains, first_of_each, frame, marked
from ..batches import Job, SourceTraits, Tables
from ..hashing import HashIndex, hash_texts, mix
from ..vocabulary.lexicon.words import Role, Trait
from ..vocabulary.table import NO_WORD, Vocabulary
from .condense import BOX, NO_THING, among

NOTHING = -1  # in place of a thing's number
# A user's picture with a longer side than this is measured as if that side were the paper's.
_LARGEST_SIDE, _PAPER_SIDE = 1280, 640
_BUSY = 5  # things in one view


def in_train(photo: np.ndarray, share: float) -> np.ndarray:
    """A photo's split follows from its key alone, not from the seed or the other input."""
    return (photo >> np.uint64(11)) / 2**53 < share


@dataclass(frozen=True)
class Things:
    """A *thing* is one name with one box, in one view. Several may be one instance."""

    key: np.ndarray
    view: np.ndarray
    photo: np.ndarray
    label: np.ndarray
    word: np.ndarray  # for a caption
    noun: np.ndarray  # for counting; a name that makes no caption may still have one
    marks: np.ndarray
    box: np.ndarray  # x, y, w, h in the view's pixels, or NaN
    frame: np.ndarray  # the view's width and height

    def __len__(self) -> int:
        return len(self.key)

    def marked(self, marks: Mark) -> np.ndarray:
        return (self.marks & int(marks)) != 0

    @cached_property
    def boxed(self) -> np.ndarray:
        return ~np.isnan(self.box[:, 0])

    @cached_property
    def edges(self) -> np.ndarray:
        """Left, top, right and bottom, as shares of the picture's sides."""
        return np.c_[self.box[:, :2] / self.frame, (self.box[:, :2] + self.box[:, 2:]) / self.frame]

    @cached_property
    def share(self) -> np.ndarray:
        """Of the picture that the box covers. NaN without a box, which no comparison holds of."""
        return self.box[:, 2] * self.box[:, 3] / (self.frame[:, 0] * self.frame[:, 1])

    @cached_property
    def in_busy_view(self) -> np.ndarray:
        return np.bincount(self.view)[self.view] > _BUSY

    def count_larger(self, things: np.ndarray) -> np.ndarray:
        """For each of these, the things of its view that have a larger box."""
        place = 2.0 * self.view + np.nan_to_num(self.share)
        ordered = np.sort(place)
        ends = np.cumsum(np.bincount(self.view))[self.view[things]]
        return ends - np.searchsorted(ordered, place[things], "right")


@dataclass(frozen=True)
class Links:
    """What is said of things. `word` and `detail` are labels."""

    fact: np.ndarray
    subject: np.ndarray
    word: np.ndarray
    object: np.ndarray  # or `NOTHING`
    detail: np.ndarray  # of a denial, the denied attribute; of a body part's state, the part

    def of(self, *facts: Fact) -> "Links":
        rows = np.flatnonzero(among(self.fact, facts))
        return Links(
            self.fact[rows], self.subject[rows], self.word[rows], self.object[rows], self.detail[rows]
        )


class Photos:
    """`views` are numbered in the order of source and path. `seen` is what `--images` showed of them."""

    def __init__(self, tables: Tables, vocabulary: Vocabulary, job: Job) -> None:
        self.vocabulary, self.job = vocabulary, job
        self.seen = frame(tables["seen"]) if "seen" in tables else None
        self.doubts = frame(tables["doubts"]) if "doubts" in tables else None
        views = _views(frame(tables["views"]), self.seen)
        self.views, self.photo_key = views.drop("photo"), views["photo"].to_numpy()
        self.photo = np.unique(self.photo_key, return_inverse=True)[1].astype(np.int32)
        self._sources = views["source"].rle().struct.unnest()
        self.source_key = hash_texts(self._sources["value"]).repeat(self._sources["len"])
        self._view_index = HashIndex(views["view"].to_numpy())
        self.things = self._things(frame(tables["things"]).filter(pl.col("thing").is_first_distinct()))
        self.links = self._links(frame(tables["links"]))
        self._listed = frame(tables["listed"])

    def __len__(self) -> int:
        return int(self.photo.max()) + 1

    def by_source(self, trait: Callable[[SourceTraits], bool]) -> np.ndarray:
        """A trait of each view's source."""
        return np.array([trait(self.job.traits(name)) for name in self._sources["value"]]).repeat(
            self._sources["len"]
        )

    @cached_property
    def scale(self) -> np.ndarray:
        """By view: what a pixel counts for in the size cells."""
        side = self.views.select(pl.max_horizontal("width", "height")).to_series().to_numpy()
        as_it_is = (side <= _LARGEST_SIDE) | self.by_source(lambda source: source.paper_sizes)
        return np.where(as_it_is, 1, _PAPER_SIDE / side.clip(1))

    def _things(self, rows: pl.DataFrame) -> Things:
        labels = self.vocabulary.labels
        view, label = self._view_index.find(rows["view"].to_numpy()), labels.find(rows["name"].to_numpy())
        box, size = (
            rows.select(BOX).to_numpy(),
            self.views.select("width", "height").to_numpy().astype(np.float32).T.take(view, 1).T,
        )
        # A reader could not cut the boxes of a picture whose size it did not know.
        inside = np.minimum(box[:, 2:] + np.minimum(box[:, :2], 0), size - np.maximum(box[:, :2], 0))
        lost = (inside[:, 0] <= 0) | (inside[:, 1] <= 0)
        box = np.c_[np.maximum(box[:, :2], 0), inside]
        copy = np.ones(len(self.views), bool)
        copy[first_of_each(self.photo_key ^ self.source_key, ~self.views["usable"].to_numpy())] = False
        box[lost | copy[view]] = np.nan
        marks = rows["marks"].to_numpy() | lost * np.int8(Mark.BOX_LOST) | copy[view] * np.int8(Mark.COPY)
        return Things(
            rows["thing"].to_numpy(),
            view,
            self.photo[view],
            label,
            labels.word[label],
            labels.noun[label],
            marks,
            box,
            np.maximum(size, 1),
        )

    def _links(self, rows: pl.DataFrame) -> Links:
        v, index = self.vocabulary, HashIndex(np.r_[self.things.key, np.uint64(NO_THING)])
        fact, detail = rows["fact"].to_numpy(), rows["detail"].to_numpy()
        subject, target = (index.find(rows[end].to_numpy()) for end in ("subject", "object"))
        target[target == len(self.things)] = NOTHING
        word, settings = rows["word"].to_numpy().copy(), fact == Fact.SETTING
        # A setting's verb has a label for each preposition, and the place's noun chooses among them.
        word[settings] += v.words.place_preposition[self.things.word[target[settings]]]
        return Links(
            fact, subject, v.labels.find(word), target, v.labels.find(np.where(detail == 0, word, detail))
        )

    @cached_property
    def nouns(self) -> Lists:
        """By photo, the concepts of all that any source names in it."""
        v, things, names = self.vocabulary, self.things, self.links.of(Fact.HINT)
        owner, word = v.labels.words_and_hints(np.r_[things.label, names.word])
        noun = v.words.role[word] == Role.NOUN
        photo = np.r_[things.photo, things.photo[names.subject]][owner[noun]]
        return Lists.distinct(photo, v.words.concept[word[noun]], len(self))

    @cached_property
    def listed(self) -> Lists:
        """By photo, what any source is complete for: a `Concepts.synonym`, or for class list n, `-1 - n`."""
        v, key, is_list = self.vocabulary, self._listed["key"].to_numpy(), self._listed["is_list"].to_numpy()
        photo = self.photo[self._view_index.find(self._listed["view"].to_numpy())]
        label = v.labels.find(key[~is_list])
        known = (v.labels.word[label] != NO_WORD) & v.labels.one_sense[label]
        lists = is_list & contains(v.class_lists.key, key)
        values = np.r_[
            v.synonym(v.labels.word[label[known]]), -1 - np.searchsorted(v.class_lists.key, key[lists])
        ]
        return Lists.distinct(np.r_[photo[~is_list][known], photo[lists]], values, len(self))

    @cached_property
    def complete(self) -> np.ndarray:
        """By view: whether its own source lists every instance of some class."""
        return marked(len(self.views), self._view_index.find(self._listed["view"].to_numpy()))

    @cached_property
    def imitations(self) -> np.ndarray:
        """By thing: whether it is labelled as a toy or a statue of what its name says."""
        v, said = self.vocabulary, self.links.of(Fact.ATTRIBUTE)
        owner, word = v.labels.words_and_hints(said.word)
        noun = self.things.noun[said.subject[owner]]
        made = v.has(word, Trait.MATERIAL) & v.has(noun, Trait.ANIMAL | Trait.PERSON)
        return marked(
            len(self.things),
            said.subject[owner[made | v.has(word, Trait.IMITATION) & v.has(noun, Trait.IMITATED)]],
        )

    def doubted(self, judge: str, things: np.ndarray, words: np.ndarray) -> np.ndarray:
        """Whether the "pixels" or the "checker" contradict these attributes of these things."""
        if self.doubts is None:
            return np.zeros(len(things), bool)
        return np.isin(self.label_keys(things, words), self.doubts.filter(judge)["label"].to_numpy())

    def label_keys(self, things: np.ndarray, words: np.ndarray) -> np.ndarray:
        return mix(self.things.key[things], self.vocabulary.words.key[words])


def _views(rows: pl.DataFrame, seen: pl.DataFrame | None) -> pl.DataFrame:
    """Records that disagree on the size, or lack it, leave the image without one, unless it was seen."""
    sides = ("width", "height")
    agreed = pl.all_horizontal(pl.col(side).min() == pl.col(side).max() for side in sides)
    sizes = (pl.when(agreed).then(pl.first(side)).otherwise(0).alias(side) for side in sides)
    names = (pl.first("source", "image"), pl.col("image_key", "photo").get(pl.col("photo").arg_min()))
    views = rows.group_by("view").agg(*names, *sizes).with_columns(usable=True, turned=False)
    if seen is not None:
        views = views.update(seen.select("view", *sides, "usable", "turned"), on="view")
    return views.sort("source", "image")
