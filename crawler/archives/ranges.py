"""A file on a server, read through ranges where the server allows it."""

import asyncio
import re
from abc import ABC, abstractmethod
from collections.abc import Awaitable, Callable, Mapping
from contextlib import ExitStack
from tempfile import SpooledTemporaryFile
from typing import IO, TypeVar

from cadscout.crawler.http.exchange import Fetcher, FetchError, Limit, Reply
from cadscout.crawler.http.transport import PassingError, TooSlowError
from cadscout.pipelines.archives.limits import (
    IN_MEMORY_BYTES,
    MAX_STREAMED_BYTES,
    ArchiveError,
    UnreadableError,
)
from cadscout.pipelines.archives.sparse import MissingBytesError, Span, SparseFile
from cadscout.pipelines.cad.forms import Submission

T = TypeVar("T")

MIN_SPAN = 1 << 17
BRIDGED_GAP = 1 << 18
"""Spans closer than this are fetched as one: a request, with its pause, costs more than the gap."""
PASSING_STATUSES = frozenset([202, 408, 425, 429, *range(500, 600)]) - {501}
ATTEMPTS = 3
_SUFFIX_REFUSED = (400, 416, 501)
"""How a server that knows no ranges from the end of a file answers one."""
_CONTENT_RANGE = re.compile(r"bytes[ =](\d{1,19})-(\d{1,19})/(\d{1,19})")


class ChangedError(FetchError):
    """The file was replaced between two reads."""


class TooManyRequestsError(UnreadableError):
    """Reading on would take more requests than were allowed."""


class BadRangeError(FetchError):
    """The server refuses or botches ranges. A plain request may still give the file."""


class RemoteContent(ABC):
    """Bytes that are fetched as a reader comes to need them."""

    content: SparseFile
    requests = 0

    @abstractmethod
    async def fetch(self, start: int, end: int) -> None:
        """Bring a span into `content`."""

    async def read(self, reader: Callable[[SparseFile], T], max_requests: int | None = None) -> T:
        """Run `reader` in a thread, again and again, fetching what it finds missing."""
        while True:
            try:
                return await asyncio.to_thread(reader, self.content)
            except MissingBytesError as error:
                spans = _joined(error.spans, self.content.size)
            for span in spans:
                if max_requests is not None and self.requests >= max_requests:
                    raise TooManyRequestsError(
                        f"listing it takes more than the limit of {max_requests} requests"
                    )
                await self.fetch(*span)


class RemoteFile(RemoteContent):
    """Use it in a `with` block, which holds the fetched bytes, and call `open` first."""

    def __init__(
        self, fetcher: Fetcher, request: Submission, referer: str | None = None, *, ranges: bool = True
    ) -> None:
        self.fetcher, self.request, self.referer = fetcher, request, referer
        self.url, self.ranges = request.url, ranges
        self.reply = Reply(self.url, 0, {})
        """The first answer, which the later ones must agree with."""
        self.size: int | None = None
        self.content = SparseFile(0)
        self._stack = ExitStack()

    def __enter__(self) -> "RemoteFile":
        return self

    def __exit__(self, *_: object) -> None:
        self._stack.close()

    async def open(
        self, wanted: str | None, limit: Callable[[Reply], int], conditions: Mapping[str, str]
    ) -> None:
        """Ask for the range `wanted`. `limit` says how much to take of a server that sends it all."""
        is_post = self.request.body is not None
        ranged = await self._open_range(wanted, limit, conditions) if wanted and self.can_range else None
        self.reply, body = ranged or await self._get({} if is_post else conditions, limit)
        if is_post and self.reply.url != self.url:
            # The form led to the file's own address, so it need not be sent again for more of the file.
            self.request = Submission(self.reply.url)
        span, received = _span_of(self.reply), body.seek(0, 2)
        self.size = span[2] if span else received if self.reply.complete else stated_length(self.reply)
        # A body of unknown length is taken to go on, so that reading past its start fetches it whole.
        self.content = SparseFile(MAX_STREAMED_BYTES if self.size is None else self.size)
        self.content.add(span[0] if span else 0, body)

    @property
    def can_range(self) -> bool:
        return self.ranges and self.request.body is None

    async def _open_range(
        self, wanted: str, limit: Callable[[Reply], int], conditions: Mapping[str, str]
    ) -> tuple[Reply, IO[bytes]] | None:
        """None if a plain request must be made instead."""
        try:
            reply, body = await self._get({"Range": f"bytes={wanted}", **conditions}, limit)
        except BadRangeError:
            self.ranges = False
            return None
        if reply.status in _SUFFIX_REFUSED and wanted.startswith("-"):
            return None
        # Any error may be meant for the range alone, so only a plain request can show that a file is gone.
        if reply.status >= 400 or not _is_sound(reply, body, limit(reply)):
            self.ranges = False
            return None
        return reply, body

    def start(self, most: int) -> bytes:
        """As many of the first bytes as are at hand, up to `most`."""
        return self.content.at(0, min(most, self.content.held_from_start))

    def holds(self, start: int, end: int) -> bool:
        try:
            self.content.require(start, end)
        except MissingBytesError:
            return False
        return True

    async def fetch(self, start: int, end: int) -> None:
        """Get a span. A server may send less than was asked for, or the whole file."""
        end = min(end, self.content.size)
        if self.holds(start, end):
            return
        if end - start > MAX_STREAMED_BYTES:
            raise _too_large()
        is_ranged = self.size is not None and self.can_range
        headers = {"Range": f"bytes={start}-{end - 1}"} if is_ranged else {}
        if headers and (etag := self.reply.headers.get("etag", "")).startswith('"'):
            headers["If-Range"] = etag
        reply, body = await self._get(
            headers, lambda reply: end - start + 1 if reply.status == 206 else whole_limit(reply)
        )
        span = _span_of(reply)
        if reply.status not in (200, 206) or not _is_sound(reply, body, end - start + 1):
            raise BadRangeError(f"{self.url}: the server does not send the rest of the file")
        if not span:
            self._take_whole(reply, body)
        elif span[2] == self.size and self._is_same(reply):
            self.content.add(span[0], body)
            if not self.holds(start, start + 1) or (not reply.complete and not self.holds(start, end)):
                raise BadRangeError(f"{self.url}: the server did not send the range that was asked for")
            if not self.holds(start, end):
                await self.fetch(span[1], end)
        else:
            raise ChangedError(f"{self.url} changed while it was being read")

    def _take_whole(self, reply: Reply, body: IO[bytes]) -> None:
        """A whole body agrees with itself, so it replaces all that was read before."""
        if not reply.complete:
            if max(stated_length(reply) or 0, body.seek(0, 2)) >= MAX_STREAMED_BYTES:
                raise _too_large()
            raise CutOffError("the download is cut off")
        if reply.headers.get("content-type") != self.reply.headers.get("content-type"):
            raise ChangedError(f"{self.url} changed while it was being read")
        self.reply, self.content = reply, SparseFile.of(body)
        self.size = self.content.size

    def _is_same(self, reply: Reply) -> bool:
        return reply.headers.get("etag") == self.reply.headers.get("etag") and modified(reply) == modified(
            self.reply
        )

    async def _get(self, headers: Mapping[str, str], limit: Limit) -> tuple[Reply, IO[bytes]]:
        self.requests += 1
        body = self._stack.enter_context(SpooledTemporaryFile(IN_MEMORY_BYTES))  # noqa: SIM115
        # Offsets count the file's own bytes, so it must come uncompressed.
        sent = {"Accept-Encoding": "identity", **self.request.headers, **headers}
        try:
            reply = await self.fetcher.get(
                self.request.url,
                limit=limit,
                headers=sent,
                into=body,
                referer=self.referer,
                form=self.request.body,
            )
        except PassingError as error:
            # Some firewalls hang up on a request for a range.
            if "Range" in headers and not isinstance(error, TooSlowError):
                raise BadRangeError(str(error)) from error
            raise
        if reply.status in PASSING_STATUSES:
            is_suspect = "Range" in headers and reply.status == 500
            raise (BadRangeError if is_suspect else FetchError)(
                f"{self.url}: the server answers {reply.status}"
            )
        return reply, body


