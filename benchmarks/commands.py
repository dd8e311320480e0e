"""Time every command, from the command line and from Python, on a small and a large input.

The small input is the packaged sample, scored by SigLIP. The large one is made up with a seed of its own,
and scored by a plug-in that takes no time. A command's time includes starting Python; a call's time includes
only the imports that no earlier call made. Downloads and served models come from servers on loopback.
"""

import argparse
import io
import os
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import redirect_stderr, redirect_stdout
from functools import cache
from http.server import SimpleHTTPRequestHandler
from pathlib import Path
from typing import Any, NamedTuple
from unittest.mock import patch

from PIL import Image

import vlfoil
from vlfoil.cli.commands.export import FORMATS
from vlfoil.cli.console import print_table, say
from vlfoil.cli.main import COMMANDS
from vlfoil.schemas.rows import FLIPPED
from vlfoil.storage.corpus import read_manifest

from .instant_model import InstantModel
from .loopback import on_loopback
from .measure import CHECKOUT, SAMPLE, SHARED, SIGLIP, VLFOIL, download_embedder, measure, scaled_input
from .verdict_server import serving

INSTANT_MODEL = f"{Path(__file__).with_name('instant_model.py')}:InstantModel"
_FETCH_SIGLIP = f"import transformers as t; t.AutoModel.from_pretrained({SIGLIP!r})"
_FUNCTIONS = {"import": "import_corpus", "filter": "filter_corpus"}
_SERVED_ROWS = 500
_STAND_IN_WIDTH = 96


class Case(NamedTuple):
    name: str
    data: Path
    images: Path | None  # None for made-up annotations, which get stand-ins
    model: str
    limit: int | None


class Job(NamedTuple):
    name: str  # begins with the command
    inputs: list[Path | str]
    options: dict[str, Any]


def jobs(case: Case, out: Path) -> Iterator[Job]:
    """Each job may use what the earlier ones wrote."""
    corpus = out / "corpus"
    yield from download_jobs(case.data / "swig", out)
    yield Job("build", [case.data], {"out": corpus, "train_share": 0.1})
    if case.images:
        yield Job("build, with pictures", [case.data], {"out": out / "seen", "images": case.images})
    images = case.images or stand_in_pictures(corpus, out / "images")
    yield from curation_jobs(corpus, images, out)
    yield from scoring_jobs(case, corpus, images, out)
    for layout in FORMATS:
        pictures = {} if layout in ("vl-checklist", "sugarcrepe") else {"images": images}
        yield Job(f"export {layout}", [corpus], {"format": layout, "out": out / layout, **pictures})
    yield Job("score the hf export", [out / "hf"], {"model": INSTANT_MODEL, "out": out / "hf-run"})
    for layout in ("vl-checklist", "sugarcrepe"):
        yield Job(f"import {layout}", [out / layout], {"format": layout, "out": out / f"from-{layout}"})
    yield Job("models", [], {})


def download_jobs(swig: Path, out: Path) -> Iterator[Job]:
    """SWiG's files have no known sums, so any will do. One split stands in for those that are missing."""
    names = ("train.json", "dev.json", "test.json", "imsitu_space.json")
    if not (present := [name for name in names if (swig / name).exists()]):
        return
    (mirror := out / "mirror/swig").mkdir(parents=True)
    for name in names:
        (mirror / name).symlink_to((swig / (name if name in present else present[0])).resolve())
    with on_loopback(SimpleHTTPRequestHandler, directory=mirror.parent) as address:
        yield Job("download", [out / "data"], {"sources": "swig", "base_url": address})


