"""What the timing scripts share: the reference data, and the cost of a command."""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import psutil

from vlfoil.schemas.options import EMBEDDER

CHECKOUT = Path(__file__).resolve().parents[1]
SAMPLE = CHECKOUT / "sample"
SHARED = CHECKOUT.parent / "shared"
VLFOIL = Path(sys.executable).with_name("vlfoil")
SIGLIP = "google/siglip-base-patch16-224"

_MEMORY_INTERVAL = 0.1  # seconds


class Cost(NamedTuple):
    seconds: float
    cpu_seconds: float
    peak_bytes: int  # resident memory, summed over the command and all of its descendants
    output: str

    @property
    def peak(self) -> str:
        return f"{self.peak_bytes / 1e9:.2f} GB"


def measure(*command: object, environment: Mapping[str, str] | None = None) -> Cost:
    """Run a command to its end, by default with an empty cache. If it fails, so does the script."""
    words = [str(word) for word in command]
    peak, before = 0, os.times()
    with tempfile.TemporaryFile("w+") as log, tempfile.TemporaryDirectory() as cache:
        variables = {**os.environ, "VLFOIL_CACHE": cache, **(environment or {})}
        start = time.perf_counter()
        process = subprocess.Popen(words, stdout=log, stderr=log, env=variables)
        while process.poll() is None:
            peak = max(peak, _resident_bytes(process.pid))
            with suppress(subprocess.TimeoutExpired):
                process.wait(_MEMORY_INTERVAL)
        seconds, after = time.perf_counter() - start, os.times()
        log.seek(0)
        output = log.read()
    if process.returncode:
        sys.exit(f"{' '.join(words)} failed:\n{output}")
    cpu_seconds = after.children_user + after.children_system - before.children_user - before.children_system
    return Cost(seconds, cpu_seconds, peak, output)


def _resident_bytes(pid: int) -> int:
    total = 0
    with suppress(psutil.Error):
        root = psutil.Process(pid)
        for process in (root, *root.children(recursive=True)):
            with suppress(psutil.Error):
                total += process.memory_info().rss
    return total


def reference(path: str) -> Path:
    """A file of the reference data and baselines, which lie beside the checkout."""
    if not (SHARED / path).exists():
        sys.exit(f"This benchmark needs {SHARED / path}.")
    return SHARED / path


def scaled_input(folder: Path, scale: float, seed: int = 0) -> Path:
    """Made-up annotations, of official size at scale 1. An earlier copy in `folder` is used again."""
    data = folder / f"scale-{scale:g}-seed-{seed}"
    if not data.exists():
        draft = data.with_name(f"{data.name}.draft")
        tool, recast = reference("tools/scale_input.py"), reference("data/recast")
        measure(sys.executable, tool, recast, draft, "--scale", scale, "--seed", seed)
        draft.rename(data)
    return data


def download_embedder() -> None:
    """So that no timing includes the download."""
    measure(sys.executable, "-c", f"import sentence_transformers as s; s.SentenceTransformer({EMBEDDER!r})")
