"""Dataflow's options, and its offline dry run. No job is submitted, and no bucket is opened."""

import json
import subprocess
import sys

import pytest
from apache_beam.options.pipeline_options import PipelineOptions

from vlfoil.pipeline.cloud.dataflow import check_dataflow_options
from vlfoil.schemas.errors import OptionError

from .build_helpers import HERE, apples, without_network

OFFLINE = [
    *("--runner=DataflowRunner", "--dry_run=True", "--no_auth", "--project=p", "--region=r"),
    *("--temp_location=gs://b/t", "--sdk_location=container"),
    "--experiments=disable_logging_submission_environment",
]
DESCRIBE_JOBS = """
import json, sys
from apache_beam.runners.dataflow import DataflowRunner
from vlfoil.cli.main import main

jobs, run = [], DataflowRunner.run_pipeline

def run_and_describe(runner, pipeline, options):
    result = run(runner, pipeline, options)
    parts = result.job.proto_pipeline.components
    given = options.get_all_options()
    hints = {name: found.resource_hints for name, found in parts.environments.items()}
    jobs.append({
        "options": {name: given[name] for name in ("max_num_workers", "disk_size_gb", "save_main_session")},
        "requirements": given["requirements_file"] and open(given["requirements_file"]).read(),
        "staged": str([found.dependencies for found in parts.environments.values()]),
        "gpu": {
            step.unique_name: hint.decode() for step in parts.transforms.values() if not step.subtransforms
            for hint in hints.get(step.environment_id, {}).values()
        },
        "bytes": result.job.proto_pipeline.ByteSize(),
    })
    return result

DataflowRunner.run_pipeline = run_and_describe
for arguments in json.loads(sys.argv[1]):
    assert main(arguments) == 0
print(json.dumps(jobs))
"""


def test_the_job_translates_with_its_package_faiss_and_gpu(tmp_path):
    build = ["build", str(apples(tmp_path / "data")), "--out", str(tmp_path / "out"), *OFFLINE]
    (tmp_path / "vlfoil-1-py3-none-any.whl").touch()
    plain = [*build, f"--extra_package={tmp_path}/vlfoil-1-py3-none-any.whl", "--workers=7"]
    with_gpu = [*build, "--sdk_container_image=image", "--gpu=nvidia-l4"]
    command = without_network(sys.executable, "-c", DESCRIBE_JOBS, json.dumps([plain, with_gpu]))
    ended = subprocess.run(command, capture_output=True, text=True, timeout=100, cwd=HERE)
    assert (ended.returncode, ended.stderr) == (0, "")
    plain, with_gpu = json.loads(ended.stdout.splitlines()[-1])
    assert plain["options"] == {"max_num_workers": 7, "disk_size_gb": None, "save_main_session": False}
    assert "faiss-cpu" in plain["requirements"]
    assert "vlfoil-1-py3" in plain["staged"] and "requirements.txt" in plain["staged"]
    assert plain["bytes"] < 1_000_000
    assert (plain["gpu"], with_gpu["requirements"]) == ({}, None)
    assert set(with_gpu["gpu"].values()) == {"type:nvidia-l4;count:1;install-nvidia-driver:latest"}
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize(
    ("flag", "gpu", "message"),
    [
        ("--region=", None, "needs --region"),
        ("--temp_location=/tmp", None, "gs://BUCKET/FOLDER"),
        ("--temp_location=gs://bucket", None, "gs://BUCKET/FOLDER"),
        ("--temp_location=gs://b/t", None, "gs://BUCKET/FOLDER"),
        ("--staging_location=gs://Bucket/s", None, "--staging_location"),
        ("--setup_file=", None, "need vlfoil"),
        ("--setup_file=./setup.py", "nvidia-l4", "--sdk_container_image"),
        ("--setup_file=./setup.py", None, "can't reach this disk"),
    ],
)
def test_options_that_would_fail_in_the_cloud_are_refused_first(flag, gpu, message):
    options = PipelineOptions([*OFFLINE, "--temp_location=gs://bucket/t", flag])
    with pytest.raises(OptionError, match=message):
        check_dataflow_options(options, gpu, remote=False, dry_run=False)
