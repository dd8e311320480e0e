"""Put the Beam job together, and run it."""

from collections.abc import Sequence
from contextlib import nullcontext

from ..schemas.errors import OptionError
from ..transforms.batches import Job
from . import graph
from .cloud.dataflow import accelerator_hint, dataflow_defaults
from .ends import WriteCorpus
from .reading import Piece
from .request import Request
from .runners import Runner, run_to_end
from .runtime.cores import Cores
from .site import Site
from .steps import BuildPipeline
from .tracker import Tracker


def run_job(
    request: Request, runner: Runner, site: Site, job: Job, pieces: Sequence[Piece], cores: Cores | None
) -> None:
    defaults = dataflow_defaults(runner.options, request.workers, request.gpu)
    with defaults if runner.is_dataflow else nullcontext():
        try:
            pipeline = BuildPipeline(
                runner.options, site, pieces, request.gpu and accelerator_hint(request.gpu)
            )
        except ValueError as error:  # Beam's own checks of its options
            raise OptionError(" ".join(str(error).split())) from None
        graph.corpus_rows(pipeline, job) | WriteCorpus()
        if cores:
            cores.network_steps = pipeline.network_steps
            tracker = Tracker(request.progress, pipeline.steps, len(pieces), job)
            cores.on_progress, cores.on_picture = tracker.tasks_done, tracker.picture_done
        else:
            request.progress(0, None, "run the job")
        if runner.is_dataflow or not runner.dry_run:  # Dataflow's dry run translates the job and stops
            run_to_end(pipeline, runner, request.notify)
