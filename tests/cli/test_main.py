import subprocess
import sys

import pytest

from vlfoil.cli.main import COMMANDS, main

BUILD = ["build", "data", "--out", "out"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["biuld"], "Did you mean build?"),
        ([], "name a command"),
        (["--verison"], "Did you mean --version?"),
        (["build", "data"], "required: --out"),
        (["build", "data", "--ot", "out"], "Did you mean --out?"),
        ([*BUILD, "--treshold", "0.4"], "Did you mean --threshold?"),
        ([*BUILD, "--max_per_cell=9"], "Did you mean --max-per-cell?"),
        ([*BUILD, "--work", "2"], "Did you mean --workers?"),
        ([*BUILD, "--runer=FlinkRunner"], "Did you mean --runner?"),
        ([*BUILD, "--temp-location=x"], "Did you mean --temp_location?"),
        ([*BUILD, "--sampling", "mirror"], "Did you mean mirrored?"),
        ([*BUILD, "--sources", "vg", "vaw"], "Lists take commas"),
        ([*BUILD, "--seed", "x"], "invalid int"),
        ([*BUILD, "--bogus"], "unknown option --bogus.\n"),
        ([*BUILD, "-x"], "unknown option -x"),
        (["audit", "corpus", "--jsno"], "Did you mean --json?"),
        (["audit", "corpus", "--runner=x"], "unknown option --runner"),
        (["audit", "corpus", "more"], "unexpected argument 'more'"),
    ],
)
def test_a_usage_error_is_explained(capsys, arguments, message):
    assert main(arguments) == 2
    assert message in capsys.readouterr().err


def test_help_and_usage_errors_import_nothing_heavy():
    calls = [
        ["--help"],
        *([name, "--help"] for name in COMMANDS),
        ["audit", "corpus", "--bogus"],
        [*BUILD, "--threshold=9"],
    ]
    script = f"""
import contextlib, sys
from vlfoil.cli.main import main
for call in {calls}:
    with contextlib.suppress(SystemExit):
        main(call)
print(sorted(set(sys.modules) & {{"apache_beam", "pyarrow", "numpy", "torch", "polars"}}))
"""
    ended = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True)
    assert ended.stdout.count("usage: vlfoil") == len(COMMANDS) + 1
    assert ended.stdout.endswith("[]\n")


SWALLOWERS = {
    "finaliser": "class Dying:\n        __del__ = lambda self: press()\n    Dying()",
    "import": "try:\n        press()\n    except BaseException:\n        pass",
    "lazy import that keeps the error": (
        "try:\n        press()\n    except BaseException as error:\n        kept = error\n    commit()"
    ),
}


@pytest.mark.parametrize("swallower", SWALLOWERS)
def test_an_interrupt_that_is_swallowed_still_stops_the_command(tmp_path, swallower):
    script = f"""
import pathlib, signal, sys, time
from vlfoil.cli import main
from vlfoil.cli.commands import models
from vlfoil.storage.outputs import write_outputs
press = lambda: signal.raise_signal(signal.SIGTERM)
commit = lambda: write_outputs("report", {{pathlib.Path("page.html"): "new"}})
def run(arguments):
    {SWALLOWERS[swallower]}
    time.sleep(60)
models.run = run
sys.exit(main.main())
"""
    command = [sys.executable, "-c", script, "models"]
    ended = subprocess.run(command, capture_output=True, text=True, cwd=tmp_path, timeout=50)
    assert (ended.returncode, ended.stderr) == (130, "vlfoil: interrupted.\n")
    assert not list(tmp_path.iterdir())
