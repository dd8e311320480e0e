"""Where the pictures of a dataset in COCO's format lie, and which of them are COCO's own."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from posixpath import commonpath, dirname
from typing import IO

import msgspec

from .archives import read_members
from .coco_instances import Image
from .context import Context
from .listing import SourceFolder, as_path
from .picture_finder import PictureFinder, without_other_splits
from .records import decode_records
from .sections import read_sections
from .source import InputFile, Photo
from .splitter import ARRAY, Chunk
from .table import stays_inside

COCO_URL = re.compile(r"(?:cocodataset|mscoco)\.org/(\w+/(?:COCO_\w+_)?(\d+)(\.jpg)?)$")
_LAYOUT = re.compile(r"(?i)(.*?/)??((?:annotations[^/]*/)*)(?:instances_(\w+)\.json[^/]*|[^/]*)")


def survey(folder: SourceFolder, files: Sequence[InputFile], context: Context) -> Iterator[Photo]:
    """Keep each file's list of paths in the context; "" stands for an image that names no picture."""
    context.named_by_stem.add(folder.name)
    listed: dict[str, list[Image]] = {}
    for file in files:
        with folder.data.open(file.name) as stream:
            listed.update(read_members(stream, file.name, file.holds, _images))
    finder = PictureFinder(folder)
    stated = {name: _stated_paths(images) for name, images in listed.items()}
    found = without_other_splits({name: _find(paths, name, finder) for name, paths in stated.items()})
    for name, images in listed.items():
        photos = list(_photos(images, stated[name], found[name], name, folder, finder))
        context.kept[name] = [photo.path for photo in photos]
        yield from (photo for photo in photos if photo.path)


def _images(stream: IO[bytes], name: str) -> Iterator[tuple[str, list[Image]]]:
    def decode(key: str, chunk: Chunk) -> list[Image]:
        return decode_records(name, Image if key == "images" else msgspec.Raw, ARRAY, chunk).items

    images: list[Image] = []
    for key, items in read_sections(stream, name, decode):
        if key == "images":
            images += items
        elif images:
            break
    yield name, images


def _stated_paths(images: Sequence[Image]) -> list[str]:
    """Paths from another machine, or addresses, lose the folders that they all share."""
    paths = [as_path(image.file_name or image.coco_url or "") for image in images]
    foreign = {
        path: re.sub(r"^(\w+:)?/+|\.\./", "", path)
        for path in paths
        if ":/" in path or not stays_inside(path)
    }
    shared = commonpath([dirname(path) for path in foreign.values() if path] or [""])
    return [foreign[path].removeprefix(shared).lstrip("/") if path in foreign else path for path in paths]


def _find(stated: Sequence[str], file: str, finder: PictureFinder) -> list[str | None]:
    found = [finder.nearest(name, file) for name in stated]
    # Where cam1/1.jpg is missing, cam2/1.jpg must not stand in for it.
    owners = {
        path: name
        for path, name in zip(found, stated, strict=True)
        if path and f"/{path}".endswith(f"/{name}")
    }
    return [
        path if path and owners.get(path, name) == name else None
        for path, name in zip(found, stated, strict=True)
    ]


def _photos(
    images: Sequence[Image],
    stated: Sequence[str],
    found: Sequence[str | None],
    file: str,
    folder: SourceFolder,
    finder: PictureFinder,
) -> Iterator[Photo]:
    """A picture that is not there gets the path of its neighbours, or else the layout's usual one."""
    layout = _LAYOUT.fullmatch(file)
    assert layout
    root, inner, split = layout.groups("")
    below = f"{split}/" if split not in ("", "default") else "images/" if inner or split else ""
    homes = Counter(path.removesuffix(name) for path, name in zip(found, stated, strict=True) if path)
    usual = next((home for home, _ in homes.most_common(1) if home.endswith("/") or not home), None)
    for image, name, path in zip(images, stated, found, strict=True):
        url = COCO_URL.search(image.coco_url or "")
        if not path and url and url[3]:  # LVIS's photos may have other names now, or lie in COCO's folder
            beside = f"coco/{url[1]}"
            path = finder.nearest(url[1], file) or (beside if beside in folder.data.sizes else root + url[1])
        if not path:
            path = name and (usual if usual is not None else root if "/" in name else root + below) + name
        yield Photo(path, int(url[2]) if url else None)
