"""What `make` would run, in a copy of its files that has no environment yet."""

import os
import re
import shlex
import shutil
import subprocess
from pathlib import Path

import pytest
from packaging.requirements import Requirement

CHECKOUT = Path(__file__).resolve().parents[1]
FAKES = {
    "uname": "case $1 in -s) echo $SYSTEM_IS;; -m) echo $MACHINE_IS;; -r) echo $RELEASE_IS;; esac",
    "getconf": "echo glibc $GLIBC_IS",
    "python3": "echo $PYTHON_IS",
    "nvidia-smi": """[ -n "$DRIVER_IS" ] || exit 9
        case $1 in -L) echo GPU 0;; *driver_version) echo $DRIVER_IS;; *) printf '%s\\n' $CARDS_IS;; esac""",
}
LINUX = {"system": "Linux", "machine": "x86_64", "release": "6.1.0", "glibc": "2.36", "python": "3.11"}
MAC = {"system": "Darwin", "machine": "arm64", "release": "23.6.0"}


@pytest.fixture
def plan(tmp_path):
    for name in ("Makefile", "setup.py", "constraints.txt"):
        shutil.copy(CHECKOUT / name, tmp_path)
    for name, script in FAKES.items():
        (tmp_path / name).write_text(f"#!/bin/sh\n{script}\n")
        (tmp_path / name).chmod(0o755)
    # Clusters often set $DATA. The variables of a `make test` around this test must not reach it either.
    environment = {"PATH": f"{tmp_path}:{os.environ['PATH']}", "DATA": "/elsewhere"}

    def run(*arguments, **machine):
        facts = {f"{name.upper()}_IS": value for name, value in (LINUX | machine).items()}
        command = ["make", "--dry-run", *arguments]
        ended = subprocess.run(command, cwd=tmp_path, env=environment | facts, capture_output=True, text=True)
        return (ended.stdout + ended.stderr).replace("\\\n", "")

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


def test_the_matched_recipe_builds_coco_with_its_pictures(plan):
    assert "download 'data' --sources coco --images='images'" in plan("benchmark-matched")
    assert last_command(plan("benchmark-matched"))[3:7] == ["matched", "--sources", "coco", "--images=images"]
    assert "--images=mine" in last_command(plan("benchmark-matched", "DATA=mine"))


@pytest.mark.parametrize(
    ("machine", "torch", "faiss"),
    [
        ({}, "cpu", "cpu"),
        ({"driver": "580.65.06", "cards": "9.0"}, None, "gpu"),
        ({"driver": "590.44", "cards": "12.0"}, None, "gpu"),
        ({"driver": "535.104.05", "cards": "8.0"}, "cu126", "gpu"),
        ({"driver": "580.65.06", "cards": "12.0 7.0"}, "cu126", "gpu"),
        ({"driver": "580.65.06", "cards": "6.1"}, "cu126", "cpu"),
        ({"driver": "570.86", "cards": "12.0"}, "cpu", "cpu"),
        ({"driver": "470.82.01", "cards": "unknown"}, "cpu", "cpu"),
        ({"driver": "580.65.06", "cards": "9.0", "machine": "aarch64"}, None, "cpu"),
        ({"driver": "550.54", "cards": "9.0", "machine": "aarch64"}, "cu126", "cpu"),
        ({"driver": "580.65.06", "cards": "7.5", "machine": "aarch64"}, "cpu", "cpu"),
        (MAC, None, "cpu"),
    ],
)
def test_torch_and_faiss_suit_the_machine(plan, machine, torch, faiss):
    """A torch of None is PyPI's own."""
    before, _, after = plan("corpus", **machine).partition("--editable")
    assert re.findall(r"\+(\w+) --index-url \S+/\1\n", before) == ([torch] if torch else [])
    assert after.startswith(f" '.[{faiss}]'")
    assert ("will use the CPU" in before) == (torch == "cpu" and "driver" in machine)


def test_the_device_can_be_chosen_by_hand(plan):
    assert "'.[gpu]'" in plan("corpus", "DEVICE=gpu")
    assert "+cpu" in plan("corpus", "DEVICE=cpu", driver="580.65.06", cards="9.0")


@pytest.mark.parametrize(
    ("machine", "need"),
    [
        ({"python": "3.10"}, "Python 3.11 to 3.14 and python3 is 3.10"),
        ({"python": "3.15"}, "Python 3.11 to 3.14"),
        (MAC | {"machine": "x86_64"}, "Apple silicon"),
        (MAC | {"release": "22.6.0"}, "macOS 14"),
        ({"machine": "ppc64le"}, "an x86-64 or ARM64"),
        ({"system": "MINGW64_NT-10.0"}, "Linux or macOS"),
        ({"glibc": "2.17"}, "a Linux with glibc 2.28"),
    ],
)
def test_an_unsupported_machine_gets_one_line_before_any_download(plan, machine, need):
    (line,) = plan("corpus", **machine).splitlines()
    assert f"vlfoil needs {need}" in line


@pytest.mark.parametrize(("platform", "release"), [("darwin", "1.15.1"), ("linux", "1.16.1")])
def test_faiss_is_pinned_to_a_release_with_wheels_for_macos_14(platform, release):
    lines = (CHECKOUT / "constraints.txt").read_text().splitlines()
    pins = [Requirement(line.partition("#")[0]) for line in lines if line.startswith("faiss-cpu")]
    (pin,) = (pin for pin in pins if pin.marker.evaluate({"sys_platform": platform}))
    assert pin.specifier == f"=={release}"
