"""What a Dataflow job needs beyond other runners' jobs."""

import re
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.metadata import version
from pathlib import Path

from apache_beam.options.pipeline_options import (
    GoogleCloudOptions,
    PipelineOptions,
    SetupOptions,
    WorkerOptions,
)

from ...schemas.errors import OptionError

# Pinned to the launcher's releases, as they decide the rows and read each other's batches.
_PINNED = (
    "sentence-transformers",
    "transformers",
    "tokenizers",
    "spacy-lookups-data",
    "pillow",
    "polars",
    "pyarrow",
    "numpy",
    "msgspec",
)
_CPU_WHEELS = "https://download.pytorch.org/whl/cpu"
# A dry run takes `--project=p` and `gs://b/t`, though real names are longer.
_STAND_IN = re.compile(r"^(gs://|)([a-z]{1,2})(?=/|$)")
_BUCKET_FOLDER = re.compile(r"gs://[a-z0-9][-_.a-z0-9]+[a-z0-9]/.+")
_GPU_DISK_GB = 60  # the default 25 is tight for an image with CUDA


def check_dataflow_options(options: PipelineOptions, gpu: str | None, remote: bool, dry_run: bool) -> None:
    """`remote` says whether the output and the scratch address are in a store."""
    _check_cloud_names(options, dry_run)
    setup, image = options.view_as(SetupOptions), options.view_as(WorkerOptions).sdk_container_image
    if not (image or setup.setup_file or setup.extra_packages or dry_run):
        raise OptionError(
            "Dataflow's workers need vlfoil. Give --setup_file ./setup.py in a checkout, "
            "--extra_package with its wheel, or --sdk_container_image."
        )
    if gpu and not image:
        raise OptionError("--gpu needs --sdk_container_image, built from the Dockerfile with EXTRA=gpu.")
    if not (remote or dry_run):
        raise OptionError("Dataflow's workers can't reach this disk. Give --out and --scratch in a bucket.")


def _check_cloud_names(options: PipelineOptions, dry_run: bool) -> None:
    """Without a valid bucket or region, Beam asks the cloud, even in a dry run, and may create a bucket."""
    cloud = options.view_as(GoogleCloudOptions)
    for name in ("project", "region", "temp_location"):
        if not getattr(cloud, name):
            raise OptionError(f"Dataflow needs --{name}.")
    cloud.staging_location = cloud.staging_location or cloud.temp_location
    if dry_run:
        for name in ("project", "temp_location", "staging_location"):
            setattr(cloud, name, _STAND_IN.sub(r"\1stand-in-\2", getattr(cloud, name)))
    for name in ("temp_location", "staging_location"):
        if not _BUCKET_FOLDER.fullmatch(getattr(cloud, name)):
            raise OptionError(f"--{name} takes gs://BUCKET/FOLDER, not {getattr(cloud, name)!r}.")


def accelerator_hint(gpu: str) -> str:
    """The default driver is too old for the CUDA that torch is built with."""
    return gpu if ":" in gpu else f"type:{gpu};count:1;install-nvidia-driver:latest"


@contextmanager
def dataflow_defaults(options: PipelineOptions, workers: int | None, gpu: str | None) -> Iterator[None]:
    """Fill in what the user left open. The block holds the job's submission."""
    machines, setup = options.view_as(WorkerOptions), options.view_as(SetupOptions)
    machines.max_num_workers = machines.max_num_workers or workers
    setup.save_main_session = False  # no task needs the caller's script
    if gpu:
        machines.disk_size_gb = machines.disk_size_gb or _GPU_DISK_GB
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
