"""A build's checked options."""

import os
from collections.abc import Callable
from dataclasses import dataclass

from ..schemas.options import Recipe
from .runtime.cores import Progress

Address = str | os.PathLike[str]


@dataclass(frozen=True)
class Request:
    data: Address
    out: Address
    recipe: Recipe
    sources: tuple[str, ...] | None
    exclude: Address | None
    exclude_images: Address | None
    workers: int | None
    scratch: Address | None
    gpu: str | None
    dry_run: bool
    beam_flags: tuple[str, ...]
    progress: Progress
    notify: Callable[[str], None]
