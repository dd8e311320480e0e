"""Build, with and without pictures, and score on CUDA; compare with the CPU's results, and time both.

Without the reference data beside the checkout, it takes the packaged sample and leaves out the plain scripts.
"""

import argparse
import shutil
import sys
import tempfile
from pathlib import Path
from time import perf_counter

import numpy as np
import pyarrow.compute as pc

import vlfoil
from vlfoil.cli.console import print_table, say
from vlfoil.models.interface import PRECISIONS
from vlfoil.models.picture_encoder import PictureEncoder
from vlfoil.pipeline.outcome import devices
from vlfoil.schemas.options import PICTURE_ENCODER
from vlfoil.storage.corpus import Corpus
from vlfoil.storage.pictures import load_picture

from .measure import SAMPLE, SHARED, VLFOIL, download_embedder, measure, reference
from .score_speed import Timed, photo_corpus, print_runs, time_baselines, time_scoring

_CHAT = "HuggingFaceTB/SmolVLM-256M-Instruct"
_COSINES = ["cosine", "scene_match"]
_COSINE_TOLERANCE = 1e-5
_PICTURES = 96
_PICTURE_TOLERANCE = 1e-4
_LEAST_ROWS_KEPT = 0.95
_NEAR_TIE = 1e-2  # in logits
_NEAR_TIE_IN_BFLOAT16 = 0.25
_AUTO_TOLERANCE = 0.005  # of overall accuracy


def require_gpu() -> None:
    import torch

    if not torch.cuda.is_available():
        sys.exit("No GPU: PyTorch sees no CUDA device, so nothing was checked.")
    say(f"Checking on {torch.cuda.get_device_name()}")


def build_on_both(
    data: Path, folder: Path, device: str, *options: object
) -> tuple[Corpus, Corpus, list[str]]:
    """The corpus from the device, the CPU's, and any work that did not run on the device."""
    costs = {
        name: measure(VLFOIL, "build", data, "--out", folder / name, "--device", on, *options)
        for name, on in (("device", device), ("cpu", "cpu"))
    }
    rows = [[name, f"{cost.seconds:.1f} s", cost.peak] for name, cost in costs.items()]
    print_table([f"Build, {folder.name}", "Time", "Peak memory"], rows)
    on_device, on_cpu = (vlfoil.open_corpus(folder / name) for name in costs)
    ran = devices(on_device.manifest) if device.startswith("cuda") else {}
    return on_device, on_cpu, [f"{work} ran on the CPU" for work, where in ran.items() if where == "cpu"]


def check_build(data: Path, folder: Path, device: str) -> list[str]:
    """From annotations alone, the rows must be the same."""
    *corpora, faults = build_on_both(data, folder, device)
    on_device, on_cpu = (corpus.rows.sort_by("id") for corpus in corpora)
    if not on_device.drop_columns(_COSINES).equals(on_cpu.drop_columns(_COSINES)):
        return [*faults, "the two builds have different rows"]
    gap = max(pc.max(pc.abs(pc.subtract(on_device[name], on_cpu[name]))).as_py() or 0 for name in _COSINES)
    return [*faults, f"cosines differ by {gap:.1e}"] if gap > _COSINE_TOLERANCE else faults


def check_matched_build(data: Path, images: Path, folder: Path, device: str) -> list[str]:
    """With pictures, the last digits of their vectors may move a few twins."""
    *corpora, faults = build_on_both(data, folder, device, "--images", images)
    on_device, on_cpu = (set(corpus.rows["id"].to_pylist()) for corpus in corpora)
    kept = len(on_device & on_cpu) / len(on_cpu)
    say(f"With pictures, {kept:.1%} of the CPU's {len(on_cpu):,} rows are the same.")
    return [*faults, "the builds with pictures share too few rows"] if kept < _LEAST_ROWS_KEPT else faults


