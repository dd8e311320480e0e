"""The networks that a stage may be handed. The pipeline supplies them, so that no stage imports torch."""

from collections.abc import Iterable, Mapping, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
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
_TERMS_A_CALL = 8192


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
    """Unit vectors for terms, each embedded once, on another thread while the caller goes on."""

    def __init__(self, encoders: Encoders) -> None:
        self.rows: dict[str, int] = {}
        self._encoders, self._thread = encoders, ThreadPoolExecutor(1)
        self._batches: list[Future[np.ndarray]] = []
        self._made: list[np.ndarray] = []

    def request(self, terms: Iterable[str]) -> None:
        new = sorted(set(terms) - self.rows.keys())
        self.rows |= {term: row for row, term in enumerate(new, len(self.rows))}
        for start in range(0, len(new), _TERMS_A_CALL):
            batch = new[start : start + _TERMS_A_CALL]
            self._batches.append(self._thread.submit(self._encoders.embed_words, batch))

    def vectors(self, last_row: int | None = None) -> np.ndarray:
        """Waits for those up to a row, or for all."""
        rows = len(self.rows) if last_row is None else last_row + 1
        while sum(map(len, self._made)) < rows:
            self._made.append(self._batches.pop(0).result())
        if len(self._made) > 1:
            self._made = [np.concatenate(self._made)]
        return self._made[0]

    def of(self, terms: Sequence[str]) -> np.ndarray:
        rows = [self.rows[term] for term in terms]
        return self.vectors(max(rows, default=0))[rows]

    def close(self) -> None:
        self._thread.shutdown(wait=False, cancel_futures=True)
