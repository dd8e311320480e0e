"""Beam's options, checked and completed for the chosen runner; and a job's run from start to end."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import apache_beam as beam
import grpc
from apache_beam.io.filesystems import FileSystems
from apache_beam.options import pipeline_options as beam_options
from apache_beam.options.pipeline_options import PipelineOptions, StandardOptions
from apache_beam.runners.runner import PipelineState, create_runner

from ..schemas.errors import OptionError, SetupError, VlfoilError
from ..schemas.options import suggestion
from .addresses import is_remote
from .cloud.dataflow import check_dataflow_options
from .failures import unseal
from .flags import parse_flags
from .request import Request

IN_PROCESS = "apache_beam.runners.portability.fn_api_runner.FnApiRunner"
# Beam's own DirectRunner would download Prism and open ports.
_IN_PROCESS_NAMES = {"", "direct", "directrunner", "switchingdirectrunner", "fnapi", "fnapirunner"}
_NEED_THE_LAUNCHER = ("no_wait_until_finish", "template_location", "streaming", "update")
_CLUSTER_OPTIONS = (
    beam_options.WorkerOptions,
    beam_options.PortableOptions,
    beam_options.FlinkRunnerOptions,
    beam_options.SparkRunnerOptions,
)


@dataclass(frozen=True)
class Runner:
    options: PipelineOptions
    in_process: bool
    is_dataflow: bool
    dry_run: bool


def choose_runner(request: Request) -> Runner:
    """Refuse any option that the runner would ignore, or that would leave the corpus uncommitted."""
    given = parse_flags(request.beam_flags)
    name = str(given.get("runner", ""))
    in_process = name.lower() in _IN_PROCESS_NAMES or name == IN_PROCESS
    for option in _NEED_THE_LAUNCHER:
        if option in given:
            raise OptionError(
                f"--{option} can't be used: vlfoil runs a batch job, waits for it and commits its output."
            )
    if in_process:
        for option in sorted(given.keys() & {name for group in _CLUSTER_OPTIONS for name in dir(group([]))}):
            hint = "Did you mean --workers?" if "workers" in option else "Choose a --runner that takes it."
            raise OptionError(f"--{option} has no effect on the default runner. {hint}")
        for option in sorted(given.keys() & {"direct_num_workers", "direct_running_mode"}):
            raise OptionError(f"--{option} would open ports that anyone can use. Did you mean --workers?")
        name = IN_PROCESS
    options = PipelineOptions(list(request.beam_flags), runner=name)
    dry_run = request.dry_run or str(given.get("dry_run", "")).lower() not in ("", "false", "0")
    options.view_as(beam_options.TestOptions).dry_run = dry_run
    is_dataflow = not in_process and "dataflow" in _runner_class(name).lower()
    if is_dataflow:
        remote = is_remote(request.out) and is_remote(request.scratch or request.out)
        check_dataflow_options(options, request.gpu, remote, dry_run)
    elif request.gpu:
        raise OptionError("--gpu asks Dataflow for one. Other runners use the GPU that their machine has.")
    FileSystems.set_options(options)
    return Runner(options, in_process, is_dataflow, dry_run)


def use_storage_options(flags: Sequence[str]) -> None:
    """Give a pool worker the endpoints and credentials of remote addresses."""
    FileSystems.set_options(PipelineOptions(list(flags)))


def _runner_class(name: str) -> str:
    try:
        return type(create_runner(name)).__name__
    except (ValueError, AttributeError):
        raise OptionError(
            f"unknown runner {name}.{suggestion(name, StandardOptions.KNOWN_RUNNER_NAMES)}"
        ) from None
    except ImportError as error:
        raise SetupError(f"the runner {name} is not installed: {error}.") from None


def run_to_end(pipeline: beam.Pipeline, runner: Runner, notify: Callable[[str], None]) -> None:
    """Run a job, and raise its worker's error as itself. A job that is given up is cancelled."""
    result: Any = None
    try:
        result = pipeline.run()
        if runner.is_dataflow and not runner.dry_run:
            notify(
                f"Submitted Dataflow job {result.job_id()}. Keep this command running: it commits the corpus."
            )
        result.wait_until_finish()
        if result.state != PipelineState.DONE:
            raise RuntimeError(f"it ended in state {result.state}")
    except BaseException as failure:
        if result and not PipelineState.is_terminal(result.state):
            with suppress(Exception):
                result.cancel()
        if _was_interrupted(failure):
            raise KeyboardInterrupt from None
        if error := unseal(failure):
            raise error from None
        if runner.in_process or not isinstance(failure, Exception):
            raise
        if isinstance(failure, grpc.FutureTimeoutError):
            raise VlfoilError(
                "the job service did not answer. Start it, or correct --job_endpoint."
            ) from None
        raise VlfoilError(f"the job failed: {str(failure).strip() or repr(failure)}") from failure


def _was_interrupted(failure: BaseException | None) -> bool:
    """Beam wraps a Ctrl-C that lands inside a step."""
    while failure and not isinstance(failure, KeyboardInterrupt):
        failure = failure.__context__
    return failure is not None
