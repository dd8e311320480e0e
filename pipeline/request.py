"""A build's checked options."""

import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass

from ..schemas.options import Recipe
from .runtime.cores import Progress

Address = str | os.PathLike[str]
ImageFolders = Address | Iterable[Address] | Mapping[str, Address] | None
BySource = str | Sequence[str] | Mapping[str, str] | None  # each text may start with `SOURCE=`


@dataclass(frozen=True)
class Request:
    data: Address
    out: Address
    recipe: Recipe
    sources: tuple[str, ...] | None
    images: tuple[str, ...]  # each is `[PREFIX=]DIR`
    exclude: Address | None
    exclude_images: Address | None
    licence: BySource
    credit: BySource
    device: str | None
    workers: int | None
    scratch: Address | None
    gpu: str | None
    dry_run: bool
    beam_flags: tuple[str, ...]
    progress: Progress
    notify: Callable[[str], None]
