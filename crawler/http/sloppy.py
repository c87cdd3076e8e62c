"""Connections for servers whose headers aiohttp refuses and browsers accept.

The lines that a browser would skip are taken out before aiohttp's parser sees them. So is the stated
length, which may be wrong or stated twice: each connection serves one request, and its end ends the body.
These connections also send the header bytes that aiohttp cannot.
"""

import asyncio
import re
from functools import partial
from typing import Any

import aiohttp
from aiohttp.client_proto import ResponseHandler

from cadscout.crawler.http.raw_bytes import RestoringTransport

STATED_LENGTH = "x-stated-length"
"""The name under which `Content-Length` reaches the reader."""
MAX_HEAD_BYTES = 256 << 10
_END_OF_HEAD = re.compile(rb"\n\r?\n")
_HEADER = re.compile(rb"([\w!#$%&'*+.^`|~-]+)[ \t]*:([^\0\r]*)\r?")
_INTERIM = re.compile(rb"\S+ +1\d\d")


class SloppyConnector(aiohttp.TCPConnector):
    def __init__(self, **options: Any) -> None:
        super().__init__(force_close=True, **options)
        # aiohttp has no public way to choose the protocol of its connections.
        self._factory = partial(_Mending, loop=asyncio.get_running_loop())  # type: ignore[assignment]


class _Mending(ResponseHandler):
    _head: bytes | None = b""
    """What has come of the headers; None once the body has begun."""

    def connection_made(self, transport: Any) -> None:
        super().connection_made(RestoringTransport(transport))  # type: ignore[arg-type]

    def data_received(self, data: bytes) -> None:
        if self._head is None:
            super().data_received(data)
            return
        self._head = (self._head + data).lstrip()
        head, *rest = _END_OF_HEAD.split(self._head, maxsplit=1)
        if rest and _INTERIM.match(head):
            self._head = b""
            self.data_received(rest[0])
        elif rest or len(head) > MAX_HEAD_BYTES:
            self._head = None
            super().data_received(_mended(head) + rest[0] if rest else head + b"\0")


def _mended(head: bytes) -> bytes:
    status, *lines = head.split(b"\n")
    kept = {b" ".join(status.split()): None}
    for header in filter(None, map(_HEADER.fullmatch, lines)):
        name = STATED_LENGTH.encode() if header[1].lower() == b"content-length" else header[1]
        kept[name + b":" + header[2]] = None
    return b"\r\n".join([*kept, b"", b""])
