"""Sends header bytes that are not UTF-8, such as those of a cookie in Latin-1.

aiohttp takes headers as text and writes them as UTF-8. So each such byte goes through it as a character
for private use, and is put back on its way to the socket.
"""

import asyncio
import re
from collections.abc import Iterable
from typing import Any

_STAND_INS = {0xDC00 + byte: 0xF700 + byte for byte in range(0x80, 0x100)}
_ESCAPES = {stand_in: escape for escape, stand_in in _STAND_INS.items()}
_STAND_IN = re.compile(r"[\uf780-\uf7ff]")


def header_text(raw: bytes) -> str:
    return raw.decode(errors="surrogateescape").translate(_STAND_INS)


def has_raw_bytes(text: str) -> bool:
    return not text.isascii() and bool(_STAND_IN.search(text))


class RestoringTransport:
    """Wraps a connection that serves one request, whose headers come in the first write."""

    def __init__(self, transport: asyncio.Transport) -> None:
        self._transport, self._is_first = transport, True

    def __getattr__(self, name: str) -> Any:
        return getattr(self._transport, name)

    def write(self, data: bytes) -> None:
        if self._is_first:
            head, *rest = data.partition(b"\r\n\r\n")
            data = b"".join([head.decode().translate(_ESCAPES).encode(errors="surrogateescape"), *rest])
        self._is_first = False
        self._transport.write(data)

    def writelines(self, chunks: Iterable[bytes]) -> None:
        self.write(b"".join(chunks))
