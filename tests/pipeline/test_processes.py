"""Real processes: their ports, their deaths and a disk that fills."""

import os
import signal
import subprocess
import time
from contextlib import contextmanager, suppress

import psutil
import pytest

import vlfoil
from vlfoil.storage.folders import BusyError

from .build_helpers import TOY_PROGRAM, apples, contents, isolated

pytestmark = pytest.mark.usefixtures("toy")


@pytest.fixture
def out(tmp_path, toy):
    vlfoil.build(apples(tmp_path / "data"), tmp_path / "out", workers=1)
    return tmp_path / "out"


@contextmanager
def stuck_build(tmp_path, workers=2):
    """The program in the middle of a stage, and all of its processes."""
    data, started = apples(tmp_path / "slow", words=["red", "slow"]), tmp_path / "started"
    command = [*TOY_PROGRAM, "build", data, "--out", tmp_path / "out", "--workers", str(workers)]
    environment = {**os.environ, "TOY_STARTED": str(started)}
    with psutil.Popen(
        command, env=environment, stderr=subprocess.PIPE, text=True, process_group=0
    ) as launcher:
        try:
            while not started.exists():
                assert launcher.poll() is None, launcher.stderr.read()
                time.sleep(0.05)
            yield launcher, [launcher, *launcher.children(recursive=True)]
        finally:
            with suppress(ProcessLookupError):
                os.killpg(launcher.pid, signal.SIGKILL)


def test_a_build_opens_no_port_keeps_others_out_and_dies_whole(tmp_path, out):
    before = contents(out)
    with stuck_build(tmp_path) as (launcher, processes):
        assert len(processes) > 1
        assert [process.net_connections("inet") for process in processes] == [[]] * len(processes)
        with pytest.raises(BusyError):
            vlfoil.build(tmp_path / "data", out, workers=1)
        launcher.kill()
        # The workers hold this pipe too, so it closes only when all are gone.
        assert launcher.communicate(timeout=30)[1] == ""
    assert vlfoil.open_corpus(out).rows.num_rows == 30
    assert contents(out) != before
    vlfoil.build(tmp_path / "data", out, workers=1)
    assert contents(out) == before


@pytest.mark.parametrize(("workers", "stop"), [(2, signal.SIGINT), (1, signal.SIGINT), (2, signal.SIGTERM)])
def test_an_interrupt_ends_everything_quietly(tmp_path, out, workers, stop):
    before = contents(out)
    with stuck_build(tmp_path, workers) as (launcher, _):
        os.killpg(launcher.pid, stop)
        assert launcher.communicate(timeout=30)[1] == "vlfoil: interrupted.\n"
        assert launcher.returncode == 130
    assert contents(out) == before


def test_a_full_disk_keeps_the_last_corpus(tmp_path, out):
    small, after = tmp_path / "small", tmp_path / "after"
    small.mkdir()
    mount = f"mount -t tmpfs -o size=96k none '{small}' && cp -r '{out}' '{small}/out'"
    build = [*TOY_PROGRAM, "build", apples(tmp_path / "more", 20_000), "--out", small / "out", "--workers=2"]
    then_copy = ["sh", "-c", f"\"$@\"; status=$?; cp -r '{small}/out' '{after}'; exit $status", "sh"]
    ended = subprocess.run(isolated(["--mount"], mount, *then_copy, *build), capture_output=True, text=True)
    assert ended.returncode == 1
    assert ended.stderr.endswith("No space left on device. Free some space, and run the command again.\n")
    assert ended.stderr.count("\n") == 1
    assert contents(after) == contents(out)