async def with_attempts(url: str, work: Callable[[bool], Awaitable[T]]) -> T:
    """Start again on a file that changes between two reads. `work` is told whether to use ranges."""
    ranges = True
    for left in reversed(range(ATTEMPTS)):
        try:
            return await work(ranges and left > 0)
        except BadRangeError:
            if not (ranges and left):
                raise
            ranges = False
        except ChangedError:
            continue
    raise FetchError(f"{url} keeps changing while it is being read")


class CutOffError(ArchiveError):
    """The server broke off before the end of the file."""


def stated_length(reply: Reply) -> int | None:
    length = reply.headers.get("content-length", "")
    return int(length) if re.fullmatch("[0-9]{1,19}", length) else None


def modified(reply: Reply) -> str | None:
    """Last-Modified, unless a download script just gave the time of day."""
    stamp = reply.headers.get("last-modified")
    return None if stamp and stamp[:-7] == reply.headers.get("date", "")[:-7] else stamp


def whole_limit(reply: Reply) -> int:
    return (
        MAX_STREAMED_BYTES if reply.status == 200 and (stated_length(reply) or 0) < MAX_STREAMED_BYTES else 0
    )


def _too_large() -> UnreadableError:
    return UnreadableError(
        f"it would have to be fetched whole, and is past the limit of {MAX_STREAMED_BYTES >> 30} GB"
    )


def _span_of(reply: Reply) -> tuple[int, int, int] | None:
    """Start, end and total size of a partial answer."""
    match = _CONTENT_RANGE.match(reply.headers.get("content-range", "")) if reply.status == 206 else None
    return (int(match[1]), int(match[2]) + 1, int(match[3])) if match else None


def _is_sound(reply: Reply, body: IO[bytes], limit: int) -> bool:
    """Whether an answer to a range holds the bytes that it claims to. `limit` is where we stopped it."""
    received, span = body.seek(0, 2), _span_of(reply)
    if reply.status != 206:
        claimed = _CONTENT_RANGE.match(reply.headers.get("content-range", ""))
        length = received if reply.complete else stated_length(reply)
        return reply.status != 200 or not claimed or length == int(claimed[3])
    if span is None or not span[0] < span[1] <= span[2]:
        return False
    return received == span[1] - span[0] or limit <= received < span[1] - span[0]


def _joined(spans: list[Span], size: int) -> list[Span]:
    joined: list[Span] = []
    for start, end in sorted(spans):
        if joined and start - joined[-1][1] <= BRIDGED_GAP:
            joined[-1] = joined[-1][0], max(end, joined[-1][1])
        else:
            joined.append((start, end))
    return [(start, min(size, max(end, start + MIN_SPAN))) for start, end in joined]
