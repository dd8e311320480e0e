"""Find a corpus's pictures, in folders or embedded in an export, and decode them to RGB."""

import io
import os
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import IO

import numpy as np
from PIL import Image, ImageOps, UnidentifiedImageError

from ..schemas.errors import InputError, OptionError
from .embedded_pictures import EmbeddedPictures

StrPath = str | os.PathLike[str]
# A folder, `PREFIX=DIR`, several of those, or a mapping from prefixes to folders.
ImageFolders = StrPath | Iterable[StrPath] | Mapping[str, StrPath] | None

_DECODING_ERRORS = (OSError, SyntaxError, ValueError, Image.DecompressionBombError)


class PictureError(InputError):
    """A picture is missing or can't be decoded."""


def to_rgb(picture: Image.Image) -> Image.Image:
    """The picture as a viewer shows it: upright, with 8 bits a channel, on white where it is transparent."""
    picture.load()
    ImageOps.exif_transpose(picture, in_place=True)
    if picture.mode.startswith("I") or picture.mode == "F":  # Pillow's own conversion clips these at 255
        levels = np.nan_to_num(np.asarray(picture, np.float32))
        scales = {"F": (1, 255, 65535), "I": (255, 65535)}.get(picture.mode, (65535,))
        white = next((scale for scale in scales if levels.max() <= scale), levels.max())
        picture = Image.fromarray(np.rint(levels.clip(0) * (255 / white)).astype(np.uint8))
    if picture.has_transparency_data:
        picture = Image.alpha_composite(Image.new("RGBA", picture.size, "white"), picture.convert("RGBA"))
    return picture.convert("RGB")


def fit(picture: Image.Image, resize: str, side: int | None = None) -> Image.Image:
    """Make the picture square for `--resize squash` or `pad`, so that a centre crop removes nothing."""
    square = (side or max(picture.size),) * 2
    if resize == "squash":
        return picture.resize(square, Image.Resampling.BICUBIC)
    if resize == "pad":
        return ImageOps.pad(picture, square, Image.Resampling.BICUBIC, color=(128, 128, 128))
    return picture


def load_picture(file: StrPath | IO[bytes], name: str | None = None) -> Image.Image:
    try:
        with Image.open(file) as picture:
            return to_rgb(picture)
    except _DECODING_ERRORS as error:
        raise _unreadable(name or str(file), error) from None


def _unreadable(name: str, error: Exception) -> PictureError:
    if isinstance(error, FileNotFoundError):
        return PictureError(name, "", "no such picture", "Check the path")
    cause = "it is empty, or of no known format" if isinstance(error, UnidentifiedImageError) else error
    return PictureError(name, "", f"the picture is unreadable ({cause})", "Replace it with a whole copy")


class Pictures:
    """The pictures behind a corpus's `image` column. Threads may share it."""

    def __init__(self, images: ImageFolders = None, corpus: StrPath | None = None) -> None:
        self._folders = sorted(map(_parse_folder, _as_list(images)), key=lambda folder: -len(folder[0]))
        self._embedded = EmbeddedPictures(corpus)

    def __bool__(self) -> bool:
        return bool(self._folders or self._embedded.places)

    @property
    def folders(self) -> list[str]:
        """The folders as `--images` takes them, with absolute paths."""
        return [f"{prefix[:-1]}={folder}" if prefix else folder for prefix, folder in self._folders]

    def candidates(self, image: str) -> list[str]:
        """The paths to try, longest prefix first. None lies outside the given folders."""
        if ".." in image.split("/"):
            return []
        # Plain strings: pathlib would take seconds over a large corpus.
        return [f"{top}/{image[len(prefix) :]}" for prefix, top in self._folders if image.startswith(prefix)]

    def path(self, image: str) -> Path | None:
        """The picture's file; None if it is missing or embedded."""
        return next(map(Path, filter(os.path.isfile, self.candidates(image))), None)

    def has(self, image: str) -> bool:
        return image in self._embedded.places or self.path(image) is not None

    def check(self, image: str) -> None:
        """Raise `PictureError` unless the picture is there and starts like one. Decodes nothing."""
        if path := self.path(image):
            try:
                Image.open(path).close()
            except _DECODING_ERRORS as error:
                raise _unreadable(str(path), error) from None
        elif image not in self._embedded.places:
            raise self._missing(image)

    def read(self, image: str) -> bytes:
        """The picture's file as it is stored."""
        if path := self.path(image):
            return path.read_bytes()
        if image in self._embedded.places:
            return self._embedded.read(image)
        raise self._missing(image)

    def load(self, image: str) -> Image.Image:
        """The picture in RGB, or `PictureError`."""
        path = self.path(image)
        return load_picture(path) if path else load_picture(io.BytesIO(self.read(image)), image)

    def _missing(self, image: str) -> PictureError:
        tried = " or ".join(self.candidates(image))
        problem = "no such picture" if tried else "no --images folder covers it"
        return PictureError(tried or image, "", problem, "Check --images")


def _as_list(images: ImageFolders) -> list[str]:
    if isinstance(images, Mapping):
        return [f"{prefix}={os.fspath(folder)}" for prefix, folder in images.items()]
    if isinstance(images, str | os.PathLike):
        return [os.fspath(images)]
    return [os.fspath(folder) for folder in images or ()]


def _parse_folder(option: str) -> tuple[str, str]:
    prefix, folder = option.split("=", 1) if "=" in option and not os.path.isdir(option) else ("", option)
    path = Path(folder).expanduser().absolute()  # a shell leaves the ~ in `vg=~/vg` alone
    if not folder or not path.is_dir():
        raise OptionError(f"--images {option}: {path} is not a folder. Give DIR or PREFIX=DIR.")
    return f"{prefix.strip('/')}/".lstrip("/"), str(path)
