"""`manifest.json`: what a corpus holds and how it was made."""

from typing import Any

import msgspec

FORMAT_VERSION = 1


class StoredFile(msgspec.Struct):
    path: str  # below the corpus folder
    rows: int
    bytes: int
    sha256: str


class Manifest(msgspec.Struct, kw_only=True):
    format_version: int = FORMAT_VERSION
    origin: str = "build"  # or the format that it was imported from
    fingerprint: str = ""
    rows: int = 0
    sources: list[str] = []  # every source of which a file was read
    options: dict[str, Any] = {}
    inputs: dict[str, dict[str, Any]] = {}  # by path below DATA: its hash, and records read, used, rejected
    versions: dict[str, str] = {}
    search: dict[str, str | int] = {}
    shards: list[StoredFile] = []
    cells: dict[str, dict[str, int]] = {}  # rows by cell, then source
    drops: dict[str, int] = {}
    slots: dict[str, int] = {}
