"""Serves the sample site on loopback, with the ranges and validators of an ordinary web server."""

import mimetypes
import re
import threading
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from cadscout.demo.website import build_site


class _Server(ThreadingHTTPServer):
    def __init__(self) -> None:
        super().__init__(("127.0.0.1", 0), _Handler)
        self.site = build_site()

    def handle_error(self, request: object, client_address: object) -> None:
        """A crawler hangs up once it has seen enough of a file."""


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True
    server: _Server

    def do_GET(self) -> None:
        path = self.path.partition("?")[0]
        content = self.server.site.get(path)
        if content is None:
            self.send_error(HTTPStatus.NOT_FOUND)
            return
        body = content.encode() if isinstance(content, str) else content
        kind = "text/html" if body.startswith(b"<!doctype") else mimetypes.guess_type(path)[0]
        headers = {"Content-Type": kind or "application/octet-stream", "ETag": f'"{zlib.crc32(body):x}"'}
        status = HTTPStatus.OK
        if self.headers["If-None-Match"] == headers["ETag"]:
            status, body = HTTPStatus.NOT_MODIFIED, b""
        elif part := _requested_part(self.headers.get("Range", ""), len(body)):
            headers["Content-Range"] = f"bytes {part.start}-{part.stop - 1}/{len(body)}"
            status, body = HTTPStatus.PARTIAL_CONTENT, body[part.start : part.stop]
        self.send_response(status)
        for name, value in (headers | {"Content-Length": str(len(body))}).items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, format: str, *args: object) -> None:
        """The crawl reports its own progress."""


def _requested_part(header: str, size: int) -> range | None:
    """Empty or None for a range that cannot be served; HTTP allows the whole body as the answer."""
    match = re.fullmatch(r"bytes=(?:(\d+)-(\d*)|-(\d+))", header)
    if not match:
        return None
    first, last, tail = match.groups()
    return range(size)[-int(tail) :] if tail else range(size)[int(first) : int(last or size) + 1]


@contextmanager
def serving() -> Iterator[str]:
    """Gives the start URL of the sample site, which is up until the block ends."""
    with _Server() as server:
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}/"
        finally:
            server.shutdown()