def curation_jobs(corpus: Path, images: Path, out: Path) -> Iterator[Job]:
    read = vlfoil.open_corpus(corpus).rows.slice(0, 1000).to_pylist()
    answers, words = out / "answers.csv", out / "words.txt"
    lines = (f"{row['id']},made up,{'positive' if n % 10 else 'both'}\n" for n, row in enumerate(read))
    answers.write_text("id,reviewer,answer\n" + "".join(lines))
    words.write_text(read[0]["original"])
    yield Job("why", [corpus], {})
    yield Job("why, of one word", [corpus, read[0]["original"]], {})
    yield Job("audit", [corpus], {})
    yield Job("audit of answers", [corpus], {"answers": answers})
    yield Job("review", [corpus], {"images": images, "out": out / "review.html"})
    yield Job("review, blind", [corpus], {"images": images, "blind": True, "out": out / "blind.html"})
    yield Job("filter", [corpus], {"answers": answers, "exclude": words, "out": out / "filtered"})


def scoring_jobs(case: Case, corpus: Path, images: Path, out: Path) -> Iterator[Job]:
    run, other_run = out / "run", out / "other-run"
    scoring = {"model": case.model, "images": images, "limit": case.limit}
    yield Job("score", [corpus], scoring | {"paraphrases": True, "out": run})
    hidden = {"model": INSTANT_MODEL, "hide_object": True, "out": out / "hidden-run"}
    yield Job("score, objects hidden", [corpus], scoring | hidden)
    instant = scoring | {"model": INSTANT_MODEL, "paraphrases": True, "resize": "pad", "out": other_run}
    yield Job("score, one shard of two", [corpus], instant | {"shard": "1/2"})
    yield Job("score, the rest", [corpus], instant)
    with serving(lambda request: "A") as address:
        served = {"model": "openai:instant", "base_url": address, "ask": "choice", "out": out / "served-run"}
        yield Job("score, served", [corpus], scoring | served | {"limit": case.limit or _SERVED_ROWS})
    for name in ("evaluate", "evaluate again"):
        yield Job(name, [corpus], scoring | {"model": InstantModel()})
    yield Job("report, two runs", [run, other_run], {"out": out / "report.html"})
    picture = min(images.rglob("*.jpg")) if case.images else stand_in(out / "large.jpg", (4000, 3000))
    heatmap = {"image": picture, "caption": "red apple", "word": "apple", "grid": 4, "out": out / "heat.png"}
    yield Job("explain", [], {"model": case.model, **heatmap})


def stand_in(path: Path, size: tuple[int, int]) -> Path:
    Image.radial_gradient("L").resize(size).save(path)
    return path


def stand_in_pictures(corpus: Path, folder: Path) -> Path:
    """A small picture of each shape, linked under the corpus's image names."""
    folder.mkdir()
    of_height = cache(lambda height: stand_in(folder / f"{height}.jpg", (_STAND_IN_WIDTH, height)))
    columns = vlfoil.open_corpus(corpus).rows.select(["image", "image_width", "image_height"]).to_pydict()
    sizes = {image.removeprefix(FLIPPED): size for image, *size in zip(*columns.values(), strict=True)}
    for image, (width, height) in sizes.items():
        (folder / image).parent.mkdir(parents=True, exist_ok=True)
        (folder / image).symlink_to(of_height(round(_STAND_IN_WIDTH * (height / width if width else 1))))
    return folder


def command_of(job: Job) -> str:
    return job.name.split()[0].rstrip(",")


def on_command_line(job: Job) -> list[str]:
    if command_of(job) not in COMMANDS:
        return ["", ""]
    given = {f"--{name.replace('_', '-')}": value for name, value in job.options.items() if value is not None}
    flags = [flag if value is True else f"{flag}={value}" for flag, value in given.items()]
    cost = measure(VLFOIL, command_of(job), *job.inputs, *flags)
    return [f"{cost.seconds:.2f} s", cost.peak]


def in_python(job: Job) -> str:
    """With an empty cache and its messages unseen, as for a command."""
    with (
        tempfile.TemporaryDirectory() as cache,
        patch.dict(os.environ, VLFOIL_CACHE=cache),
        redirect_stdout(io.StringIO()),
        redirect_stderr(io.StringIO()),
    ):
        start = time.perf_counter()
        getattr(vlfoil, _FUNCTIONS.get(command_of(job), command_of(job)))(*job.inputs, **job.options)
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
