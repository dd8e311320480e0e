"""Find a corpus's pictures, in folders or embedded in an export, and decode them to RGB."""

import io
import os
import struct
import warnings
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from hashlib import file_digest
from pathlib import Path
from typing import IO

import numpy as np
from PIL import ExifTags, Image, ImageOps, UnidentifiedImageError

from ..schemas.errors import InputError, OptionError
from ..schemas.rows import FLIPPED
from .embedded_pictures import EmbeddedPictures
from .picture_shapes import Shape

StrPath = str | os.PathLike[str]
# A folder, `PREFIX=DIR`, several of those, or a mapping from prefixes to folders.
ImageFolders = StrPath | Iterable[StrPath] | Mapping[str, StrPath] | None

GREY = (128, 128, 128)

_DECODING_ERRORS = (OSError, SyntaxError, ValueError, struct.error, Image.DecompressionBombError)
_TURNS = {
    2: Image.Transpose.FLIP_LEFT_RIGHT,
    3: Image.Transpose.ROTATE_180,
    4: Image.Transpose.FLIP_TOP_BOTTOM,
    5: Image.Transpose.TRANSPOSE,
    6: Image.Transpose.ROTATE_270,
    7: Image.Transpose.TRANSVERSE,
    8: Image.Transpose.ROTATE_90,
}

# Pillow warns of each faulty EXIF tag, though only the orientation is read.
warnings.filterwarnings("ignore", category=UserWarning, module=r"PIL\.TiffImagePlugin")


class PictureError(InputError):
    """A picture is missing or can't be decoded."""


def to_rgb(picture: Image.Image) -> Image.Image:
    """The picture as a viewer shows it: upright, with 8 bits a channel, on white where it is transparent."""
    orientation = exif_orientation(picture)
    picture.load()
    if orientation != 1 and picture.format != "TIFF":  # Pillow turns a TIFF itself
        picture = picture.transpose(_TURNS[orientation])
    if picture.mode.startswith("I") or picture.mode == "F":  # Pillow's own conversion clips these at 255
        levels = np.nan_to_num(np.asarray(picture, np.float32))
        scales = {"F": (1, 255, 65535), "I": (255, 65535)}.get(picture.mode, (65535,))
        white = next((scale for scale in scales if levels.max() <= scale), levels.max())
        picture = Image.fromarray(np.rint(levels.clip(0) * (255 / white)).astype(np.uint8))
    if picture.has_transparency_data:
        picture = Image.alpha_composite(Image.new("RGBA", picture.size, "white"), picture.convert("RGBA"))
    picture = picture.convert("RGB")
    picture.info = {"turned_by": orientation}  # and no EXIF, or a model's processor might turn it again
    return picture


def exif_orientation(picture: Image.Image) -> int:
    try:
        orientation = picture.getexif().get(ExifTags.Base.Orientation)
    except (*_DECODING_ERRORS, TypeError):
        return 1
    return int(orientation) if orientation in _TURNS else 1


def to_png(picture: Image.Image) -> bytes:
    stored = io.BytesIO()
    picture.save(stored, "PNG", compress_level=1)
    return stored.getvalue()


def fit(picture: Image.Image, resize: str, side: int | None = None) -> Image.Image:
    """Make the picture square for `--resize squash` or `pad`, so that a centre crop removes nothing."""
    square = (side or max(picture.size),) * 2
    if resize == "squash":
        return picture.resize(square, Image.Resampling.BICUBIC)
    if resize == "pad":
        return ImageOps.pad(picture, square, Image.Resampling.BICUBIC, color=GREY)
    return picture


def load_picture(file: StrPath | IO[bytes], name: str | None = None, least_side: int = 0) -> Image.Image:
    """With `least_side`, a large JPEG is decoded smaller. `info` then has its `whole_size`."""
    with _reading(name or str(file)), Image.open(file) as picture:
        whole = picture.size
        is_reduced = least_side and picture.draft("RGB", (least_side, least_side)) and picture.size != whole
        upright = to_rgb(picture)
    if is_reduced:
        upright.info["whole_size"] = whole[::-1] if upright.info["turned_by"] > 4 else whole
    return upright


