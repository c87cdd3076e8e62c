"""A real web server on loopback, with ranges, validators and a log of what it was asked."""

import io
import re
import threading
import time
import zipfile
import zlib
from dataclasses import dataclass, field
from email.message import Message
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import unquote


@dataclass
class Resource:
    body: bytes | str = b""
    content_type: str = "text/html; charset=utf-8"
    status: int = 200
    headers: dict = field(default_factory=dict)
    cut_after: int | None = None
    """Hang up after this many bytes of the body."""


@dataclass
class Hit:
    path: str
    headers: Message
    time: float
    status: int = 0
    form: bytes | None = None
    """The body of a POST."""


def redirect(location, status=302):
    return Resource(status=status, headers={"Location": location})


def zipped(members):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, body in members.items():
            archive.writestr(zipfile.ZipInfo(name), body)
    return Resource(buffer.getvalue(), "application/zip")


class Server(ThreadingHTTPServer):
    """`routes` maps a path, with or without its query, to HTML, a Resource, or a function of the Hit."""

    daemon_threads = True
    request_queue_size = 256

    def __init__(self, routes=None, address="127.0.0.1", tls=None, poll=0.02):
        super().__init__((address, 0), Handler)
        if tls:
            self.socket = tls.wrap_socket(self.socket, server_side=True)
        self.url = f"http{'s' if tls else ''}://{address}:{self.server_port}"
        self.routes = dict(routes or {})
        self.ranges = True
        self.validators = True
        self.hits = []
        self.bytes_sent = 0
        threading.Thread(target=self.serve_forever, args=(poll,), daemon=True).start()

    @property
    def paths(self):
        return [hit.path for hit in self.hits]

    def stop(self):
        self.shutdown()
        self.server_close()

    def handle_error(self, request, client_address):
        """Clients hang up on purpose."""


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_POST(self):
        self.do_GET(self.rfile.read(int(self.headers["Content-Length"] or 0)))

    def do_GET(self, form=None):
        hit = Hit(unquote(self.path), self.headers, time.monotonic(), form=form)
        self.server.hits.append(hit)
        routes = self.server.routes
        found = routes.get(
            hit.path, routes.get(hit.path.partition("?")[0], Resource("Not found", status=404))
        )
        found = found(hit) if callable(found) else found
        resource = found if isinstance(found, Resource) else Resource(found)
        hit.status, headers, body = self.answer(resource)
        self.send_response(hit.status)
        for name, value in ({"Content-Length": len(body)} | headers).items():
            self.send_header(name, str(value))
        self.end_headers()
        body = body[: resource.cut_after]
        self.close_connection |= resource.cut_after is not None
        for at in range(0, len(body), 1 << 16):
            self.server.bytes_sent += self.wfile.write(body[at : at + (1 << 16)])

    def answer(self, resource):
        body = resource.body.encode() if isinstance(resource.body, str) else resource.body
        headers = {"ETag": f'"{zlib.crc32(body):08x}"'} if self.server.validators else {}
        headers |= {"Content-Type": resource.content_type} | resource.headers
        if resource.status != 200:
            return resource.status, headers, body
        validators = {headers.get("ETag"), headers.get("Last-Modified")} - {None}
        if (self.headers["If-None-Match"] or self.headers["If-Modified-Since"]) in validators:
            return 304, headers, b""
        wanted = re.fullmatch(r"bytes=(\d*)-(\d*)", self.headers["Range"] or "")
        if not (wanted and self.server.ranges and self.headers["If-Range"] in {None, *validators}):
            return 200, headers, body
        first = int(wanted[1]) if wanted[1] else max(0, len(body) - int(wanted[2]))
        last = min(int(wanted[2]), len(body) - 1) if wanted[1] and wanted[2] else len(body) - 1
        if first >= len(body):
            return 416, {"Content-Range": f"bytes */{len(body)}"}, b""
        return 206, headers | {"Content-Range": f"bytes {first}-{last}/{len(body)}"}, body[first : last + 1]

    def log_message(self, *args):
        pass
