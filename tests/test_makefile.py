"""What `make` would run, in a copy of its files that has no environment yet."""

import os
import shlex
import shutil
import subprocess
from pathlib import Path

import pytest

CHECKOUT = Path(__file__).resolve().parents[1]


@pytest.fixture
def plan(tmp_path):
    for name in ("Makefile", "setup.py", "constraints.txt"):
        shutil.copy(CHECKOUT / name, tmp_path)
    # Clusters often set $DATA. The variables of a `make test` around this test must not reach it either.
    environment = {"PATH": os.environ["PATH"], "DATA": "/elsewhere"}

    def run(*arguments):
        command = ["make", "--dry-run", "DEVICE=cpu", *arguments]
        return subprocess.check_output(command, cwd=tmp_path, env=environment, text=True).replace("\\\n", "")

    return run


def last_command(planned):
    return shlex.split(planned.splitlines()[-1])[1:]


def test_the_default_is_the_sample_without_test_packages(plan):
    assert last_command(plan("corpus")) == ["build", "sample/annotations", "--out", "corpus"]
    assert "'.[cpu]'" in plan("corpus")
    assert "test" not in plan("corpus")
    assert "'.[cpu,test]'" in plan("test")


def test_paths_keep_their_spaces_and_quotes(plan):
    planned = plan("corpus", "DATA=Ann's data [1]", "OUT=my corpus")
    assert last_command(planned) == ["build", "Ann's data [1]", "--out", "my corpus"]


@pytest.mark.parametrize("bucket", ["b", "gs://b/"])
def test_dataflow_gets_its_bucket_and_the_package(plan, bucket):
    planned = plan("corpus", "RUNNER=DataflowRunner", "PROJECT=p", "REGION=r", f"BUCKET={bucket}")
    assert "'.[cpu,gcp]'" in planned
    assert last_command(planned)[3:] == [
        "gs://b/vlfoil/corpus",
        "--runner=DataflowRunner",
        "--project=p",
        "--region=r",
        "--temp_location=gs://b/temp",
        "--staging_location=gs://b/staging",
        "--setup_file=./setup.py",
    ]


def test_the_standard_recipe_downloads_only_without_data(plan):
    assert "vlfoil download" in plan("benchmark")
    assert "vlfoil download" not in plan("benchmark", "DATA=mine")
    assert last_command(plan("benchmark"))[-2:] == ["--max-per-cell", "2000"]


@pytest.mark.skipif(os.uname().sysname != "Linux", reason="only on Linux is PyPI's torch a CUDA build")
def test_without_a_gpu_the_cpu_build_of_torch_goes_in_first(plan):
    assert plan("corpus").index("+cpu") < plan("corpus").index("--editable")
    assert "+cpu" not in plan("corpus", "DEVICE=gpu")
