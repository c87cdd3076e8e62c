"""Takes in a response's body: decompressed as leniently as a browser does it, and cut off at a limit."""

import io
import sys
import zlib
from collections.abc import Iterable, Iterator
from http import HTTPStatus
from typing import IO, Any

import brotli

from cadscout.crawler.http.exchange import Limit, Reply

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

PIECE_BYTES = 1 << 20
"""Decompressed at a time, so that a body which expands without end passes its limit by little."""
CODINGS = ("gzip", "x-gzip", "deflate", "br", "zstd")
MAX_CODINGS = 2
"""A cache in front of a server sometimes compresses a page a second time."""
MAX_GZIP_STREAMS = 1000
TAIL_BYTES = 2048
_PLAIN_GZIP_HEADER, _GZIP_HEADER_BYTES, _GZIP_TRAILER_BYTES = b"\x1f\x8b\x08\x00", 10, 8


def join_headers(pairs: Iterable[tuple[bytes, bytes]]) -> dict[str, str]:
    """A `Reply`'s headers. Where every value of a repeated header counts, each stands on its own line."""
    headers: dict[str, str] = {}
    for raw_name, raw_value in pairs:
        name, value = raw_name.decode("latin-1").lower(), raw_value.decode("latin-1")
        repeats = name in headers and name in ("set-cookie", "x-robots-tag", "content-encoding")
        headers[name] = f"{headers[name]}\n{value}" if repeats else value
    return headers


class Body:
    """Fills in `reply` from the chunks that arrive. With `into`, they go to that file."""

    def __init__(self, reply: Reply, limit: Limit, into: IO[bytes] | None = None) -> None:
        named = reply.headers.get("content-encoding", "").lower().replace(",", " ").split()
        self._decoders = [_Decoder(name) for name in reversed(named) if name in CODINGS][:MAX_CODINGS]
        if named:
            # These count the encoded bytes. Some stores keep a file gzipped, whatever is asked for.
            stale = ("content-encoding", *(("content-length", "content-range") if self._decoders else ()))
            reply.headers = {name: value for name, value in reply.headers.items() if name not in stale}
        if reply.status == HTTPStatus.NON_AUTHORITATIVE_INFORMATION:
            # A proxy on the way says so of a body that it has touched.
            reply.status = 200
        self.limit = limit(reply) if callable(limit) else limit
        self.size = 0
        self._reply, self._into, self._sink = reply, into, into or io.BytesIO()
        self._is_damaged = False
        self._sink.seek(0)
        self._sink.truncate()

    @property
    def wants_more(self) -> bool:
        return self.size <= self.limit and not self._is_damaged

    @property
    def has_ended(self) -> bool:
        """Compressed data shows its own end, whatever length was stated and whatever follows it."""
        return bool(self._decoders) and self._decoders[-1].has_ended

    def add(self, chunk: bytes) -> None:
        pieces: Iterable[bytes] = [chunk]
        for decoder in self._decoders:
            pieces = decoder.decode(pieces)
        try:
            for piece in pieces:
                self.size += self._sink.write(piece)
                if self.size > self.limit:
                    return
        except (zlib.error, brotli.error, zstd.ZstdError):
            self._is_damaged = True

    def finish(self, transfer_ended: bool) -> Reply:
        """`transfer_ended` says that all bytes came which the server had announced."""
        reply = self._reply
        if self._into is None and isinstance(self._sink, io.BytesIO):
            reply.body = self._sink.getvalue()
        if self._is_damaged or any(decoder.is_decoding for decoder in self._decoders):
            reply.complete = self.has_ended
        else:
            reply.complete = transfer_ended
        if not reply.complete and self.wants_more:
            # A page that has reached its closing tag is whole, even if its stated length is wrong.
            reply.complete = b"</html>" in reply.body[-TAIL_BYTES:].lower()
        return reply


class _Decoder:
    """Undoes one content coding. Its first bytes tell which variant a server means by the name."""

    def __init__(self, coding: str) -> None:
        self._coding = coding
        self._library: Any = None
        self._is_plain = False
        self._after_end, self._streams_left = b"", MAX_GZIP_STREAMS if "gzip" in coding else 0
        self.has_ended = False

    @property
    def is_decoding(self) -> bool:
        return self._library is not None

    def decode(self, chunks: Iterable[bytes]) -> Iterator[bytes]:
        for chunk in chunks:
            while chunk := self._next_member(chunk) if self.has_ended else chunk:
                if self._library is None and not self._is_plain:
                    chunk = self._begin(chunk)
                if self._is_plain:
                    yield chunk
                while self.is_decoding and not self.has_ended and (piece := self._step(chunk)):
                    chunk = b""
                    yield piece
                chunk = getattr(self._library, "unused_data", b"") if self.has_ended else b""
            if self.has_ended and not self._streams_left:
                return

    def _next_member(self, chunk: bytes) -> bytes:
        """A page that is put together from cached parts may be several gzip streams. All else is dropped."""
        self._after_end = self._after_end + chunk if self._streams_left else b""
        start = self._after_end.find(_PLAIN_GZIP_HEADER[:3], 0, _GZIP_TRAILER_BYTES + 3)
        if start < 0:
            if len(self._after_end) >= _GZIP_TRAILER_BYTES + 3:
                self._streams_left = 0
            return b""
        self._streams_left -= 1
        member, self._after_end = self._after_end[start:], b""
        self._library, self.has_ended = None, False
        return member

    def _begin(self, chunk: bytes) -> bytes:
        if self._coding == "br":
            self._library = brotli.Decompressor()
        elif self._coding == "zstd":
            self._library = zstd.ZstdDecompressor()
        elif chunk.startswith(_PLAIN_GZIP_HEADER) and len(chunk) >= _GZIP_HEADER_BYTES:
            # Read as bare deflate, since browsers do not mind a gzip trailer that is wrong or missing.
            self._library = zlib.decompressobj(-zlib.MAX_WBITS)
            return chunk[_GZIP_HEADER_BYTES:]
        elif chunk[0] == 0x1F or (self._coding == "deflate" and chunk[0] & 0x0F == zlib.DEFLATED):
            self._library = zlib.decompressobj(32 + zlib.MAX_WBITS)
        elif self._coding == "deflate":
            self._library = zlib.decompressobj(-zlib.MAX_WBITS)
        else:
            self._is_plain = True
        return chunk

    def _step(self, chunk: bytes) -> bytes:
        library = self._library
        if self._coding == "br":
            piece: bytes = library.process(chunk, output_buffer_limit=PIECE_BYTES)
            self.has_ended = library.is_finished()
        else:
            piece = library.decompress(getattr(library, "unconsumed_tail", b"") + chunk, PIECE_BYTES)
            self.has_ended = library.eof
        return piece
