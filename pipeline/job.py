"""Put the Beam job together, and run it."""

from collections import Counter
from collections.abc import Callable, Sequence
from contextlib import nullcontext

from ..schemas.errors import OptionError
from ..transforms.batches import Job
from . import graph
from .cloud.dataflow import accelerator_hint, dataflow_defaults
from .ends import READ_STEP, WriteCorpus
from .reading import Piece
from .request import Request
from .runners import Runner, run_to_end
from .runtime.cores import Cores, Progress
from .site import Site
from .steps import BuildPipeline

_READING_SHARE = 0.5  # of a large build's time, roughly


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
            cores.on_progress = _tracker(request.progress, pipeline.steps, len(pieces), job.partitions)
        else:
            request.progress(0, None, "run the job")
        if runner.is_dataflow or not runner.dry_run:  # Dataflow's dry run translates the job and stops
            run_to_end(pipeline, runner, request.notify)


def _tracker(
    progress: Progress, steps: Sequence[str], pieces: int, partitions: int
) -> Callable[[str, int], None]:
    """Turn finished tasks into a share of the build. Steps that follow reading count alike."""
    done: Counter[str] = Counter()
    later = [step for step in steps if step != READ_STEP]

    def advance(step: str, finished_tasks: int) -> None:
        done[step] += finished_tasks
        begun = [name for name in done if name != READ_STEP]
        finished = len(begun) - 1 + min(1, done[begun[-1]] / partitions) if begun else 0
        share = _READING_SHARE * done[READ_STEP] / pieces + (1 - _READING_SHARE) * finished / len(later)
        progress(1000 * share, 1000, step)

    return advance
