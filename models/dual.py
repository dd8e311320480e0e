"""Score with any pair of encoders. Each picture and each distinct caption is encoded once."""

import copy
import os
import tempfile
import weakref
from collections.abc import Callable, Iterator, Sequence
from typing import IO, Any

import numpy as np

from .interface import BadScores, Picture

_IN_MEMORY = 128 << 20  # bytes of captions' vectors

# Takes a batch, and returns one vector for each item, as a tensor or an array.
Encoder = Callable[[list[Any]], Any]


class DualEncoder:
    """A `Scorer` whose score is `scale * cosine + bias`, in float32 whatever the encoders' precision."""

    def __init__(
        self,
        prepare: Callable[[Picture], Any],
        encode_images: Encoder,
        encode_texts: Encoder,
        provenance: dict[str, Any],
        scale: float = 1.0,
        bias: float = 0.0,
        image_batch: int = 16,
        text_batch: int = 64,
    ) -> None:
        self.prepare = prepare
        self.provenance = provenance
        self.pictures_at_once = image_batch
        self._encode_images, self._encode_texts = encode_images, encode_texts
        self._scale, self._bias = np.float32(scale), np.float32(bias)
        self._image_batch, self._text_batch = image_batch, text_batch
        self._captions = _Vectors()

    def without_memory(self) -> "DualEncoder":
        """The same model, which has yet to encode any caption."""
        fresh = copy.copy(self)
        fresh._captions = _Vectors()
        return fresh

    def score(self, prepared: Sequence[Any], captions: Sequence[Sequence[str]]) -> list[np.ndarray]:
        places = {
            caption: (picture, number)
            for picture, texts in enumerate(captions)
            for number, caption in enumerate(texts)
            if caption not in self._captions
        }
        texts = _unit_vectors(self._encode_texts, list(places), list(places.values()), self._text_batch)
        for caption, vector in zip(places, texts, strict=True):
            self._captions.add(caption, vector)
        firsts = [(picture, 0) for picture in range(len(prepared))]
        images = _unit_vectors(self._encode_images, list(prepared), firsts, self._image_batch)
        return [self._similarities(image, captions[number], number) for number, image in enumerate(images)]

    def _similarities(self, image: np.ndarray, captions: Sequence[str], picture: int) -> np.ndarray:
        texts = self._captions.matrix(captions)
        if texts.shape[1] != len(image):
            problem = f"the image vector has {len(image)} values and the text vector {texts.shape[1]}"
            raise BadScores(problem, picture)
        # Not a matrix product, whose rounding depends on how many captions there are.
        return (texts * image).sum(axis=1) * self._scale + self._bias


def _unit_vectors(
    encode: Encoder, items: list[Any], places: list[tuple[int, int]], batch_size: int
) -> Iterator[np.ndarray]:
    for start in range(0, len(items), batch_size):
        batch = items[start : start + batch_size]
        try:
            encoded = encode(batch)
        except BadScores as error:
            error.picture_index, error.caption_index = places[start]
            raise
        try:
            vectors = np.asarray(
                encoded.detach().float().cpu() if hasattr(encoded, "detach") else encoded, np.float32
            )
        except (TypeError, ValueError) as error:
            raise BadScores(f"an encoder returned no array of numbers ({error})", *places[start]) from None
        if vectors.ndim != 2 or len(vectors) != len(batch):
            problem = f"an encoder returned the shape {vectors.shape} for {len(batch)} inputs"
            raise BadScores(problem, *places[start])
        with np.errstate(invalid="ignore"):  # the scoring loop names the row of a NaN
            unit = vectors / np.linalg.norm(vectors, axis=1, keepdims=True).clip(1e-12)
        yield from unit


class _Vectors:
    """Vectors by caption, on disk once they are many: a million rows' captions would fill gigabytes."""

    def __init__(self) -> None:
        self._held: dict[str, bytes | tuple[int, int]] = {}  # the vector, or its start and length in the file
        self._file: IO[bytes] | None = None
        self._bytes = 0

    def __contains__(self, caption: str) -> bool:
        return caption in self._held

    def add(self, caption: str, vector: np.ndarray) -> None:
        self._bytes += vector.nbytes
        if self._bytes <= _IN_MEMORY:
            self._held[caption] = vector.tobytes()
            return
        if self._file is None:
            self._file = tempfile.TemporaryFile()  # noqa: SIM115
            weakref.finalize(self, self._file.close)
        self._held[caption] = self._file.seek(0, os.SEEK_END), self._file.write(vector.tobytes())

    def matrix(self, captions: Sequence[str]) -> np.ndarray:
        held = map(self._held.__getitem__, captions)
        data = b"".join(vector if isinstance(vector, bytes) else self._read(*vector) for vector in held)
        return np.frombuffer(data, np.float32).reshape(len(captions), -1)

    def _read(self, start: int, length: int) -> bytes:
        assert self._file is not None
        self._file.seek(start)
        return self._file.read(length)
