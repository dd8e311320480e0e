"""What the peers' layouts have in common: files of image paths and caption pairs."""

import json
import posixpath
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

import msgspec

from ...schemas.errors import InputError

Layout = TypeVar("Layout")


@dataclass(frozen=True)
class Sheet:
    """One file of another benchmark."""

    path: Path
    labels: dict[str, str]  # the columns that all of its rows share
    pairs: list[tuple[str, str, str]]  # image, positive, negative
    captionless: int = 0  # records that lack a true or a false caption


def read_text(path: Path) -> str:
    try:
        return path.read_text(encoding="utf-8-sig")
    except OSError as error:
        raise InputError(str(path), "", str(error.strerror), "Put the file there, readable") from error
    except UnicodeDecodeError as error:
        raise InputError(str(path), f"byte {error.start}", "it is not UTF-8", "Save it as UTF-8") from error


def read_json(path: Path, layout: type[Layout], example: str) -> Layout:
    try:
        return msgspec.json.decode(read_text(path), type=layout, strict=False)  # ids may be strings
    except (msgspec.DecodeError, RecursionError) as error:
        raise InputError(str(path), "", str(error), f"It must be whole JSON of the form {example}") from error


def ascii_json(value: object) -> bytes:
    """Evaluators open these files in the locale's encoding, so other scripts are escaped."""
    data = msgspec.json.encode(value)
    return data if data.isascii() else json.dumps(msgspec.to_builtins(value)).encode()


def image_path(written: str, file: Path, record: object) -> str:
    """Tidy a record's path, which must stay below the images folder."""
    path = posixpath.normpath(written.replace("\\", "/"))
    if path.partition("/")[0] in ("", ".", "..") or path[1:3] == ":/":
        problem = f"the image path {written!r} is not below an images folder"
        raise InputError(str(file), f"record {record}", problem, "Make the path relative to that folder")
    return path
