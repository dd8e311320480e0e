"""A mirror on loopback whose replies can be made to fail."""

import hashlib
import re
from collections import defaultdict
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


class Mirror(ThreadingHTTPServer):
    def __init__(self, files):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.files = files
        self.faults = defaultdict(list)  # by path, one for each coming request: a status, a body or a name
        self.requests = []  # each GET's path and first byte
        self.url = f"http://127.0.0.1:{self.server_port}"

    def starts(self, path):
        return [start for requested, start in self.requests if requested == path]


class _Handler(BaseHTTPRequestHandler):
    def log_message(self, *arguments):
        pass

    def do_HEAD(self):
        self.reply(200, {"Content-Length": len(self.server.files[self.path[1:]])})

    def do_GET(self):
        path = self.path[1:]
        start = int(re.sub(r"\D", "", self.headers.get("Range", "0")))
        self.server.requests.append((path, start))
        fault = self.server.faults[path].pop(0) if self.server.faults[path] else None
        if fault == "hang up":
            return
        if isinstance(fault, int) or path not in self.server.files:
            self.reply(fault or 404, {}, b"<html>Sorry</html>")
            return
        body = fault if isinstance(fault, bytes) else self.server.files[path]
        headers = {"ETag": f'"{hashlib.sha256(body).hexdigest()}"'}
        ranged = start and fault != "ignore range" and self.headers["If-Range"] == headers["ETag"]
        if ranged:
            start -= fault == "wrong piece"
            headers["Content-Range"] = f"bytes {start}-{len(body) - 1}/{len(body)}"
            body = body[start:]
        if fault != "cut without length":
            headers["Content-Length"] = len(body)
        self.reply(
            206 if ranged else 200, headers, body[:20] if fault in ("cut", "cut without length") else body
        )

    def reply(self, status, headers, body=b""):
        self.send_response(status)
        for name, value in headers.items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(body)
