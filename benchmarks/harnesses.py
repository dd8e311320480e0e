"""Run MTEB, lmms-eval and VLMEvalKit on exports, by the commands in their READMEs, beside vlfoil itself.

MTEB runs SigLIP in float32. The other two ask a server on loopback that repeats SigLIP's verdicts at once, so
their rates are those of the harness alone. The script fails if any is over half a point from vlfoil.
"""

import argparse
import csv
import json
import os
import re
import shlex
import sys
import tempfile
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import NamedTuple

from huggingface_hub import snapshot_download

import vlfoil
from vlfoil.cli.console import print_table
from vlfoil.scoring.intervals import twin_positions
from vlfoil.scoring.metrics import Tally
from vlfoil.scoring.selection import sample_rows
from vlfoil.storage.corpus import write_corpus
from vlfoil.storage.pictures import Pictures

from .measure import CHECKOUT, SAMPLE, SIGLIP, VLFOIL, Cost, measure
from .verdict_server import Verdicts, serving

HARNESSES = ("mteb", "lmms-eval", "vlmevalkit")
_OWN = "vlfoil, SigLIP"
_TOLERANCE = 0.005
_NO_CALLS_OUT = {
    **dict.fromkeys(
        ("HF_HUB_OFFLINE", "HF_DATASETS_OFFLINE", "HF_HUB_DISABLE_TELEMETRY", "DO_NOT_TRACK"), "1"
    ),
    "OPENAI_API_KEY": "none",
    "WANDB_MODE": "disabled",
    "WANDB_ERROR_REPORTING": "false",
}


class Outcome(NamedTuple):
    cost: Cost
    folder: Path
    accuracy: float
    both_twins: float  # the share of twins that are both right


Program = Callable[[Path], Outcome]  # of a corpus


class Bench(NamedTuple):
    images: Path
    environments: Path
    scratch: Path

    def vlfoil(self, flags: list[str], corpus: Path) -> Outcome:
        run = tempfile.mkdtemp(dir=self.scratch)
        command = (VLFOIL, "score", corpus, "--images", self.images, "--out", run, *flags)
        cost = measure(*command, environment=_NO_CALLS_OUT)
        return Outcome(cost, Path(run), *_run_scores(Path(run)))

    def harness(self, name: str, corpus: Path, flags: str = "", url: str = "") -> Outcome:
        folder = Path(tempfile.mkdtemp(dir=self.scratch))
        vlfoil.export(corpus, format=name, out=folder, images=self.images)
        readme = (folder / "README.md").read_text()
        command = re.sub(r"\bURL\b", url, readme.split("```")[1].strip())
        tools = self._installed(name, re.findall("pip install ([^`]*)", readme)[0])
        environment = {
            **_NO_CALLS_OUT,
            "PATH": f"{tools}{os.pathsep}{os.environ['PATH']}",
            "HF_DATASETS_CACHE": str(folder / "cache"),
        }
        cost = measure(
            "sh", "-c", f"cd {shlex.quote(str(folder))} && {command} {flags}", environment=environment
        )
        try:
            return Outcome(cost, folder, *_scores(name, folder / "results"))
        except StopIteration:  # two of them log a failure and exit with 0
            sys.exit(f"{name} wrote no results:\n{cost.output}")

    def _installed(self, name: str, packages: str) -> Path:
        tools = self.environments.absolute() / name / "bin"
        if not tools.exists():
            measure(sys.executable, "-m", "venv", tools.parent)
            measure(tools / "python", "-m", "pip", "install", *shlex.split(packages))
        return tools


def _run_scores(folder: Path) -> tuple[float, float]:
    run = vlfoil.open_run(folder)
    points = Tally(run.rows, run.summary.provenance.model.get("ask")).points
    return points.mean(), (points * points[twin_positions(run.rows)]).mean()


def _scores(name: str, results: Path) -> tuple[float, float]:
    if name == "mteb":
        (scores,) = json.loads(next(results.rglob("Vlfoil_*.json")).read_text())["scores"]["test"]
        return scores["row_acc"], scores["text_acc"]
    if name == "lmms-eval":
        scores = json.loads(next(results.rglob("*_results.json")).read_text())["results"]["vlfoil"]
        return scores["accuracy,none"], scores["twin_accuracy,none"]
    lines = csv.DictReader(next(results.rglob("*_acc_all.csv")).read_text().splitlines())
    overall = {line["split"].removesuffix("_none"): float(line["Overall"]) for line in lines}
    return overall["vanilla_all"], overall["circular"]


