"""A folder for the Hugging Face hub: the corpus itself, with its pictures as a second configuration."""

import json
from collections.abc import Callable, Iterator
from pathlib import Path, PurePosixPath, PureWindowsPath
from typing import Any

import msgspec
import pyarrow as pa
import pyarrow.compute as pc

from ...schemas.manifest import Manifest
from ...schemas.rows import FLIPPED
from ...storage.corpus import write_corpus
from ...storage.pictures import Pictures
from ...storage.threads import in_threads

FILE_BYTES = 128 << 20
_FEATURES = {"image": {"_type": "Value", "dtype": "string"}, "picture": {"_type": "Image"}}
_PICTURES = pa.schema(
    [("image", pa.string()), ("picture", pa.struct([("bytes", pa.binary()), ("path", pa.string())]))],
    metadata={
        "huggingface": json.dumps({"info": {"features": _FEATURES}})
    },  # so that `datasets` decodes them
)


def write(
    out: Path, rows: pa.Table, manifest: Manifest, pictures: Pictures, on_progress: Callable[[int, int], None]
) -> Manifest:
    images = sorted(pc.unique(rows["image"]).to_pylist()) if pictures else []
    public = msgspec.structs.replace(
        manifest, options=_without_paths(manifest.options), search=_without_paths(manifest.search)
    )
    return write_corpus(out, rows, public, images=_picture_files(images, pictures, on_progress))


def _picture_files(
    images: list[str], pictures: Pictures, on_progress: Callable[[int, int], None]
) -> Iterator[pa.Table]:
    """The pictures' own bytes (flipped ones as PNG), one file's worth in memory at a time."""
    held, size = [], 0
    for number, (image, data) in enumerate(zip(images, in_threads(pictures.read, images), strict=True), 1):
        name = PurePosixPath(image).name + (".png" if image.startswith(FLIPPED) else "")
        held.append({"image": image, "picture": {"bytes": data, "path": name}})
        size += len(data)
        on_progress(number, len(images))
        if size >= FILE_BYTES or number == len(images):
            yield pa.Table.from_pylist(held, _PICTURES)
            held, size = [], 0


def _without_paths(values: dict[str, Any]) -> dict[str, Any]:
    """Keep only the last part of a local path, such as the folder of a user's own embedder."""
    public = dict(values)
    for key, value in values.items():
        if isinstance(value, str):
            path = PureWindowsPath(value)  # it knows both separators
            if path.anchor or value.startswith((".", "~")) or len(path.parts) > 2:
                public[key] = path.name
    return public
