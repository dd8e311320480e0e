"""The networks that a stage may be handed. The pipeline supplies them, so that no stage imports torch."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple, Protocol

import numpy as np
import pyarrow as pa

# A picture to look at. The size is the annotated one, or 0 where that is not known.
PICTURES = pa.schema([("image", pa.string()), ("width", pa.int32()), ("height", pa.int32())])
# A label to check. `picture` is a row of `PICTURES`, and the box is in its annotated pixels.
LABELS = pa.schema(
    [
        ("picture", pa.int32()),
        *((side, pa.float32()) for side in "xywh"),
        ("noun", pa.string()),
        ("attribute", pa.string()),  # empty where the label is the noun
        ("colors", pa.list_(pa.string())),  # the values of the colour scale that the attribute stands for
        ("rivals", pa.list_(pa.string())),  # words that exclude the label
    ]
)


class Inspection(NamedTuple):
    """What the pictures show: by row of `PICTURES`, then by row of `LABELS`."""

    found: np.ndarray  # "readable", "missing" or "unreadable"
    sizes: np.ndarray  # width and height, upright; 0 unless it is readable
    orientations: np.ndarray  # EXIF's
    vectors: np.ndarray  # the picture encoder's, of unit length, in float32; 0 unless it is readable
    pixels_contradict: np.ndarray
    checker_contradicts: np.ndarray  # all false without `--check-labels`


class Encoders(Protocol):
    def embed_words(self, terms: Sequence[str]) -> np.ndarray:
        """A unit vector for each term, in float32."""

    def word_provenance(self) -> Mapping[str, str]:
        """The word encoder's name, device and weights, for `manifest.search`."""

    def inspect(self, pictures: pa.Table, labels: pa.Table) -> Inspection:
        """Look at the pictures of `--images`. Labels are checked only on those of the annotated shape."""

    def picture_provenance(self) -> Mapping[str, str]:
        """The same as `word_provenance`, for the picture encoder and any checker."""


class Embeddings:
    """Unit vectors for a set of terms, each embedded once."""

    def __init__(self, encoders: Encoders, terms: Sequence[str]) -> None:
        self.rows = {term: row for row, term in enumerate(sorted(set(terms)))}
        self.vectors = encoders.embed_words(list(self.rows))

    def of(self, terms: Sequence[str]) -> np.ndarray:
        return self.vectors[[self.rows[term] for term in terms]]
