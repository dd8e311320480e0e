"""A quiet HTTP server on loopback, for the time of a measurement."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any


class _Server(ThreadingHTTPServer):
    request_queue_size = 128


@contextmanager
def on_loopback(handler: type[BaseHTTPRequestHandler], **options: Any) -> Iterator[str]:
    """Gives the server's address. `options` are the handler's."""
    quiet = type("Quiet", (handler,), {"log_message": lambda *_: None})
    with _Server(("127.0.0.1", 0), partial(quiet, **options)) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()
