"""Watches a download on its way from the maker, before any of it goes to the visitor."""

import asyncio
from collections.abc import Coroutine
from dataclasses import dataclass
from typing import IO, Any, TypeVar

from fastapi import Request

from cadscout.crawler.archives.ranges import stated_length
from cadscout.crawler.http.exchange import Fetcher, Limit, Reply
from cadscout.errors import CadscoutError

T = TypeVar("T")


@dataclass(slots=True)
class TransferProgress:
    """In bytes. `expected` covers the requests made so far, and is null if the maker states no length."""

    received: int = 0
    expected: int | None = None


class Transfer:
    """A `Fetcher` that counts what another one receives into files."""

    def __init__(self) -> None:
        self._finished = 0
        self._body: IO[bytes] | None = None
        self._length: int | None = None

    def watch(self, fetcher: Fetcher) -> Fetcher:
        self._fetcher = fetcher
        return self

    async def get(self, url: str, *, limit: Limit, into: IO[bytes] | None = None, **options: Any) -> Reply:
        def noting(head: Reply) -> int:
            self._length = stated_length(head)
            return limit(head) if callable(limit) else limit

        self._body, self._length = into, None
        try:
            return await self._fetcher.get(url, limit=noting, into=into, **options)
        finally:
            self._finished, self._body, self._length = self.progress().received, None, None

    def progress(self) -> TransferProgress:
        received = self._finished + (self._body.tell() if self._body else 0)
        return TransferProgress(received, self._length and self._finished + self._length)


async def while_connected(request: Request, work: Coroutine[Any, Any, T]) -> T:
    """The work is given up when the visitor cancels or leaves."""

    async def left() -> None:
        while (await request.receive())["type"] != "http.disconnect":
            pass

    task, leaving = asyncio.create_task(work), asyncio.create_task(left())
    try:
        await asyncio.wait([task, leaving], return_when=asyncio.FIRST_COMPLETED)
        if not task.done():
            raise CadscoutError("the download was cancelled")
        return task.result()
    finally:
        task.cancel()
        leaving.cancel()
        await asyncio.wait([task, leaving])
