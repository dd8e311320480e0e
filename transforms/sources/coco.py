"""COCO, LVIS and any dataset in their format: which files hold instances, and whose they are."""

import re
from codecs import BOM_UTF8
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from posixpath import basename, dirname
from typing import IO, Any

import msgspec

from ...schemas.manifest import Terms
from .archives import read_members, unpacked_name
from .coco_instances import read_instances, sections
from .coco_pictures import COCO_URL, survey
from .listing import MOST_DOCUMENTS, SourceFolder
from .source import Found, InputFile, Pictures, Published, Reader, Source

COCO = Terms(
    "COCO",
    "Lin et al., 2014",
    "CC BY 4.0 for the annotations; each photo keeps its own Flickr licence",
    "https://cocodataset.org",
)
LVIS = Terms(
    "LVIS",
    "Gupta et al., 2019",
    "CC BY 4.0 for the annotations; the photos are COCO's",
    "https://www.lvisdataset.org",
)
_HOME = "http://images.cocodataset.org"
_NAMED_AS_INSTANCES = re.compile(r"instances_.*|.*\.coco\.json|lvis_v.*")
_NOT_INSTANCES = re.compile(r"(captions|person_keypoints|stuff|panoptic|densepose)_.*|.*image_info.*")
_START = re.compile(rb'(?s){(\s*"(info|licenses|images)"\s*:|.*"(annotations|categories)"\s*:\s*\[)')
_ARCHIVE = re.compile(r"annotations_trainval\d+\.zip")


def _first_records(stream: IO[bytes], name: str) -> Iterator[dict[str, dict[str, Any]]]:
    """A file's first image and annotation, if it starts as COCO's do or is named as one."""
    first: dict[str, dict[str, Any]] = {}
    head = stream.read(1 << 16).removeprefix(BOM_UTF8).lstrip()
    named = _NAMED_AS_INSTANCES.fullmatch(unpacked_name(name).rpartition("/")[2])
    if _START.match(head) or (named and not head.startswith(b"[")):  # an array holds a detector's results
        stream.seek(0)
        for key, records in sections(stream, name, dict.fromkeys(("images", "annotations"), msgspec.Raw)):
            if key not in first and bytes(records.items[0]).startswith(b"{"):
                first[key] = msgspec.json.decode(records.items[0], type=dict[str, msgspec.Raw])
            if len(first) == 2:
                break
    yield first


def _first_image(folder: SourceFolder, file: InputFile) -> dict[str, Any] | None:
    """None if the file holds no instances."""
    with folder.data.open(file.name) as stream:
        first = next(read_members(stream, file.name, file.holds, _first_records))
    return first.get("images") if {"category_id", "bbox"} & first.get("annotations", {}).keys() else None


def _terms(images: Sequence[Mapping[str, Any]]) -> Terms | None:
    """Converters copy COCO's `info` into other data, so only a photo's address shows whose it is."""
    addresses = [bytes(image.get("coco_url", b"")).decode().replace("\\", "").strip('"') for image in images]
    cocos = [image for image, address in zip(images, addresses, strict=True) if COCO_URL.search(address)]
    is_lvis = {"neg_category_ids" in image for image in cocos}
    owners = [msgspec.structs.astuple(LVIS if lvis else COCO) for lvis in sorted(is_lvis)]
    return Terms(*map("; ".join, zip(*owners, strict=True))) if owners else None


def find(folder: SourceFolder) -> Found | None:
    files: dict[str, InputFile] = {}
    spare, images = [], []
    candidates = [p for p in folder.documents if unpacked_name(p).endswith(".json") or _ARCHIVE.search(p)]
    crowded = Counter(map(dirname, candidates))
    for path in sorted(candidates, key=lambda path: (unpacked_name(path) != path, path)):
        name, is_archive = basename(unpacked_name(path)), bool(_ARCHIVE.search(path))
        if crowded[dirname(path)] > MOST_DOCUMENTS and not _NAMED_AS_INSTANCES.fullmatch(name):
            continue
        holds = "instances_*.json" if is_archive else "*.json"
        file = InputFile(path, folder.sizes[path], folder.name, SOURCE.name, "instances", holds)
        if unpacked_name(path) in files or (is_archive and files) or _NOT_INSTANCES.fullmatch(name):
            spare.append(path)
        elif (image := _first_image(folder, file)) is not None:
            files[unpacked_name(path)] = file
            images.append(image)
    found = list(files.values())
    return Found(found, _terms(images), spare=spare, survey=partial(survey, folder, found)) if found else None


SOURCE = Source(
    name="coco",
    find=find,
    readers={"instances": Reader(read_instances, splits=False)},
    terms=COCO,
    downloads=(
        Published(
            "coco",
            "annotations_trainval2017.zip",
            f"{_HOME}/annotations",
            holds="instances_val2017.json",
            into="annotations/",
        ),
    ),
    pictures=(Pictures("coco", "val2017.zip", f"{_HOME}/zips", into="val2017/", rough_bytes=820 * 10**6),),
)
