"""One build, in order: plan, lock, start the cores, run the job, commit."""

from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from functools import partial
from hashlib import sha256
from pathlib import Path
from typing import TYPE_CHECKING

import pyarrow as pa

from ..schemas.errors import OptionError
from ..schemas.manifest import Manifest
from ..storage.commit import Draft, open_draft
from ..storage.folders import Folder
from ..transforms.batches import Job
from ..transforms.sources import Plan, load_context
from . import reading
from .addresses import folder_at, is_local, is_remote
from .apart import ChildEncoders, keeps_torch_apart
from .cache import key_of
from .encoders import LocalEncoders
from .inspection.files import PictureFiles
from .logs import quiet_beam
from .outcome import completed, remarks
from .planning import plan_build
from .request import Request
from .runtime.cores import Cores
from .runtime.pool import usable_cores
from .site import Scratch, Site
from .tasks import JOB, REPORTS

if TYPE_CHECKING:
    from .runners import Runner

_BYTES_WORTH_A_WORKER = 8_000_000
_BYTES_A_PARTITION = 50_000_000
_BYTES_A_PICTURE_TASK = 4_000_000  # on a cluster: about a thousand photos, or a minute of a core
_BYTES_A_SHARD = 100_000_000


@quiet_beam()
def launch(request: Request) -> Manifest:
    recipe, pictures = request.recipe, PictureFiles.parse(request.images)
    addresses = (request.data, request.out, request.scratch, request.exclude, request.exclude_images)
    uses_stores = any(is_remote(address) for address in addresses) or bool(pictures.remote)
    runner = _choose_runner(request) if request.beam_flags or request.gpu or uses_stores else None
    in_process = runner is None or runner.in_process
    dry_run = request.dry_run or bool(runner and runner.dry_run)
    if not in_process and pictures.local and is_remote(request.scratch or request.out):
        raise OptionError("A cluster's workers can't reach this disk. Give --images in a bucket.")
    data, out = folder_at(request.data), folder_at(request.out)
    planned = plan_build(request, data, out)
    plan, size = planned.reading, planned.input_bytes
    workers = request.workers or min(usable_cores(), 1 + size // _BYTES_WORTH_A_WORKER)
    setup = [partial(_use_storage_options, request.beam_flags)] if uses_stores else []

    with ExitStack() as stack:
        draft = Draft(out, "dry-run") if dry_run else stack.enter_context(open_draft(out))
        scratch = Scratch(out, f"{draft.home}/scratch")
        if request.scratch and not dry_run:
            scratch = stack.enter_context(_scratch_elsewhere(folder_at(request.scratch), draft))
        local = LocalEncoders(recipe, pictures, request.device, draft.home, key_of(planned.manifest.inputs))
        encoders = ChildEncoders(local, setup) if keeps_torch_apart() else local
        cores = None
        if in_process and not dry_run:
            cores = stack.enter_context(closing(Cores(workers, setup)))
            stack.enter_context(cores.serving(scratch.home))
            if request.workers != 1 or keeps_torch_apart():
                cores.start_networks(encoders.warm_up, request.workers or usable_cores())
            if workers > 1 or keeps_torch_apart():  # there FAISS must stay out of a caller that has torch
                cores.start_pool(len(plan.ranges))
        request.progress(0, None, "start")
        context, side_tallies = load_context(plan, data.open)
        spreads_pictures = recipe.pictures and not in_process
        partitions = max(workers, size // (_BYTES_A_PICTURE_TASK if spreads_pictures else _BYTES_A_PARTITION))
        job = Job(recipe, partitions, context.words, planned.exclusions, plan.traits, request.device)
        if not dry_run:
            scratch.save(JOB, job)
            scratch.save(reading.READING, reading.Reading(context, planned.images))
            scratch.save(reading.SIDE_TALLIES, side_tallies)
            if not in_process and is_local(data) and not is_local(scratch.folder):
                data = _upload(data, plan, scratch)
        del context
        pa.default_memory_pool().release_unused()
        shards = 1 + size * recipe.negatives // _BYTES_A_SHARD
        spills = in_process and is_local(scratch.folder)
        site = Site(data, scratch, draft, encoders, shards, bool(planned.images), spills)

        from .job import run_job

        run_job(request, runner or _choose_runner(request), site, job, [*plan.ranges, *plan.files], cores)
        if dry_run:
            return planned.manifest
        if cores:
            cores.close()
        reports = scratch.load(REPORTS)
        manifest = completed(planned.manifest, reports, draft, planned.words)
        draft.commit(manifest)
    for remark in remarks(manifest, reports, request, planned.words):
        request.notify(remark)
    return manifest


def _choose_runner(request: Request) -> "Runner":
    """Imports Beam, so a plain local build puts this off until its workers are starting."""
    from .runners import choose_runner

    return choose_runner(request)


def _use_storage_options(flags: tuple[str, ...]) -> None:
    from .runners import use_storage_options

    use_storage_options(flags)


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
    for path in plan.paths:
        with data.open(path) as stream:
            copy.upload(path, stream)
    return copy