def check_picture_encoder(images: Path, device: str) -> list[str]:
    pictures = [load_picture(path) for path in sorted(images.rglob("*.jpg"))[:_PICTURES]]
    encoders = (PictureEncoder(PICTURE_ENCODER, name) for name in (device, "cpu"))
    on_device, on_cpu = (encoder.encode(list(map(encoder.prepare, pictures))) for encoder in encoders)
    gap = np.abs(on_device @ on_device.T - on_cpu @ on_cpu.T).max()
    say(f"The cosines of {len(pictures)} pictures differ by at most {gap:.1e}.")
    return ["the picture encoder's vectors differ"] if gap > _PICTURE_TOLERANCE else []


def check_chat(corpus: Path, images: Path, device: str, rows: int) -> list[str]:
    def margins(name: str, on: str, precision: str) -> np.ndarray:
        out, ticks = corpus.with_name(f"chat-{name}"), []
        options = {"device": on, "precision": precision, "limit": rows, "skip_missing": True}
        vlfoil.score(
            corpus, _CHAT, images, out=out, on_progress=lambda *_: ticks.append(perf_counter()), **options
        )
        scored = vlfoil.open_run(out).rows.sort_by("id")
        say(f"{_CHAT}, {on}, {precision}: {len(scored) / (ticks[-1] - ticks[0]):.2f} rows/s")
        return scored["positive_score"].to_numpy() - scored["negative_score"].to_numpy()

    exact, faults = margins("cpu", "cpu", "float32"), []
    for precision, near_tie in (("float32", _NEAR_TIE), ("auto", _NEAR_TIE_IN_BFLOAT16)):
        is_changed = (margins(precision, device, precision) > 0) != (exact > 0)
        if changed := int((is_changed & (np.abs(exact) > near_tie)).sum()):
            faults.append(
                f"in {precision}, {changed} of the chat model's clear verdicts differ from the CPU's"
            )
    return faults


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


def check_siglip(corpus: Path, images: Path, device: str, baseline_rows: int, limit: int | None) -> list[str]:
    on_cpu = time_scoring(corpus, images, "cpu", "float32", limit)
    copy = corpus.parent / "again" / corpus.name  # so that a rehearsal on the CPU resumes no run
    shutil.copytree(corpus, copy)
    runs = {name: time_scoring(copy, images, device, name, limit) for name in PRECISIONS}
    part, rates = slice(baseline_rows), {}
    if baseline_rows and SHARED.is_dir():
        rates = time_baselines(on_cpu.run.rows[part], images, corpus.parent, on_cpu.verdicts[part])
    print_runs([on_cpu, *runs.values()], rates)
    return check_scores(on_cpu, runs["float32"], runs["auto"])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--device", default="cuda", help="mps, or cpu for a rehearsal (default: cuda)")
    parser.add_argument(
        "--sample", action="store_true", help="take the sample even beside the reference data"
    )
    parser.add_argument("--baseline-rows", type=int, default=96, help="rows for timing the plain loops")
    parser.add_argument("--chat-rows", type=int, default=64)
    parser.add_argument("--limit", type=int, help="rows for SigLIP (default: all)")
    arguments = parser.parse_args()
    device, has_reference = arguments.device, SHARED.is_dir() and not arguments.sample
    if device.startswith("cuda"):
        require_gpu()
    download_embedder()
    data, pictured, pictures = SAMPLE / "annotations", SAMPLE / "annotations", SAMPLE / "images"
    if has_reference:
        data, pictured, pictures = (
            reference(f"data/{name}") for name in ("recast", "real/coco", "real/coco")
        )
    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder)
        faults = check_picture_encoder(pictures, device)
        faults += check_build(data, scratch / "annotations", device)
        if has_reference:
            plain = measure(
                sys.executable, reference("tools/plain_build.py"), data, scratch / "plain.parquet"
            )
            say(f"The plain script takes {plain.seconds:.1f} s and {plain.peak}.")
        faults += check_matched_build(pictured, pictures, scratch / "pictures", device)
        corpus, images = photo_corpus(scratch) if has_reference else (scratch / "annotations/cpu", pictures)
        faults += check_siglip(corpus, images, device, arguments.baseline_rows, arguments.limit)
        faults += check_chat(corpus, images, device, arguments.chat_rows)
    if faults:
        sys.exit(f"Failed: {'; '.join(faults)}.")
    say(f"{device} gives the CPU's rows and verdicts.")


if __name__ == "__main__":
    main()
