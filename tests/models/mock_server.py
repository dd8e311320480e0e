"""An OpenAI-compatible server on loopback, whose replies a function decides."""

import base64
import io
import json
import math
import re
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread
from types import SimpleNamespace

from PIL import Image


class Request:
    def __init__(self, body, headers):
        self.body, self.headers = body, headers
        picture, text = body["messages"][0]["content"]
        self.url, self.text = picture["image_url"]["url"], text["text"]
        self.captions = re.findall(r'^[AB]\. (.*)|show "(.*)"\?', self.text, re.M)
        self.captions = ["".join(groups) for groups in self.captions]  # one, or A and B

    @property
    def data(self):
        return base64.b64decode(self.url.partition(",")[2])

    @property
    def pixels(self):
        return Image.open(io.BytesIO(self.data))


def completion(text, chances=None, finish="stop", refusal=None):
    """`chances` are those of the first token's candidates."""
    choice = {"message": {"role": "assistant", "content": text, "refusal": refusal}, "finish_reason": finish}
    if chances:
        top = [{"token": token, "logprob": math.log(p) if p else -9999} for token, p in chances.items()]
        first = max(top, key=lambda candidate: candidate["logprob"])
        choice["logprobs"] = {"content": [first | {"top_logprobs": top}]}
    return {"choices": [choice], "usage": {"prompt_tokens": 100, "completion_tokens": 2}}


def yes(chance):
    return completion("Yes" if chance >= 0.5 else "No", {"Yes": chance, "No": 1 - chance})


def error(status, message="", **headers):
    return status, {"error": {"message": message}}, {k.replace("_", "-"): v for k, v in headers.items()}


@contextmanager
def serve(answer):
    """`answer` takes a `Request`, and gives a completion, a body's bytes or an `error`."""
    requests = []

    class Handler(BaseHTTPRequestHandler):
        protocol_version = "HTTP/1.1"
        disable_nagle_algorithm = True

        def handle(self):
            with suppress(ConnectionError):  # a client that was killed
                super().handle()

        def do_POST(self):
            request = Request(json.loads(self.rfile.read(int(self.headers["Content-Length"]))), self.headers)
            requests.append(request)
            reply = answer(request)
            status, body, headers = reply if isinstance(reply, tuple) else (200, reply, {})
            data = body if isinstance(body, bytes) else json.dumps(body).encode()
            self.send_response(status)
            for name, value in {
                "Content-Type": "application/json",
                "Content-Length": len(data),
                **headers,
            }.items():
                self.send_header(name, str(value))
            self.end_headers()
            self.wfile.write(data)

        def log_message(self, *_):
            pass

    class Server(ThreadingHTTPServer):
        request_queue_size = 128

    with Server(("127.0.0.1", 0), Handler) as server:
        Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield SimpleNamespace(url=f"http://127.0.0.1:{server.server_port}/v1", requests=requests)
        finally:
            server.shutdown()