def peers(bench: Bench, only: list[str], batch_sizes: list[int], url: str) -> Iterator[tuple[str, Program]]:
    for size in batch_sizes if "mteb" in only else ():
        yield f"MTEB, SigLIP, batches of {size}", partial(bench.harness, "mteb", flags=f"--batch-size {size}")
    if asking := [name for name in only if name != "mteb"]:
        served = ["--model", "openai:NAME", "--base-url", url, "--ask", "choice"]
        yield "vlfoil, served, both orders", partial(bench.vlfoil, served)
    for name in asking:
        yield f"{name}, served", partial(bench.harness, name, url=url)


def compare(bench: Bench, corpus: Path, arguments: argparse.Namespace) -> None:
    opened, few, many = vlfoil.open_corpus(corpus), bench.scratch / "few", bench.scratch / "many"
    write_corpus(few, sample_rows(opened.rows, 2), opened.manifest)
    rows = write_corpus(many, sample_rows(opened.rows, arguments.rows), opened.manifest).rows
    snapshot_download(SIGLIP, allow_patterns=["*.json", "*.model", "*.safetensors"])
    siglip = partial(bench.vlfoil, ["--model", SIGLIP, "--precision", "float32"])
    start_ups, outcomes = {_OWN: siglip(few).cost}, {_OWN: siglip(many)}
    reference = vlfoil.open_run(outcomes[_OWN].folder)
    with serving(Verdicts(reference.rows, Pictures(bench.images)).reply) as url:
        for name, program in peers(bench, arguments.only, arguments.batch_sizes, url):
            if _family(name) not in start_ups:
                start_ups[_family(name)] = program(few).cost
            outcomes[name] = program(many)

    table = [[name, *_figures(rows, outcome, start_ups[_family(name)])] for name, outcome in outcomes.items()]
    headers = ["Program", "Rows", "Twins", "Rows/s", "Past start-up", "Per CPU s", "Start-up", "Memory"]
    print_table(headers, table, title=f"{rows:,} rows")
    wanted, reach = outcomes[_OWN].accuracy, _TOLERANCE + reference.summary.ties / rows
    if astray := [name for name, outcome in outcomes.items() if abs(outcome.accuracy - wanted) > reach]:
        sys.exit(f"Over half a point from vlfoil: {'; '.join(astray)}.")


def _family(name: str) -> str:
    return name.partition(", batches")[0]


def _figures(rows: int, outcome: Outcome, start_up: Cost) -> list[str]:
    """The start-up is the cost of two rows. The rate per CPU second leaves it out too."""
    cost = outcome.cost
    past = (cost.seconds - start_up.seconds, cost.cpu_seconds - start_up.cpu_seconds)
    rates = [f"{(rows - 2) / seconds:.2f}" if seconds > 0 else "" for seconds in past]
    scores = [f"{outcome.accuracy:.1%}", f"{outcome.both_twins:.1%}"]
    return [*scores, f"{rows / cost.seconds:.2f}", *rates, f"{start_up.seconds:.1f} s", cost.peak]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--data", type=Path, help="a dataset with its pictures; by default the packaged sample"
    )
    parser.add_argument("--corpus", type=Path, help="a mirrored corpus of --data, if it is built already")
    parser.add_argument("--rows", type=int, default=300)
    parser.add_argument("--only", nargs="+", choices=HARNESSES, default=HARNESSES)
    parser.add_argument("--batch-sizes", type=int, nargs="+", default=[4, 8, 16, 32], help="to try MTEB with")
    parser.add_argument(
        "--environments",
        type=Path,
        default=CHECKOUT / "build/harnesses",
        help="holds a virtual environment for each harness; missing ones are installed from PyPI",
    )
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        bench = Bench(arguments.data or SAMPLE / "images", arguments.environments, Path(scratch))
        corpus = arguments.corpus or bench.scratch / "corpus"
        if not arguments.corpus:
            measure(VLFOIL, "build", arguments.data or SAMPLE / "annotations", "--out", corpus)
        compare(bench, corpus, arguments)


if __name__ == "__main__":
    main()
