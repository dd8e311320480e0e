"""Time `vlfoil.score` with SigLIP against the plain script's two loops, model loading left out.

python -m benchmarks.score_speed
python -m benchmarks.score_speed --baseline-rows 96
"""

import argparse
import re
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

import vlfoil
from vlfoil.cli.console import print_table, say
from vlfoil.scoring.metrics import Tally
from vlfoil.scoring.run import Run

from .measure import SIGLIP, measure, reference

BASELINES = ("per-caption", "per-row")


class Timed(NamedTuple):
    name: str
    run: Run
    rate: float  # rows a second

    @property
    def verdicts(self) -> np.ndarray:
        return Tally(self.run.rows).right


def photo_corpus(scratch: Path) -> tuple[Path, Path]:
    """VL-CheckList's released rows, and the folder with photos for 995 of them."""
    vlfoil.import_corpus(reference("data/released"), format="vl-checklist", out=scratch / "released")
    return scratch / "released", reference("data/photos")


def time_scoring(corpus: Path, images: Path, device: str, precision: str, limit: int | None = None) -> Timed:
    """The clock runs from the model's being ready to the summary's being written."""
    ticks = []
    out = corpus.with_name(f"run-{device}-{precision}")
    summary = vlfoil.score(
        corpus,
        SIGLIP,
        images,
        out=out,
        device=device,
        precision=precision,
        limit=limit,
        skip_missing=True,
        on_progress=lambda done, total: ticks.append(time.perf_counter()),
    )
    rate = summary.rows / (time.perf_counter() - ticks[0])
    taken = f" ({summary.provenance.model['precision']})" if precision == "auto" else ""
    return Timed(f"{device}, {precision}{taken}", vlfoil.open_run(out), rate)


def time_baselines(rows: pa.Table, images: Path, scratch: Path, ours: np.ndarray) -> dict[str, float]:
    """Rows a second of each plain loop. They take the same time for every row, so a part tells their rate."""
    pq.write_table(rows, scratch / "rows.parquet")
    rates = {}
    for style in BASELINES:
        cost = measure(
            sys.executable, reference("tools/plain_score.py"), scratch / "rows.parquet", images, style
        )
        accuracy, rate = re.findall(r"accuracy ([\d.]+), ([\d.]+) rows/s", cost.output)[0]
        say(f"{style} on {len(rows):,} rows: {rate} rows/s, accuracy {accuracy} (ours {ours.mean():.4f})")
        rates[style] = float(rate)
    return rates


def print_runs(runs: list[Timed], baselines: dict[str, float]) -> None:
    """Verdicts are compared with the first run's."""
    headers = [
        "Run",
        "Rows/s",
        *(f"Times {style}" for style in baselines),
        "Overall",
        "Ties",
        "Verdicts changed",
    ]
    table = [
        [
            timed.name,
            f"{timed.rate:.1f}",
            *(f"{timed.rate / rate:.1f}" for rate in baselines.values()),
            f"{timed.run.summary.overall.accuracy:.2%}",
            timed.run.summary.ties,
            int((timed.verdicts != runs[0].verdicts).sum()),
        ]
        for timed in runs
    ]
    print_table(headers, table, title=f"{SIGLIP} on {len(runs[0].run.rows):,} rows")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--baseline-rows", type=int, help="time the slow plain loops on only this many rows")
    parser.add_argument(
        "--limit", type=int, help="score only a sample, which shares fewer photos and captions"
    )
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        corpus, images = photo_corpus(Path(folder))
        runs = [
            time_scoring(corpus, images, "cpu", precision, arguments.limit)
            for precision in ("float32", "auto")
        ]
        part = slice(arguments.baseline_rows)
        print_runs(runs, time_baselines(runs[0].run.rows[part], images, Path(folder), runs[0].verdicts[part]))


if __name__ == "__main__":
    main()
