"""Time every command but `download`, from the command line and from Python, on a small and a large input.

The small input is the packaged sample, scored by SigLIP. The large one is made up with a seed of its own,
and scored by a plug-in that takes no time. A command's time includes starting Python; a call's time includes
only the imports that no earlier call made.
"""

import argparse
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from PIL import Image

import vlfoil
from vlfoil.cli.console import print_table, say
from vlfoil.storage.corpus import read_manifest

from .measure import CHECKOUT, SAMPLE, SHARED, SIGLIP, VLFOIL, download_embedder, measure, scaled_input

INSTANT_MODEL = f"{Path(__file__).with_name('instant_model.py')}:InstantModel"
_FETCH_SIGLIP = f"from vlfoil.scoring import models as m; m.load_model({SIGLIP!r}, m.ModelOptions())"


class Case(NamedTuple):
    name: str
    data: Path
    images: Path | None  # None for made-up annotations, which get stand-ins
    model: str
    limit: int | None


class Job(NamedTuple):
    name: str  # begins with the command
    inputs: list[Path]
    options: dict[str, Any]


def jobs(case: Case, out: Path) -> Iterator[Job]:
    """Each job may use what the earlier ones wrote."""
    corpus, run, other_run = out / "corpus", out / "run", out / "other-run"
    yield Job("build", [case.data], {"out": corpus, "train_share": 0.1})
    images = case.images or stand_in_pictures(corpus, out / "images")
    scoring = {"model": case.model, "images": images, "limit": case.limit, "paraphrases": True}
    yield Job("audit", [corpus], {})
    yield Job("review", [corpus], {"images": images, "out": out / "review.html"})
    yield Job("score", [corpus], scoring | {"out": run})
    instant = scoring | {"model": INSTANT_MODEL, "resize": "pad", "out": other_run}
    yield Job("score, one shard of two", [corpus], instant | {"shard": "1/2"})
    yield Job("score, the rest", [corpus], instant)
    yield Job("report, two runs", [run, other_run], {"out": out / "report.html"})
    picture = min(images.rglob("*.jpg")) if case.images else stand_in(out / "large.jpg", (4000, 3000))
    heatmap = {"image": picture, "caption": "red apple", "word": "apple", "out": out / "heat.png"}
    yield Job("explain", [], {"model": case.model, **heatmap})
    for layout in ("vl-checklist", "sugarcrepe", "negclip", "hf"):
        pictures = {"images": images} if layout == "hf" else {}
        yield Job(f"export {layout}", [corpus], {"format": layout, "out": out / layout, **pictures})
    yield Job("score the hf export", [out / "hf"], instant | {"images": None, "out": out / "hf-run"})
    for layout in ("vl-checklist", "sugarcrepe"):
        yield Job(f"import {layout}", [out / layout], {"format": layout, "out": out / f"from-{layout}"})
    yield Job("models", [], {})


def stand_in(path: Path, size: tuple[int, int]) -> Path:
    Image.radial_gradient("L").resize(size).save(path)
    return path


def stand_in_pictures(corpus: Path, folder: Path) -> Path:
    """One small picture, linked under each of the corpus's image names."""
    folder.mkdir()
    original = stand_in(folder / "stand-in.jpg", (64, 48))
    for image in vlfoil.open_corpus(corpus).rows["image"].unique().to_pylist():
        (folder / image).parent.mkdir(parents=True, exist_ok=True)
        (folder / image).symlink_to(original)
    return folder


def command_of(job: Job) -> str:
    return job.name.split()[0].rstrip(",")


def on_command_line(job: Job) -> list[str]:
    given = {f"--{name.replace('_', '-')}": value for name, value in job.options.items() if value is not None}
    flags = [flag if value is True else f"{flag}={value}" for flag, value in given.items()]
    cost = measure(VLFOIL, command_of(job), *job.inputs, *flags)
    return [f"{cost.seconds:.2f} s", cost.peak]


def in_python(job: Job) -> str:
    start = time.perf_counter()
    getattr(vlfoil, command_of(job).replace("import", "import_corpus"))(*job.inputs, **job.options)
    return f"{time.perf_counter() - start:.2f} s"


def time_case(case: Case) -> None:
    with tempfile.TemporaryDirectory() as first, tempfile.TemporaryDirectory() as second:
        both = zip(jobs(case, Path(first)), jobs(case, Path(second)), strict=True)
        table = [[job.name, *on_command_line(job), in_python(call)] for job, call in both]
        rows, scored = (
            read_manifest(Path(first, "corpus")).rows,
            vlfoil.open_run(Path(first, "run")).summary.rows,
        )
    title = f"{case.name}: {rows:,} rows, {scored:,} scored"
    print_table(["Job", "Command", "Peak memory", "Python call"], table, title=title)


def time_answers() -> None:
    # The shell turns the usage error's exit code into success.
    lines = ("--help", "build --help", "score --help", "build --sed 1", "score --limt 1")
    costs = [measure("sh", "-c", f'"$0" {line} || test $? = 2', VLFOIL) for line in lines]
    print_table(
        ["Help and usage errors", "Command"],
        [[line, f"{c.seconds:.2f} s"] for line, c in zip(lines, costs, strict=True)],
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--scale", type=float, default=0.1, help="of the large input; 1 is official size")
    parser.add_argument("--seed", type=int, default=41, help="of the large input")
    parser.add_argument("--data", type=Path, help="annotations to take as the large input instead")
    parser.add_argument("--only", choices=("small", "large"))
    arguments = parser.parse_args()
    time_answers()
    download_embedder()
    if arguments.only != "large":
        measure(sys.executable, "-c", _FETCH_SIGLIP)
        time_case(Case("The sample", SAMPLE / "annotations", SAMPLE / "images", SIGLIP, 26))
    if arguments.only == "small":
        return
    if arguments.data or SHARED.is_dir():
        data = arguments.data or scaled_input(CHECKOUT / "build/inputs", arguments.scale, arguments.seed)
        time_case(Case(data.name, data, None, INSTANT_MODEL, None))
    else:
        say(f"No large input was timed: give --data DIR, or put the reference data in {SHARED}.")


if __name__ == "__main__":
    main()
