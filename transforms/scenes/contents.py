"""The nouns that any source names in each photo, for the whole input."""

from functools import cached_property, lru_cache

import numpy as np
import polars as pl
from scipy import sparse

from ..arrays import Lists, frame
from ..batches import Shared, Tables
from ..hashing import HashIndex
from ..vocabulary.lexicon.words import Role, Trait
from ..vocabulary.table import Vocabulary
from .photos import Photos


def list_contents(photos: Photos) -> Tables:
    """A photo that two sources annotate counts under the last, which is VG rather than VAW."""
    view = (
        pl.DataFrame({"photo": photos.photo})
        .with_row_index()
        .unique("photo", keep="last")["index"]
        .to_numpy()
    )
    nouns = photos.nouns.take(photos.photo[view]).column()
    rows = pl.DataFrame({"photo": photos.photo_key[view], "source": photos.source_key[view], "nouns": nouns})
    return {"contents": rows.to_arrow()}


class Contents:
    def __init__(self, tables: Tables, vocabulary: Vocabulary) -> None:
        rows, self.vocabulary = frame(tables["contents"]), vocabulary
        self._index = HashIndex(rows["photo"].to_numpy())
        self._source, self._nouns = rows["source"].to_numpy(), Lists.of(rows["nouns"])

    def of(self, photos: np.ndarray) -> Lists:
        return self._nouns.take(self._index.find(photos))

    @cached_property
    def _tables(self) -> dict[int, tuple[sparse.csr_array, sparse.csr_array]]:
        """By source: concepts by photos, and photos by the concepts that may be replacements."""
        v = self.vocabulary
        general = np.arange(len(v.related), dtype=np.int32)
        general[v.concept] = v.general_concept(np.arange(len(v.concept)))
        words = (v.role == Role.NOUN) & (v.traits & int(Trait.UNSEEN | Trait.WORN | Trait.PART) == 0)
        replaceable = np.isin(np.arange(len(general)), general[v.concept[words]])
        tables = {}
        for source in np.unique(self._source).tolist():
            nouns = self._nouns.take(np.flatnonzero(self._source == source))
            concepts, bounds = general[nouns.flatten()[1]], np.r_[0, np.cumsum(nouns.lengths)]
            held = sparse.csr_array(
                (np.ones(len(concepts), bool), concepts, bounds), (len(bounds) - 1, len(general))
            )
            held.sum_duplicates()
            held = held.astype(np.int32)
            tables[source] = (held.T.tocsr(), held.multiply(replaceable).tocsr())
        return tables

    def together(self, concepts: np.ndarray) -> pl.DataFrame:
        """In how many photos of a source each of these concepts (`total`) is, and another with it (`n`)."""
        found = []
        for source, (photos_of, others) in self._tables.items():
            photos = photos_of[concepts]
            joint = (photos @ others).tocoo()
            columns = {"first": concepts[joint.row], "second": joint.col.astype(np.int32), "n": joint.data}
            total = np.diff(photos.indptr)[joint.row]
            found.append(pl.DataFrame(columns).with_columns(total=total, source=pl.lit(source, pl.UInt64)))
        return pl.concat(found)


@lru_cache(maxsize=1)
def contents_of(tables: Shared, vocabulary: Vocabulary) -> Contents:
    return Contents(tables, vocabulary)
