"""Build and score on CUDA, compare the results with the CPU's, and time both beside the plain scripts.

Without the reference data beside the checkout, it takes the packaged sample and leaves out the plain scripts.
"""

import argparse
import sys
import tempfile
from pathlib import Path

import numpy as np
import pyarrow.compute as pc

import vlfoil
from vlfoil.cli.console import print_table, say

from .measure import SAMPLE, SHARED, VLFOIL, download_embedder, measure, reference
from .score_speed import Timed, photo_corpus, print_runs, time_baselines, time_scoring

_COSINE_TOLERANCE = 1e-5
_NEAR_TIE = 1e-2  # in logits
_AUTO_TOLERANCE = 0.005  # of overall accuracy


def require_gpu() -> None:
    import faiss
    import torch

    if not torch.cuda.is_available():
        sys.exit("No GPU: PyTorch sees no CUDA device, so nothing was checked.")
    if not faiss.get_num_gpus():
        sys.exit("No GPU for FAISS, so nothing was checked. Replace faiss-cpu with the `gpu` extra.")
    say(f"Checking on {torch.cuda.get_device_name()}")


def check_build(data: Path, scratch: Path, with_baseline: bool) -> list[str]:
    """Return what differs between a build on the GPU and one on the CPU."""
    download_embedder()
    costs, corpora = {}, {}
    for device, environment in (("gpu", {}), ("cpu", {"CUDA_VISIBLE_DEVICES": ""})):
        costs[device] = measure(VLFOIL, "build", data, "--out", scratch / device, environment=environment)
        corpora[device] = vlfoil.open_corpus(scratch / device)
    if with_baseline:
        plain = reference("tools/plain_build.py")
        costs["plain script"] = measure(sys.executable, plain, data, scratch / "plain.parquet")
    print_table(
        ["Build", "Time", "Peak memory"], [[name, f"{c.seconds:.1f} s", c.peak] for name, c in costs.items()]
    )

    search = corpora["gpu"].manifest.search
    faults = [
        f"the build's {key} was {search[key]}" for key in ("faiss", "embedder_device") if search[key] == "cpu"
    ]
    on_gpu, on_cpu = (corpus.rows.sort_by("id") for corpus in corpora.values())
    if not on_gpu.drop_columns("cosine").equals(on_cpu.drop_columns("cosine")):
        return [*faults, "the two builds have different rows"]
    gap = pc.max(pc.abs(pc.subtract(on_gpu["cosine"], on_cpu["cosine"]))).as_py()
    return [*faults, f"cosines differ by {gap:.1e}"] if gap > _COSINE_TOLERANCE else faults


def check_scores(on_cpu: Timed, float32: Timed, auto: Timed) -> list[str]:
    faults = []
    rows = on_cpu.run.rows
    is_clear = np.abs(rows["positive_score"].to_numpy() - rows["negative_score"].to_numpy()) > _NEAR_TIE
    if changed := int((is_clear & (float32.verdicts != on_cpu.verdicts)).sum()):
        faults.append(f"in float32, {changed} clear verdicts differ from the CPU's")
    exact, lowered = on_cpu.run.summary, auto.run.summary
    if abs(lowered.overall.accuracy - exact.overall.accuracy) >= _AUTO_TOLERANCE or lowered.ties > exact.ties:
        faults.append("--precision auto moves overall accuracy by half a point or more, or makes ties")
    return faults


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--baseline-rows", type=int, default=96, help="rows for timing the plain loops")
    arguments = parser.parse_args()
    require_gpu()
    has_reference = SHARED.is_dir()
    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder)
        data = reference("data/recast") if has_reference else SAMPLE / "annotations"
        faults = check_build(data, scratch, has_reference)
        corpus, images = photo_corpus(scratch) if has_reference else (scratch / "cpu", SAMPLE / "images")
        on_cpu = time_scoring(corpus, images, "cpu", "float32")
        on_gpu = {
            name: time_scoring(corpus, images, "cuda", name)
            for name in ("float32", "bfloat16", "float16", "auto")
        }
        part = slice(arguments.baseline_rows)
        rates = (
            time_baselines(on_cpu.run.rows[part], images, scratch, on_cpu.verdicts[part])
            if has_reference
            else {}
        )
        print_runs([on_cpu, *on_gpu.values()], rates)
    if faults := faults + check_scores(on_cpu, on_gpu["float32"], on_gpu["auto"]):
        sys.exit(f"Failed: {'; '.join(faults)}.")
    say("The GPU gives the CPU's rows and verdicts.")


if __name__ == "__main__":
    main()
