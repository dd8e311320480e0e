"""What a Dataflow job needs beyond other runners' jobs."""

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.metadata import version
from pathlib import Path

from apache_beam.options.pipeline_options import (
    DebugOptions,
    GoogleCloudOptions,
    PipelineOptions,
    SetupOptions,
    WorkerOptions,
)

from ..schemas.errors import OptionError

# Pinned to the launcher's releases, as they decide the rows and read each other's parcels.
_PINNED = ("sentence-transformers", "transformers", "spacy", "polars", "pyarrow", "numpy", "msgspec")
_CPU_WHEELS = "https://download.pytorch.org/whl/cpu"
_TASKS_AT_ONCE = 1  # in each of a machine's processes, of which there is one for each core


def check_dataflow_options(options: PipelineOptions, gpu: str | None, dry_run: bool) -> None:
    """Beam would look for a missing project, region or bucket in the cloud, and might create the bucket."""
    cloud = options.view_as(GoogleCloudOptions)
    for flag, value in (("--project", cloud.project), ("--region", cloud.region)):
        if not value:
            raise OptionError(f"Dataflow needs {flag}.")
    if not (cloud.temp_location or "").startswith("gs://"):
        raise OptionError("Dataflow needs --temp_location gs://BUCKET/FOLDER.")
    setup, image = options.view_as(SetupOptions), options.view_as(WorkerOptions).sdk_container_image
    if not (image or setup.setup_file or setup.extra_packages or dry_run):
        raise OptionError(
            "Dataflow's workers need vlfoil. Give --setup_file ./setup.py in a checkout, "
            "--extra_package with its wheel, or --sdk_container_image."
        )
    if gpu and not image:
        raise OptionError("--gpu needs --sdk_container_image, built from the Dockerfile with EXTRA=gpu.")


def accelerator_hint(gpu: str) -> str:
    return gpu if ":" in gpu else f"type:{gpu};count:1;install-nvidia-driver"


@contextmanager
def dataflow_defaults(options: PipelineOptions, workers: int | None) -> Iterator[None]:
    """Fill in what the user left open. The block holds the job's submission."""
    machines, debug, setup = (options.view_as(group) for group in (WorkerOptions, DebugOptions, SetupOptions))
    machines.max_num_workers = machines.max_num_workers or workers
    debug.number_of_worker_harness_threads = debug.number_of_worker_harness_threads or _TASKS_AT_ONCE
    with tempfile.TemporaryDirectory() as folder:
        if not machines.sdk_container_image and not setup.requirements_file:
            # Each machine installs these once, as it starts. FAISS is an extra, which `setup.py` leaves out.
            requirements = Path(folder, "requirements.txt")
            requirements.write_text(worker_requirements())
            setup.requirements_file, setup.requirements_cache = str(requirements), "skip"
        yield


def worker_requirements() -> str:
    torch = f"torch=={version('torch').partition('+')[0]}+cpu"
    pinned = [f"{name}=={version(name)}" for name in _PINNED]
    return "\n".join([f"--extra-index-url {_CPU_WHEELS}", torch, "faiss-cpu", *pinned, ""])
