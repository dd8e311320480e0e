"""`manifest.json`: what a corpus holds and how it was made."""

from typing import Any

import msgspec

from .errors import InputError

FORMAT_VERSION = 1
FLIPPED_FORMAT = 2  # of a corpus with flipped pictures, which a reader of format 1 could not find
MANIFEST = "manifest.json"
WRITER = "vlfoil"


class StoredFile(msgspec.Struct):
    path: str  # below the corpus folder
    rows: int
    bytes: int
    sha256: str


class Terms(msgspec.Struct):
    """A source's credit and licence, for the card."""

    title: str = ""
    credit: str = ""
    licence: str = ""
    address: str = ""


class RuleCount(msgspec.Struct):
    drop: str  # the key of `drops` that it adds to
    slots: int = 0  # that it barred
    pairs: int = 0  # of a slot and a proposed word, that it refused


class Manifest(msgspec.Struct, kw_only=True):
    written_by: str = WRITER
    format_version: int = FORMAT_VERSION
    origin: str = "build"  # or the format that it was imported from
    fingerprint: str = ""
    rows: int = 0
    sources: list[str] = []  # every source of which a file was read
    options: dict[str, Any] = {}
    inputs: dict[str, dict[str, Any]] = {}  # by path below DATA: its hash, and records read, used, rejected
    ignored: list[str] = []  # data files beside the inputs that no reader takes
    versions: dict[str, str] = {}
    search: dict[str, str | int] = {}
    shards: list[StoredFile] = []
    rejected: list[StoredFile] = []
    images: list[StoredFile] = []  # embedded pictures, in an export for the hub
    splits: dict[str, int] = {}
    cells: dict[str, dict[str, int]] = {}  # rows by cell, then source; without swaps
    swaps: dict[str, dict[str, int]] = {}  # swapped rows by cell, then source
    drops: dict[str, int] = {}
    rules: dict[str, RuleCount] = {}  # `drops`, by rule
    slots: dict[str, int] = {}
    excluded_images: dict[str, int] = {}  # the list's entries, and how many of them matched
    excluded: dict[str, int] = {}  # the same for `--exclude`
    terms: dict[str, Terms] = {}  # by source
    complete: dict[str, int] = {}  # by source: photos taken to list every instance of some class
    flipped: int = 0  # rows on flipped pictures
    below_scene_bound: dict[str, int] = {}  # by source: object rows kept below `min_scene_match`
    scenes_unknown: dict[str, int] = {}  # by source: object rows whose labels can't tell how alike scenes are
    pictures: dict[str, int] = {}  # with `--images`: photos by what was found
    why: list[StoredFile] = []  # what `vlfoil why` reads
    filtered: dict[str, Any] = {}  # by `vlfoil filter`: the parent, what left and why, and the review


class _Version(msgspec.Struct):
    format_version: int


def encode_manifest(manifest: Manifest) -> bytes:
    return msgspec.json.format(msgspec.json.encode(manifest)) + b"\n"


def decode_manifest(data: bytes, path: str) -> Manifest:
    """Parse a manifest. Its version is checked first, as another format may have other keys."""
    try:
        version = msgspec.json.decode(data, type=_Version).format_version
        if version not in (FORMAT_VERSION, FLIPPED_FORMAT):
            problem = f"the corpus has format version {version}, and this release reads 1 and 2"
            raise InputError(path, "", problem, "Upgrade vlfoil, or build the corpus again")
        return msgspec.json.decode(data, type=Manifest)
    except (msgspec.DecodeError, UnicodeDecodeError) as error:
        problem = f"this manifest is damaged, or not a vlfoil corpus's ({error})"
        raise InputError(path, "", problem, "Copy or build the corpus again") from None
