"""`vlfoil download`: the official annotation files and, on request, the pictures."""

import os
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from difflib import get_close_matches
from pathlib import Path
from typing import TypeVar
from urllib.parse import urlsplit

import requests

from ..schemas.errors import InputError, OptionError, VlfoilError
from ..storage.folders import holding
from ..transforms.sources.catalogue import SOURCES
from ..transforms.sources.source import Pictures, Published, Source
from .annotations import get_annotations
from .pictures import check_space, get_pictures, is_unpacked
from .transfer import Fetcher, FetchFailure, Progress

F = TypeVar("F", bound=Published)
STAGING = ".vlfoil-download"  # where files wait until they are whole
PUBLISHED = {name: source for name, source in SOURCES.items() if source.downloads}
_HAKE_LARGE = (
    "HAKE-Large's pictures come from seven places, and those from PIC can no longer be had. "
    "Score its rows with --skip-missing."
)


class DownloadError(VlfoilError):
    """Some files could not be fetched. Running again continues where this stopped."""


@dataclass
class Downloaded:
    """Files by source and official name, such as `vg/objects.json.zip`."""

    fetched: list[str] = field(default_factory=list)
    present: list[str] = field(default_factory=list)


def download(
    data: str | os.PathLike[str],
    *,
    sources: str | Sequence[str] | None = None,
    images: str | os.PathLike[str] | None = None,
    hake_large: bool = False,
    base_url: str | None = None,
    progress: Progress = lambda done, total, description: None,
    notify: Callable[[str], None] = print,
) -> Downloaded:
    """Fetch what `data` lacks of the sources' annotations, and with `images` what that folder lacks.

    `sources` is all by default. A mirror at `base_url` holds each file as `<source>/<official name>`.
    `notify` gets the sources' terms.
    """
    chosen = _checked_sources(sources, hake_large)
    _check_places(base_url, data, images)
    for source in chosen:
        if terms := source.terms:
            notify(f"{terms.title} ({terms.credit}). Terms: {terms.licence}. {terms.address}")
        if source.notice:
            notify(source.notice)
    if hake_large:
        notify(_HAKE_LARGE)

    files = [file for source in chosen for file in source.downloads if hake_large or not file.on_request]
    with requests.Session() as session:
        run = _Run(Fetcher(session, progress), base_url, notify)
        with holding(staging := Path(data, STAGING)):
            run.get_all(list(dict.fromkeys(files)), get_annotations, Path(data), staging)
        if images is not None:
            for source in chosen:
                if source.pictures_notice:
                    notify(source.pictures_notice.format(folder=Path(images, source.name)))
            if not run.failures:
                run.get_pictures(
                    list(dict.fromkeys(one for source in chosen for one in source.pictures)), Path(images)
                )
    if run.failures:
        advice = (
            "Run the command again to continue, name a mirror with --base-url, or place the files by hand."
        )
        raise DownloadError("\n".join(["Some files could not be fetched.", *run.failures, advice]))
    return run.result


@dataclass
class _Run:
    fetcher: Fetcher
    base_url: str | None
    notify: Callable[[str], None]
    result: Downloaded = field(default_factory=Downloaded)
    failures: list[str] = field(default_factory=list)

    def get_all(
        self,
        files: Sequence[F],
        get: Callable[[F, str, Path, Path, Fetcher], bool],
        folder: Path,
        staging: Path,
    ) -> None:
        """One file's failure does not keep the others from coming."""
        for file in files:
            address, name = file.address(self.base_url), f"{file.source}/{file.name}"
            try:
                fetched = get(file, address, folder, staging, self.fetcher)
            except FetchFailure as failure:
                message = f"{address}: {failure}. Save that file as {folder / name}."
                if file.optional:
                    self.notify(f"Left out, as a build can do without it: {message}")
                else:
                    self.failures.append(f"  {message}")
            except InputError as error:  # a file that was there already, and is not ours to replace
                self.failures.append(f"  {error}")
            else:
                (self.result.fetched if fetched else self.result.present).append(name)
                if fetched:
                    self.notify(f"Fetched {name}")

    def get_pictures(self, archives: Sequence[Pictures], images: Path) -> None:
        with holding(staging := images / STAGING):
            wanted = {one: one.address(self.base_url) for one in archives if not is_unpacked(one, images)}
            check_space(wanted, images, staging, self.fetcher)
            self.get_all(archives, get_pictures, images, staging)


def _checked_sources(sources: str | Sequence[str] | None, hake_large: bool) -> list[Source]:
    sources = list(PUBLISHED) if sources is None else sources
    names = [name.strip() for name in (sources.split(",") if isinstance(sources, str) else sources)]
    for name in list(filter(None, names)) or [""]:
        if name not in PUBLISHED:
            close = get_close_matches(name.lower(), PUBLISHED, n=1)
            hint = f"Did you mean {close[0]}?" if close else f"Choose among {', '.join(PUBLISHED)}."
            raise OptionError(f"--sources: there is no source named {name!r}. {hint}")
    if hake_large and "hake" not in names:
        raise OptionError("--hake-large needs hake among --sources.")
    return [source for name, source in PUBLISHED.items() if name in names]


def _check_places(base_url: str | None, *folders: str | os.PathLike[str] | None) -> None:
    for folder in folders:
        if "://" in str(folder):
            raise OptionError(f"{folder} is not on this machine. Download to a local folder, then copy it.")
    if base_url is None:
        return
    try:
        parts = urlsplit(base_url)
        usable = parts.scheme in ("http", "https") and parts.hostname
    except ValueError:
        usable = False
    if not usable:
        raise OptionError(f"--base-url must be an http:// or https:// address, not {base_url!r}.")
