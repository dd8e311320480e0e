"""What each photo holds: the nouns that any source names, what it is complete for, and how it looks."""

from functools import cached_property

import numpy as np
import polars as pl
import pyarrow as pa
from scipy import sparse

from ..arrays import Lists, contains, frame, marked
from ..batches import Shared, Tables
from ..caching import once_for_tables
from ..hashing import HashIndex
from ..vocabulary.lexicon.words import Role, Trait
from ..vocabulary.table import Vocabulary
from .photos import Photos

# Labels tell of the scene in a source where this share of the photos name two kinds of thing, people aside.
_TELLING = 1 / 3


def list_contents(photos: Photos) -> Tables:
    """A photo that two sources annotate counts under the last, which is VG rather than VAW."""
    v, numbered = photos.vocabulary, pl.DataFrame({"photo": photos.photo}).with_row_index()
    view = numbered.unique("photo", keep="last", maintain_order=True)["index"].to_numpy()
    photo = photos.photo[view]
    rows = pl.DataFrame({"photo": photos.photo_key[view], "source": photos.source_key[view]}).with_columns(
        nouns=photos.nouns.take(photo).column(), listed=photos.listed.take(photo).column()
    )
    owner, concept = photos.nouns.flatten()
    kinds = np.bincount(owner[v.concepts.general[concept] != v.person], minlength=len(photos))
    telling = (kinds[photos.photo] > 1) & photos.by_source(lambda source: source.describes_scenes)
    sources = (
        pl.DataFrame({"source": photos.source_key, "telling": telling})
        .group_by("source")
        .agg(pl.sum("telling"), photos=pl.len())
    )
    looks = pa.table({})
    if photos.seen is not None:
        seen = photos.seen.filter("usable").sort("view").unique("photo", keep="first")
        looks = seen.select("photo", "vector").to_arrow()
    return {
        "contents": rows.to_arrow(),
        "sources": sources.to_arrow(),
        **({"looks": looks} if len(looks) else {}),
    }


class Contents:
    """Of one partition's photos, or of the whole input's. Photos are asked for by their keys."""

    def __init__(self, tables: Tables, vocabulary: Vocabulary) -> None:
        rows, self._tables, self.vocabulary = frame(tables["contents"]), tables, vocabulary
        self._index = HashIndex(rows["photo"].to_numpy())
        self._source, self._nouns, self._listed = (
            rows["source"].to_numpy(),
            Lists.of(rows["nouns"]),
            Lists.of(rows["listed"]),
        )

    def __len__(self) -> int:
        return len(self._source)

    def rows_of(self, photos: np.ndarray) -> np.ndarray:
        return self._index.find(photos)

    def lists_any(self, photos: np.ndarray) -> np.ndarray:
        return self._listed.lengths[self.rows_of(photos)] > 0

    def nouns(self, photos: np.ndarray) -> Lists:
        return self._nouns.take(self.rows_of(photos))

    def listed(self, photos: np.ndarray) -> Lists:
        """As in `Photos.listed`."""
        return self._listed.take(self.rows_of(photos))

    def lists_every(self, photos: np.ndarray, words: np.ndarray) -> np.ndarray:
        """Whether some source lists every instance of each noun in its photo."""
        if not len(self._listed.values):
            return np.zeros(len(photos), bool)
        v, (position, entry) = self.vocabulary, self.listed(photos).flatten()
        found, class_list = np.zeros(len(entry), bool), (-1 - entry).astype(np.int64) << 32
        for concept in (v.synonym(words)[position], v.general(words)[position]):
            found |= (entry == concept) | (entry < 0) & contains(v.class_lists.members, class_list | concept)
        return marked(len(photos), position[found])

    def labels_tell_of_scenes(self, sources: np.ndarray) -> np.ndarray:
        return contains(self._telling_sources, sources)

    @cached_property
    def _telling_sources(self) -> np.ndarray:
        sums = frame(self._tables["sources"]).group_by("source").sum()
        return sums.filter(pl.col("telling") >= _TELLING * pl.col("photos"))["source"].sort().to_numpy()

    @property
    def has_looks(self) -> bool:
        return "looks" in self._tables

    def looks(self, photos: np.ndarray) -> np.ndarray:
        """The picture encoder's vectors, of photos that were seen."""
        index, vectors = self._looks
        return vectors[index.find(photos)]

    @cached_property
    def _looks(self) -> tuple[HashIndex, np.ndarray]:
        rows = frame(self._tables["looks"])
        return HashIndex(rows["photo"].to_numpy()), rows["vector"].to_numpy()

    def _held(self, nouns: Lists, dtype: type) -> sparse.csr_array:
        """Photos by general concepts."""
        general, bounds = (
            self.vocabulary.concepts.general,
            np.r_[0, np.cumsum(nouns.lengths)].astype(np.int32),
        )
        concepts = general[nouns.flatten()[1]]
        held = sparse.csr_array(
            (np.ones(len(concepts), bool), concepts, bounds), (len(bounds) - 1, len(general))
        )
        held.sum_duplicates()
        return held.astype(dtype)

    @cached_property
    def held(self) -> sparse.csr_array:
        return self._held(self._nouns, np.float32)

    @cached_property
    def photos_holding(self) -> np.ndarray:
        """By general concept."""
        return np.bincount(self.held.indices, minlength=self.held.shape[1])

    @cached_property
    def rarity(self) -> np.ndarray:
        """By general concept: its inverse document frequency."""
        return np.log1p(len(self) / self.photos_holding.clip(1))

    @cached_property
    def label_weights(self) -> np.ndarray:
        """By photo: the sum of its nouns' squared rarities."""
        return self.held @ self.rarity**2

    @cached_property
    def _by_source(self) -> dict[int, tuple[sparse.csr_array, sparse.csr_array]]:
        """Concepts by photos, and photos by the concepts that may be replacements."""
        v, everything = self.vocabulary, np.arange(len(self.vocabulary.words.key))
        words = (v.words.role == Role.NOUN) & ~v.has(everything, Trait.UNSEEN | Trait.WORN | Trait.PART)
        replaceable = marked(len(v.concepts.key), v.general(everything[words]))
        tables = {}
        for source in np.unique(self._source).tolist():
            held = self._held(self._nouns.take(np.flatnonzero(self._source == source)), np.int32)
            tables[source] = (held.T.tocsr(), held.multiply(replaceable).tocsr())
        return tables

    def together(self, concepts: np.ndarray) -> pl.DataFrame:
        """In how many photos of a source each of these concepts (`total`) is, and another with it (`n`)."""
        found = []
        for source, (photos_of, others) in self._by_source.items():
            photos = photos_of[concepts]
            joint = (photos @ others).tocoo()
            columns = {"first": concepts[joint.row], "second": joint.col.astype(np.int32), "n": joint.data}
            total = np.diff(photos.indptr)[joint.row]
            found.append(pl.DataFrame(columns).with_columns(total=total, source=pl.lit(source, pl.UInt64)))
        return pl.concat(found)


@once_for_tables
def contents_of(tables: Shared, vocabulary: Vocabulary) -> Contents:
    return Contents(dict(tables), vocabulary)
