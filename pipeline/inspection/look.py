"""One look at one picture. What the cache holds of it is not worked out again."""

import io
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from hashlib import sha256
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import msgspec
import numpy as np
from PIL import Image

from ...models.label_checker import captions_of, contradicts
from ...storage.picture_shapes import Box, Shape
from ...storage.pictures import PictureError, load_picture
from ...transforms.rules import pixels
from ..cache import Cache, file_stamp, key_of
from ..networks import Network
from .files import PictureFiles

if TYPE_CHECKING:
    from ...models.label_checker import LabelChecker
    from ...models.picture_encoder import PictureEncoder

_LEAST_SIDE = 720  # decoding all of a camera's pixels would take longer than the encoder does


class Label(NamedTuple):
    row: int
    box: Box
    noun: str
    attribute: str
    colors: Sequence[str]
    rivals: Sequence[str]

    @property
    def captions(self) -> list[str]:
        return captions_of(self.noun, self.attribute, self.rivals)


class Crop(NamedTuple):
    """One box, prepared for the checker, and those of its labels that have no scores yet."""

    prepared: Any
    labels: list[Label]
    key: bytes


@dataclass
class Look:
    found: str
    key: bytes = b""
    shape: Shape | None = None
    vector: np.ndarray | None = None
    against_pixels: list[int] = field(default_factory=list)  # rows of the labels
    against_checker: list[int] = field(default_factory=list)
    # Left for the networks:
    pixels: Any = None
    crops: list[Crop] = field(default_factory=list)


class _File:
    """A picture's file, read and decoded at most once, and only if that is needed."""

    def __init__(self, source: Path | bytes, name: str) -> None:
        self.source, self.name = source, name

    @cached_property
    def data(self) -> bytes:
        try:
            return self.source if isinstance(self.source, bytes) else self.source.read_bytes()
        except PermissionError:
            return b""

    @cached_property
    def picture(self) -> Image.Image:
        return load_picture(io.BytesIO(self.data), self.name, _LEAST_SIDE)

    @property
    def shape(self) -> Shape:
        width, height = self.picture.info.get("whole_size", self.picture.size)
        return Shape.of(self.picture)._replace(width=width, height=height)

    def decoded(self, box: Box) -> list[float]:
        """A box of the whole picture, in the pixels that were decoded."""
        return [side * self.picture.width / self.shape.width for side in box]

    @cached_property
    def palette(self) -> pixels.Palette:
        return pixels.Palette(self.picture)


class Looker:
    def __init__(
        self,
        files: PictureFiles,
        encoder: "Network[PictureEncoder]",
        checker: "Network[LabelChecker] | None",
        cache: Cache,
    ) -> None:
        self._files, self._encoder, self._checker, self._cache = files, encoder, checker, cache
        self._encoder_identity = encoder.identity(cache)
        self._checker_identity = checker and checker.identity(cache)

    def look(self, image: str, width: int, height: int, labels: Sequence[Label]) -> Look:
        """All that needs no network. Threads may call it side by side."""
        if (source := self._files.find(image)) is None:
            return Look("missing")
        file = _File(source, image)
        digest = self._digest(file)
        look = Look("readable", key_of(self._encoder_identity, digest))
        try:
            if known := self._cache.get(look.key):
                shape, vector = msgspec.msgpack.decode(known, type=tuple[Shape, bytes])
                look.shape, look.vector = shape, np.frombuffer(vector, np.float32)
            else:
                look.shape = file.shape
                look.pixels = self._encoder.load().prepare(file.picture)
            if width and height and look.shape.fits(width, height):
                by_box: dict[Box, list[Label]] = {}
                placed = look.shape.place([label.box for label in labels], width, height)
                for box, label in zip(placed, labels, strict=True):
                    by_box.setdefault(box, []).append(label)
                for box, own in by_box.items():
                    self._check_pixels(look, file, digest, box, [label for label in own if label.colors])
                    self._check_scores(look, file, digest, box, [label for label in own if label.rivals])
        except PictureError:
            return Look("unreadable")
        return look

    def run_networks(self, looks: Sequence[Look]) -> None:
        if fresh := [look for look in looks if look.pixels is not None]:
            vectors = self._encoder.load().encode([look.pixels for look in fresh])
            for look, vector in zip(fresh, vectors, strict=True):
                look.vector = vector
                self._cache.put(look.key, msgspec.msgpack.encode((look.shape, vector.tobytes())))
        if self._checker and (crops := [(look, crop) for look in looks for crop in look.crops]):
            asked = [sorted({text for label in crop.labels for text in label.captions}) for _, crop in crops]
            answers = self._checker.load().score([crop.prepared for _, crop in crops], asked)
            for (look, crop), captions, answer in zip(crops, asked, answers, strict=True):
                score_of = dict(zip(captions, answer, strict=True))
                for label in crop.labels:
                    scores = np.array([score_of[caption] for caption in label.captions], np.float32)
                    if self._checker_identity:
                        self._cache.put(key_of(crop.key, label.captions), scores.tobytes())
                    if contradicts(label.attribute, scores):
                        look.against_checker.append(label.row)

    def _digest(self, file: _File) -> bytes:
        """Of the file's content. A file that has not changed since it was hashed is not read."""
        stamp = file_stamp(file.source) if isinstance(file.source, Path) else None
        if not (digest := stamp and self._cache.get(key_of(stamp))):
            digest = sha256(file.data).digest()
            if stamp and file.data:
                self._cache.put(key_of(stamp), digest)
        return digest

    def _check_pixels(
        self, look: Look, file: _File, digest: bytes, box: Box, labels: Sequence[Label]
    ) -> None:
        if not labels:
            return
        key = key_of("pixels", pixels.VERSION, digest, box)
        if not (known := self._cache.get(key)):
            self._cache.put(key, known := file.palette.shares(file.decoded(box)).tobytes())
        shares = np.frombuffer(known, np.float32)
        look.against_pixels += [label.row for label in labels if pixels.contradicts(shares, label.colors)]

    def _check_scores(
        self, look: Look, file: _File, digest: bytes, box: Box, labels: Sequence[Label]
    ) -> None:
        if not (self._checker and labels):
            return
        key, unknown = key_of(self._checker_identity, digest, box), []
        for label in labels:
            if not (known := self._cache.get(key_of(key, label.captions))):
                unknown.append(label)
            elif contradicts(label.attribute, np.frombuffer(known, np.float32)):
                look.against_checker.append(label.row)
        if unknown:
            look.crops.append(
                Crop(self._checker.load().prepare(file.name, file.picture, file.decoded(box)), unknown, key)
            )
