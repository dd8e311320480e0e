"""`vlfoil build` as a function. It checks its options before it imports anything heavy."""

import inspect
import logging
import os
from collections.abc import Callable, Sequence
from importlib.util import find_spec

from ..schemas.errors import OptionError, SetupError
from ..schemas.manifest import Manifest
from ..schemas.options import EMBEDDER, Recipe, check_whole_number
from .flags import check_flags, keywords_as_flags
from .request import Address, Request
from .runtime.cores import Progress

_LOG = logging.getLogger("vlfoil")


def build(
    data: Address,
    out: Address,
    *,
    sources: str | Sequence[str] | None = None,
    sampling: str = Recipe.sampling,
    edits: str | Sequence[str] = Recipe.edits,
    threshold: float = Recipe.threshold,
    seed: int = Recipe.seed,
    max_per_cell: int | None = None,
    train_share: float = Recipe.train_share,
    negatives: int = Recipe.negatives,
    exclude: Address | None = None,
    exclude_images: Address | None = None,
    embedder: Address = EMBEDDER,
    workers: int | None = None,
    scratch: Address | None = None,
    gpu: str | None = None,
    dry_run: bool = False,
    beam_flags: Sequence[str] = (),
    progress: Progress = lambda done, total, step: None,
    notify: Callable[[str], None] = _LOG.info,
    **beam_options: object,
) -> Manifest:
    """Turn the annotations in `data` into a corpus in `out`, and return its manifest.

    The options are the command's flags. Beam's are keywords too (`runner="PortableRunner"`), or
    `beam_flags` as typed. `progress` and `notify` hear how far the build is, and its remarks.
    A dry run writes nothing, and its manifest has only the options and the inputs' sizes.
    """
    own_keywords = inspect.signature(build).parameters
    flags = (*beam_flags, *keywords_as_flags(beam_options, own_keywords))
    check_flags(flags, ())
    edits = tuple(sorted(_names(edits)))
    recipe = Recipe(
        sampling, edits, threshold, seed, max_per_cell, train_share, negatives, os.fspath(embedder)
    )
    if workers is not None:
        check_whole_number("--workers", workers, 1)
    selected = None if sources is None else _names(sources)
    for flag, value in (("DATA", data), ("--out", out), ("--sources", selected)):
        if value in ("", ()):
            raise OptionError(f"{flag} is empty.")
    if not find_spec("faiss"):
        raise SetupError(
            "FAISS is not installed. Run `pip install 'vlfoil[cpu]'`, or on a machine with an NVIDIA GPU "
            "`pip install 'vlfoil[gpu]'`; never both."
        )
    from .launch import launch

    return launch(
        Request(
            data,
            out,
            recipe,
            selected,
            exclude,
            exclude_images,
            workers,
            scratch,
            gpu,
            dry_run,
            flags,
            progress,
            notify,
        )
    )


def _names(given: str | Sequence[str]) -> tuple[str, ...]:
    names = (name.strip() for name in (given.split(",") if isinstance(given, str) else given))
    return tuple(dict.fromkeys(name for name in names if name))
