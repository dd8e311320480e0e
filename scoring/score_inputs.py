"""What a model is shown of each image: its picture, or its region features."""

from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pyarrow as pa

from ..models.interface import Picture
from ..schemas.errors import InputError, OptionError, VlfoilError
from ..storage.pictures import ImageFolders, Pictures

_EXAMPLES = 5
_CHECKERS = 8  # a network disk answers slowly, but many at once


class ModelInputs:
    def __init__(self, images: ImageFolders, corpus: Path, features: str | None) -> None:
        self.pictures = Pictures(images, corpus)
        self._features_path = features
        self._features = None
        if features is not None:
            from ..models.features import open_features

            self._features = open_features(features)
        elif not self.pictures:
            raise OptionError(f"{corpus} holds no pictures. Give their folder with --images DIR.")

    def load(self, image: str, image_key: str) -> Picture:
        if self._features is not None:
            return Picture(image, image_key, None, None)
        return Picture(image, image_key, self.pictures.path(image), self.pictures.load(image))

    def unusable(self, rows: pa.Table) -> dict[str, str]:
        """The images that are missing or no pictures at all, each with the place tried and the fault."""
        photos = rows.group_by(["image", "image_key"]).aggregate([]).sort_by("image")
        pairs = list(zip(photos["image"].to_pylist(), photos["image_key"].to_pylist(), strict=True))
        batches = [pairs[start : start + 256] for start in range(0, len(pairs), 256)]
        with ThreadPoolExecutor(_CHECKERS) as pool:
            return {image: fault for faults in pool.map(self._faults, batches) for image, fault in faults}

    def refusal(self, faults: Mapping[str, str], may_skip: bool = True) -> VlfoilError:
        """The error for a run that these images stop."""
        # An unreadable picture must not hide behind many missing ones.
        images = sorted(faults, key=lambda image: not self.pictures.has(image))
        lines = [f"  {faults[image]}" for image in images[:_EXAMPLES]]
        lines += [f"  and {len(faults) - _EXAMPLES:,} more"] if len(faults) > _EXAMPLES else []
        count = "1 image is" if len(faults) == 1 else f"{len(faults):,} images are"
        remedy = "Check --features" if self._features is not None else "Check --images (DIR, or PREFIX=DIR)"
        remedy += (
            ", or give --skip-missing to leave out their rows and twins." if may_skip else ": no row is left."
        )
        return VlfoilError("\n".join([f"{count} missing or unreadable:", *lines, remedy]))

    def _faults(self, photos: list[tuple[str, str]]) -> list[tuple[str, str]]:
        return [(image, fault) for image, key in photos if (fault := self._fault(image, key))]

    def _fault(self, image: str, image_key: str) -> str | None:
        if self._features is not None:
            if self._features.has(image, image_key):
                return None
            tried = ", ".join(self._features.names(image, image_key))
            return f"{image}: no features in {self._features_path} (tried {tried})"
        try:
            self.pictures.check(image)
        except InputError as error:
            return describe(error)
        return None


def describe(error: InputError) -> str:
    """The error without its remedy."""
    path, place, problem, _ = error.args
    return f"{path}{f', {place}' if place else ''}: {problem}"
