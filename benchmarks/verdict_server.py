"""A chat server on loopback that takes no time, and chooses between two captions as a stored run did.

It knows a row only by its picture and captions, so a client gets the run's accuracy only if it sends both
as they should be.
"""

import base64
import io
import json
import re
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler
from typing import Any

import numpy as np
import pyarrow as pa
from PIL import Image

from vlfoil.storage.pictures import Pictures

from .loopback import on_loopback

_OPTIONS = re.compile(r"A\. (.*)\nB\. (.*)\n")
_SIDE = 16  # of the thumbnails by which pictures are known


class Verdicts:
    def __init__(self, scored: pa.Table, pictures: Pictures) -> None:
        self._shown = defaultdict(list)  # for each two captions: a picture, and the caption that it got
        for row in scored.to_pylist():
            chosen = row["positive" if row["positive_score"] > row["negative_score"] else "negative"]
            captions = frozenset((row["positive"], row["negative"]))
            self._shown[captions].append((_thumbnail(pictures.load(row["image"])), chosen))

    def reply(self, request: dict[str, Any]) -> str:
        parts = {part["type"]: part for part in request["messages"][-1]["content"]}
        if not (options := _OPTIONS.search(parts["text"]["text"])):
            return "A"  # a client's trial request
        data = base64.b64decode(parts["image_url"]["image_url"]["url"].partition(",")[2])
        seen = _thumbnail(Image.open(io.BytesIO(data)))
        _, chosen = min(self._shown[frozenset(options.groups())], key=lambda row: np.abs(row[0] - seen).sum())
        return "A" if chosen == options[1] else "B"


def _thumbnail(picture: Image.Image) -> np.ndarray:
    picture.draft("RGB", (8 * _SIDE, 8 * _SIDE))
    return np.asarray(picture.convert("RGB").resize((_SIDE, _SIDE), Image.Resampling.BOX), float)


@contextmanager
def serving(reply: Callable[[dict[str, Any]], str]) -> Iterator[str]:
    """Gives the base URL."""

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self) -> None:
            request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            message = {"role": "assistant", "content": reply(request)}
            choices = [{"index": 0, "finish_reason": "stop", "message": message}]
            body = json.dumps({"object": "chat.completion", "model": request["model"], "choices": choices})
            self.send_response(200)
            self.send_header("Content-Type", "application/json")
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            self.wfile.write(body.encode())

    with on_loopback(Handler) as address:
        yield f"{address}/v1"
