"""`vlfoil build` as a function. It checks its options before it imports anything heavy."""

import inspect
import logging
import os
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from importlib.util import find_spec

from ..schemas.errors import OptionError, SetupError
from ..schemas.manifest import Manifest
from ..schemas.options import EMBEDDER, PICTURE_ENCODER, Recipe, check_whole_number
from .flags import check_flags, keywords_as_flags
from .request import Address, BySource, ImageFolders, Request
from .runtime.cores import Progress

_LOG = logging.getLogger("vlfoil")
_DEVICE = re.compile(r"cpu|mps|cuda(:\d+)?")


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
    flip: bool = Recipe.flip,
    incomplete: str | Sequence[str] = (),
    min_scene_match: float = Recipe.min_scene_match,
    images: ImageFolders = None,
    check_labels: Address | None = None,
    embedder: Address = EMBEDDER,
    picture_encoder: Address = PICTURE_ENCODER,
    licence: BySource = None,
    credit: BySource = None,
    device: str | None = None,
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
    folders = _image_options(images)
    recipe = Recipe(
        sampling=sampling,
        edits=tuple(sorted(_names(edits))),
        threshold=threshold,
        seed=seed,
        max_per_cell=max_per_cell,
        train_share=train_share,
        negatives=negatives,
        embedder=_model("--embedder", embedder),
        flip=flip,
        incomplete=tuple(sorted(_names(incomplete))),
        min_scene_match=min_scene_match,
        pictures=bool(folders),
        picture_encoder=_model("--picture-encoder", picture_encoder),
        check_labels=None if check_labels is None else _model("--check-labels", check_labels),
    )
    if recipe.picture_encoder != PICTURE_ENCODER and not folders:
        raise OptionError("--picture-encoder looks at the pictures, so it needs --images.")
    if device is not None and not _DEVICE.fullmatch(str(device)):
        raise OptionError(f"--device is cpu, cuda, cuda:N or mps, not {device!r}.")
    if workers is not None:
        check_whole_number("--workers", workers, 1)
    selected = None if sources is None else _names(sources)
    for flag, value in (("DATA", data), ("--out", out), ("--sources", selected)):
        if value in ("", ()):
            raise OptionError(f"{flag} is empty.")
    if not find_spec("faiss"):
        raise SetupError(
            "FAISS is not installed. Install vlfoil[cpu], or on x86-64 with an NVIDIA GPU vlfoil[gpu]; never "
            "both. In a checkout, run `pip install '.[cpu]'`."
        )
    from .launch import launch

    return launch(
        Request(
            data=data,
            out=out,
            recipe=recipe,
            sources=selected,
            images=folders,
            exclude=exclude,
            exclude_images=exclude_images,
            licence=licence,
            credit=credit,
            device=None if device is None else str(device),
            workers=workers,
            scratch=scratch,
            gpu=gpu,
            dry_run=dry_run,
            beam_flags=flags,
            progress=progress,
            notify=notify,
        )
    )


def _names(given: str | Sequence[str]) -> tuple[str, ...]:
    names = (name.strip() for name in (given if isinstance(given, str) else ",".join(given)).split(","))
    return tuple(dict.fromkeys(name for name in names if name))


def _model(flag: str, given: Address) -> str:
    if not isinstance(given, str | os.PathLike) or not os.fspath(given):
        raise OptionError(f"{flag} takes a model's name or path, not {given!r}.")
    return os.path.expanduser(given)


def _image_options(images: ImageFolders) -> tuple[str, ...]:
    """A Python caller's folders as `--images` spells them."""
    if isinstance(images, Mapping):
        return tuple(f"{prefix}={os.fspath(folder)}" for prefix, folder in images.items())
    folders: Iterable[Address] = [images] if isinstance(images, str | os.PathLike) else images or ()
    return tuple(os.fspath(folder) for folder in folders)