@contextmanager
def _reading(name: str) -> Iterator[None]:
    try:
        yield
    except _DECODING_ERRORS as error:
        raise _unreadable(name, error) from None


def _unreadable(name: str, error: Exception) -> PictureError:
    if isinstance(error, FileNotFoundError):
        return PictureError(name, "", "no such picture", "Check the path")
    cause = "it is empty, or of no known format" if isinstance(error, UnidentifiedImageError) else error
    return PictureError(name, "", f"the picture is unreadable ({cause})", "Replace it with a whole copy")


class Pictures:
    """The pictures behind a corpus's `image` column. Threads may share it.

    `flipped/PATH` is the picture `PATH`, flipped left to right, unless an export has stored it by that name.
    """

    def __init__(self, images: ImageFolders = None, corpus: StrPath | None = None) -> None:
        self._folders = sorted(map(_parse_folder, as_folders(images)), key=lambda folder: -len(folder[0]))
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
        """The picture's file; None if it is missing, embedded or flipped as it loads."""
        return next(map(Path, filter(os.path.isfile, self.candidates(image))), None)

    def has(self, image: str) -> bool:
        return self._is_stored(image) or self._is_stored(image.removeprefix(FLIPPED))

    def shape(self, image: str) -> Shape:
        """From the file's header, or `PictureError` unless the picture is there and starts like one."""
        with self._open(image) as (stream, flips), Image.open(stream) as picture:
            orientation, (width, height) = exif_orientation(picture), picture.size
            if orientation > 4 and picture.format != "TIFF":
                width, height = height, width
            return Shape(width, height, orientation, flips)

    def check(self, image: str) -> None:
        """`PictureError` unless the picture decodes to its end. A JPEG does so faster at a small size."""
        with self._open(image) as (stream, _), Image.open(stream) as picture:
            picture.draft("RGB", (1, 1))
            to_rgb(picture)

    def digest(self, image: str) -> str:
        """A hash of the file that the picture is loaded from."""
        with self._open(image) as (stream, _):
            return file_digest(stream, "sha256").hexdigest()[:32]

    def read(self, image: str) -> bytes:
        """The picture's file as it is stored. One that is flipped as it loads comes as a PNG."""
        with self._open(image) as (stream, flips):
            return to_png(self.load(image)) if flips else stream.read()

    def load(self, image: str) -> Image.Image:
        """The picture in RGB, or `PictureError`."""
        with self._open(image) as (stream, flips), Image.open(stream) as stored:
            picture = to_rgb(stored)
        if flips:
            picture = ImageOps.mirror(picture)
            picture.info["flipped"] = True
        return picture

    def _is_stored(self, image: str) -> bool:
        return image in self._embedded.places or any(map(os.path.isfile, self.candidates(image)))

    @contextmanager
    def _open(self, image: str) -> Iterator[tuple[io.BytesIO | io.BufferedReader, bool]]:
        """The stored file, and whether its picture is still to be flipped."""
        flips = image.startswith(FLIPPED) and not self._is_stored(image)
        stored = image.removeprefix(FLIPPED) if flips else image
        path = next(filter(os.path.isfile, self.candidates(stored)), None)
        if path is None and stored not in self._embedded.places:
            raise self._missing(stored)
        with (
            _reading(path or stored),
            open(path, "rb") if path else io.BytesIO(self._embedded.read(stored)) as stream,
        ):
            yield stream, flips

    def _missing(self, image: str) -> PictureError:
        tried = " or ".join(self.candidates(image))
        problem = "no such picture" if tried else "no --images folder covers it"
        return PictureError(tried or image, "", problem, "Check --images")


def as_folders(images: ImageFolders) -> list[str]:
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
