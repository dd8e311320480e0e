"""One build, in order: plan, lock, start the cores, run the job, commit."""

import dataclasses
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from functools import partial
from hashlib import sha256
from pathlib import Path
from typing import TYPE_CHECKING

from ..schemas.errors import OptionError
from ..schemas.images import ImageList, ImageMatch
from ..schemas.manifest import Manifest
from ..schemas.options import suggestion
from ..storage.commit import Draft, open_draft
from ..storage.folders import Folder
from ..transforms.batches import Exclusions, Job
from ..transforms.sources import Plan, load_context, plan_reading
from . import reading
from .addresses import folder_at, is_local, is_remote
from .encoders import LocalEncoders, public_name
from .exclusions import parse_exclusions
from .inputs import UserList, list_input, unpacked_size
from .inspection.files import PictureFiles
from .logs import quiet_beam
from .outcome import completed, versions
from .request import Request
from .runtime.cores import Cores
from .runtime.pool import usable_cores
from .site import Scratch, Site
from .tasks import JOB, REPORTS

if TYPE_CHECKING:
    from .runners import Runner

_BYTES_WORTH_A_WORKER = 4_000_000
_BYTES_A_PARTITION = 50_000_000
_BYTES_A_SHARD = 100_000_000


@quiet_beam()
def launch(request: Request) -> Manifest:
    addresses = (request.data, request.out, request.scratch, request.exclude, request.exclude_images)
    pictures = PictureFiles.parse(request.images)
    uses_stores = any(is_remote(address) for address in addresses) or bool(pictures.remote)
    runner = _choose_runner(request) if request.beam_flags or request.gpu or uses_stores else None
    data, out = folder_at(request.data), folder_at(request.out)
    plan = plan_reading(list_input(data, out), request.sources, data.address())
    _check_incomplete(request.recipe.incomplete, plan)
    words, images = (
        UserList.read(path) if path else None for path in (request.exclude, request.exclude_images)
    )
    exclusions = parse_exclusions(words.text, words.path) if words else Exclusions()
    unwanted = ImageList.parse(images.text, images.path) if images else None
    planned = _planned_manifest(request, plan, words, images)
    size = sum(unpacked_size(file.name, file.size) for file in plan.files)
    workers = request.workers or min(usable_cores(), 2 + size // _BYTES_WORTH_A_WORKER)
    in_process = runner is None or runner.in_process
    dry_run = request.dry_run or bool(runner and runner.dry_run)

    if not in_process and pictures.local and is_remote(request.scratch or request.out):
        raise OptionError("A cluster's workers can't reach this disk. Give --images in a bucket.")

    with ExitStack() as stack:
        draft = Draft(out, "dry-run") if dry_run else stack.enter_context(open_draft(out))
        scratch = Scratch(out, f"{draft.home}/scratch")
        if request.scratch and not dry_run:
            scratch = stack.enter_context(_scratch_elsewhere(folder_at(request.scratch), draft))
        encoders = LocalEncoders(request.recipe, pictures, request.device, draft.home)
        cores = None
        if in_process and not dry_run:
            setup = [partial(_use_storage_options, request.beam_flags)] if uses_stores else []
            cores = stack.enter_context(closing(Cores(workers, len(plan.ranges), encoders.warm_up, setup)))
            stack.enter_context(cores.serving(scratch.home))
        request.progress(0, None, "start")
        context, side_tallies = load_context(plan, data.open)
        job = Job(request.recipe, max(workers, size // _BYTES_A_PARTITION), context.words, exclusions)
        if not dry_run:
            scratch.save(JOB, job)
            scratch.save(reading.READING, reading.Reading(context, side_tallies, unwanted))
            if not in_process and is_local(data) and not is_local(scratch.folder):
                data = _upload(data, plan, scratch)
        del context
        shards = 1 + size * request.recipe.negatives // _BYTES_A_SHARD
        site = Site(
            data,
            scratch,
            draft,
            encoders,
            shards,
            bool(images),
            spills=in_process and is_local(scratch.folder),
        )

        from .job import run_job

        run_job(request, runner or _choose_runner(request), site, job, [*plan.ranges, *plan.files], cores)
        if dry_run:
            return planned
        if cores:
            cores.close()
        reports = scratch.load(REPORTS)
        manifest = completed(planned, reports, draft)
        draft.commit(manifest)
    for report in reports:
        if isinstance(report, ImageMatch):
            request.notify(report.message)
    return manifest


def _choose_runner(request: Request) -> "Runner":
    """Imports Beam, so a plain local build puts this off until its workers are starting."""
    from .runners import choose_runner

    return choose_runner(request)


def _use_storage_options(flags: tuple[str, ...]) -> None:
    from .runners import use_storage_options

    use_storage_options(flags)


def _check_incomplete(names: tuple[str, ...], plan: Plan) -> None:
    for name in names:
        if name not in plan.sources:
            raise OptionError(
                f"--incomplete {name} is not among this build's sources: {', '.join(plan.sources)}."
                + suggestion(name, plan.sources)
            )


def _planned_manifest(
    request: Request, plan: Plan, words: UserList | None, images: UserList | None
) -> Manifest:
    recipe = request.recipe
    options = {
        "sources": list(plan.sources),
        **dataclasses.asdict(recipe),
        "edits": list(recipe.edits),
        "incomplete": list(recipe.incomplete),
        "embedder": public_name(recipe.embedder),
        "picture_encoder": public_name(recipe.picture_encoder),
        "check_labels": recipe.check_labels and public_name(recipe.check_labels),
        "exclude": words and words.sha256,
        "exclude_images": images and images.sha256,
    }
    return Manifest(
        sources=list(plan.sources),
        options=options,
        inputs={file.name: {"bytes": file.size} for file in sorted(plan.files, key=lambda file: file.name)},
        ignored=sorted(plan.ignored),
        versions=versions(),
    )


@contextmanager
def _scratch_elsewhere(folder: Folder, draft: Draft) -> Iterator[Scratch]:
    """A subfolder named after the output, whose lock therefore covers it: the next build clears it."""
    own = f"vlfoil-scratch-{sha256(draft.folder.address().encode()).hexdigest()[:16]}"
    folder.remove(own)
    try:
        yield Scratch(folder, f"{own}/{Path(draft.home).name}")
    finally:
        with suppress(OSError):
            folder.remove(own)


def _upload(data: Folder, plan: Plan, scratch: Scratch) -> Folder:
    """Copy a local input to where a cluster's workers can read it."""
    from .cloud.remote import RemoteFolder

    copy = RemoteFolder(scratch.folder.address(f"{scratch.home}/input"))
    for file in plan.files:
        with data.open(file.name) as stream:
            copy.upload(file.name, stream)
    return copy
