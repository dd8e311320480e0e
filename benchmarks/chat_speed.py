"""Time `vlfoil.score` with SmolVLM, model loading left out, and count the verdicts that speed changes.

python -m benchmarks.chat_speed --photos 40
python -m benchmarks.chat_speed --photos 40 --against OTHER_CHECKOUT/.venv/bin/python
"""

import argparse
import re
import sys
import tempfile
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

import vlfoil
from vlfoil.cli.console import print_table
from vlfoil.schemas.manifest import Manifest
from vlfoil.storage.corpus import write_corpus
from vlfoil.storage.pictures import Pictures

from .measure import measure
from .score_speed import photo_corpus

SMOLVLM = "HuggingFaceTB/SmolVLM-256M-Instruct"
# Run by each interpreter, so it may use only what every release has.
_TIMED = """
import sys, time, vlfoil
corpus, model, images, out, precision = sys.argv[1:]
ticks = []
tick = lambda *_: ticks.append((time.perf_counter(), time.process_time()))
vlfoil.score(corpus, model, images, out=out, precision=precision, device="cpu", on_progress=tick)
tick()
print("took", *(end - start for start, end in zip(ticks[0], ticks[-1])))
"""


def some_photos(scratch: Path, photos: int | None, rows_each: int | None = None) -> tuple[Path, Path]:
    """A corpus of the released rows on some photos, drawn by a seed, and the photos' folder."""
    corpus, images = photo_corpus(scratch)
    rows = vlfoil.open_corpus(corpus).rows
    present = sorted(filter(Pictures(images).has, rows["image"].unique().to_pylist()))
    drawn = np.random.default_rng(0).permutation(present)[:photos].tolist()
    own = [rows.filter(pc.equal(rows["image"], image)).sort_by("id")[:rows_each] for image in drawn]
    write_corpus(scratch / "some", pa.concat_tables(own), Manifest(sources=["vg"]))
    return scratch / "some", images


def gaps(run: Path) -> np.ndarray:
    """For each row, in the order of ids, the true caption's lead."""
    rows = vlfoil.open_run(run).rows
    return rows["positive_score"].to_numpy() - rows["negative_score"].to_numpy()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--photos", type=int, help="take the rows of only this many of the 197 photos")
    parser.add_argument("--against", metavar="PYTHON", help="another release's, in place of float32 here")
    arguments = parser.parse_args()
    runs = {
        "other release" if arguments.against else "float32": (arguments.against or sys.executable, "float32"),
        "auto": (sys.executable, "auto"),
    }
    results = []
    with tempfile.TemporaryDirectory() as folder:
        corpus, images = some_photos(Path(folder), arguments.photos)
        for name, (python, precision) in runs.items():
            cost = measure(python, "-P", "-c", _TIMED, corpus, SMOLVLM, images, Path(folder, name), precision)
            seconds, cpu_seconds = map(float, re.findall(r"took (\S+) (\S+)", cost.output)[0])
            results.append((name, seconds, cpu_seconds, cost.peak, gaps(Path(folder, name))))
    _, first_seconds, first_cpu_seconds, _, first = results[0]
    print_table(
        ["Run", "Rows/s", "Times as fast", "In CPU time", "Memory", "Verdicts changed"],
        [
            [
                name,
                f"{len(first) / seconds:.2f}",
                f"{first_seconds / seconds:.2f}",
                f"{first_cpu_seconds / cpu_seconds:.2f}",
                peak,
                int(((found > 0) != (first > 0)).sum()),
            ]
            for name, seconds, cpu_seconds, peak, found in results
        ],
        title=f"{SMOLVLM} on {len(first):,} rows",
    )


if __name__ == "__main__":
    main()
