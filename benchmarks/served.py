"""Check served scoring on loopback: its rate, and that SmolVLM's verdicts are those of local scoring.

python -m benchmarks.served rate
python -m benchmarks.served yes-no
python -m benchmarks.served choice --transformers ENVIRONMENT/bin/transformers

`choice` starts `transformers serve`, which needs `pip install "transformers[serving]"`.
"""

import argparse
import os
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
import requests

import vlfoil
from tests.models.mock_server import Request, completion, serve, yes
from vlfoil.cli.console import say

from .chat_speed import SMOLVLM, gaps, some_photos

_DELAY = 0.2  # seconds
_LEAST_GAIN = 12
_LEAST_AGREEMENT = 0.95


def check_rate(scratch: Path) -> bool:
    def slow(_: Request) -> Any:
        time.sleep(_DELAY)
        return yes(0.5)

    def rate(concurrency: int, photos: int | None) -> float:
        """Requests a second, from the model's being ready to the summary's being written."""
        corpus, images = some_photos(scratch / str(concurrency), photos)
        ticks = []
        with serve(slow) as server:
            vlfoil.score(
                corpus,
                "openai:mock",
                images,
                out=corpus.with_name("run"),
                base_url=server.url,
                ask="yes-no",
                concurrency=concurrency,
                on_progress=lambda *_: ticks.append(time.perf_counter()),
            )
            found = len(server.requests) / (time.perf_counter() - ticks[0])
        say(f"{concurrency} at once: {len(server.requests):,} requests, {found:.1f} a second")
        return found

    gain = rate(16, None) / rate(1, 10)
    say(f"{gain:.1f} times the rate")
    return gain >= _LEAST_GAIN


def stock_smolvlm() -> tuple[Any, Any]:
    """In float32, and with one tile for a picture, as local scoring has."""
    from transformers import AutoModelForImageTextToText, AutoProcessor

    processor = AutoProcessor.from_pretrained(SMOLVLM, do_image_splitting=False)
    return AutoModelForImageTextToText.from_pretrained(SMOLVLM, dtype="float32"), processor


@contextmanager
def own_server() -> Iterator[tuple[str, str]]:
    """Yields the model's name and the address. It returns the stock class's own log-probabilities."""
    model, processor = stock_smolvlm()
    model.requires_grad_(False)
    seen: dict[str, Any] = {}  # the tower's output for each picture

    def answer(request: Request) -> Any:
        chat = [{"role": "user", "content": [{"type": "image"}, {"type": "text", "text": request.text}]}]
        text = processor.apply_chat_template(chat, add_generation_prompt=True)
        inputs = processor(images=[request.pixels], text=[text], return_tensors="pt")
        pixels = inputs.pop("pixel_values"), inputs.pop("pixel_attention_mask")
        if request.url not in seen:
            seen[request.url] = {"image": model.model.get_image_features(*pixels, return_dict=True)}
        output = model(**inputs, mm_encoder_outputs=seen[request.url], logits_to_keep=1)
        chances, tokens = output.logits[0, -1].softmax(0).topk(request.body["top_logprobs"])
        words = [processor.decode([token]) for token in tokens]
        return completion(words[0], dict(zip(words, chances.tolist(), strict=True)), finish="length")

    with serve(answer) as server:
        yield SMOLVLM, server.url


@contextmanager
def transformers_server(program: str, scratch: Path) -> Iterator[tuple[str, str]]:
    folder = str(scratch / "smolvlm")
    _save_smolvlm(folder)
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    options = f"--host 127.0.0.1 --port {port} --device cpu --dtype float32 --log-level error".split()
    offline = os.environ | {"HF_HUB_OFFLINE": "1", "HF_HUB_DISABLE_TELEMETRY": "1"}
    with subprocess.Popen([program, "serve", folder, *options], env=offline) as server:
        try:
            while not _is_up(f"http://127.0.0.1:{port}/health"):
                if server.poll() is not None:
                    sys.exit("`transformers serve` did not start.")
                time.sleep(1)
            yield folder, f"http://127.0.0.1:{port}/v1"
        finally:
            server.terminate()


def _save_smolvlm(folder: str) -> None:
    for part in stock_smolvlm():
        part.save_pretrained(folder)


def _is_up(url: str) -> bool:
    try:
        return requests.get(url, timeout=60).ok
    except requests.ConnectionError:
        return False


def check_agreement(arguments: argparse.Namespace, scratch: Path) -> bool:
    corpus, images = some_photos(scratch, arguments.photos, rows_each=3)
    ask = arguments.check
    with (
        own_server() if ask == "yes-no" else transformers_server(arguments.transformers, scratch) as (
            name,
            url,
        )
    ):
        served = vlfoil.score(
            corpus, f"openai:{name}", images, out=scratch / "served", base_url=url, concurrency=1
        )
    assert served is not None
    say(
        f"The server was asked by {served.provenance.model['ask']}; unanswered rows: {served.unanswered or 0}"
    )
    if served.unanswered or served.provenance.model["ask"] != ask:
        return False
    vlfoil.score(corpus, SMOLVLM, images, out=scratch / "local", ask=ask)
    there, here = (np.sign(gaps(scratch / run)) for run in ("served", "local"))
    tally = f"{(there > 0).sum()} right, {(there < 0).sum()} wrong, {(there == 0).sum()} tied"
    say(f"{(there == here).sum()} of {len(here)} verdicts agree. The server's: {tally}.")
    return bool((there == here).mean() >= _LEAST_AGREEMENT)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("check", choices=("rate", "yes-no", "choice"))
    parser.add_argument("--photos", type=int, default=30, help="each gives up to three rows (default: 30)")
    parser.add_argument("--transformers", default="transformers", metavar="PROGRAM")
    arguments = parser.parse_args()
    os.environ.pop("OPENAI_API_KEY", None)
    with tempfile.TemporaryDirectory() as folder:
        holds = (
            check_rate(Path(folder))
            if arguments.check == "rate"
            else check_agreement(arguments, Path(folder))
        )
    sys.exit(not holds)


if __name__ == "__main__":
    main()
