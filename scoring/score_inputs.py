"""What a model is shown of each image: its picture, or its region features."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TypeVar

import pyarrow as pa

from ..models.interface import Picture
from ..schemas.errors import InputError, OptionError
from ..storage.picture_shapes import Shape
from ..storage.pictures import ImageFolders, PictureError, Pictures
from ..storage.threads import in_threads

_BATCH = 256

T = TypeVar("T")


class ModelInputs:
    def __init__(self, images: ImageFolders, corpus: Path, features: str | None) -> None:
        self.pictures = Pictures(images, corpus)
        self.features = None
        self._digests: dict[str, str] = {}
        if features is not None:
            from ..models.features import open_features

            self.features = open_features(features)
        elif not self.pictures:
            raise OptionError(f"{corpus} holds no pictures. Give their folder with --images DIR.")

    def load(self, image: str, image_key: str) -> Picture:
        """`show`, and hash the file while it is at hand."""
        self.digest(image)
        return self.show(image, image_key)

    def show(self, image: str, image_key: str) -> Picture:
        if self.features is not None:
            return Picture(image, image_key, None, None)
        pixels = self.pictures.load(image)
        # Programs differ in whether they turn a file upright, so such a file is not handed on.
        path = self.pictures.path(image) if Shape.of(pixels).orientation == 1 else None
        return Picture(image, image_key, path, pixels)

    def digest(self, image: str) -> str:
        """Empty for region features, which the model's provenance names."""
        if self.features is None and image not in self._digests:
            self._digests[image] = self.pictures.digest(image)
        return self._digests.get(image, "")

    def digests(self, rows: pa.Table) -> dict[str, str]:
        images = sorted(rows["image"].unique().to_pylist())
        return dict(zip(images, self._map(self.digest, images), strict=True))

    def survey(self, rows: pa.Table) -> tuple[dict[str, Shape], dict[str, str]]:
        """The pictures' shapes, and the faults of images that are missing or no pictures at all."""
        photos = rows.group_by(["image", "image_key"]).aggregate([]).sort_by("image").to_pydict()
        found = self._map(self._look, list(zip(photos["image"], photos["image_key"], strict=True)))
        by_image = dict(zip(photos["image"], found, strict=True))
        return (
            {image: shape for image, shape in by_image.items() if isinstance(shape, Shape)},
            {image: fault for image, fault in by_image.items() if isinstance(fault, str)},
        )

    def _look(self, photo: tuple[str, str]) -> Shape | str | None:
        if self.features is None:
            try:
                return self.pictures.shape(photo[0])
            except PictureError as error:
                return describe(error)
        if self.features.has(*photo):
            return None
        tried = ", ".join(self.features.names(*photo))
        return f"{photo[0]}: no features in {self.features.path} (tried {tried})"

    def _map(self, read: Callable[..., T], items: Sequence[object]) -> list[T]:
        # Embedded pictures are read a group at a time, so they have to be taken in order.
        is_worth_threads = len(items) > _BATCH and self.pictures.folders
        return list(in_threads(read, items, _BATCH) if is_worth_threads else map(read, items))


def describe(error: InputError) -> str:
    """The error without its remedy."""
    path, place, problem, _ = error.args
    return f"{path}{f', {place}' if place else ''}: {problem}"
