"""robots.txt as RFC 9309 reads it."""

import asyncio
import time
from collections.abc import Awaitable, Callable

from protego import Protego

from cadscout.crawler.http.exchange import FetchError, RefusedError, Reply

PRODUCT_TOKEN = "cadscout"
MAX_BYTES = 2 << 20
RULES_SECONDS = 24 * 3600
OUTAGE_SECONDS = 60


class RedirectLoopError(FetchError):
    """More redirects than the limit."""


class Robots:
    """The rules of one origin, fetched when first needed and again when stale."""

    def __init__(self, origin: str) -> None:
        self._url = f"{origin}/robots.txt"
        self._lock = asyncio.Lock()
        self._rules = Protego.parse("")
        self._outage: FetchError | None = None
        self._fresh_until = 0.0

    async def rules(self, get: Callable[[str, int], Awaitable[Reply]]) -> Protego:
        """Raises FetchError while the file is unreachable, which means: stay out."""
        async with self._lock:
            if time.monotonic() >= self._fresh_until:
                try:
                    self._rules, self._outage = _parse(await get(self._url, MAX_BYTES)), None
                except RedirectLoopError:
                    self._rules, self._outage = Protego.parse(""), None
                except RefusedError:
                    raise
                except FetchError as error:
                    self._outage = error
                self._fresh_until = time.monotonic() + (OUTAGE_SECONDS if self._outage else RULES_SECONDS)
        if self._outage:
            raise type(self._outage)(str(self._outage))
        return self._rules


def _parse(reply: Reply) -> Protego:
    if reply.status >= 500 or reply.status == 429:
        raise FetchError(f"robots.txt answers {reply.status}, which means stay out")
    if reply.status >= 300:
        return Protego.parse("")
    if not reply.complete and len(reply.body) <= MAX_BYTES:
        raise FetchError("robots.txt breaks off, which means stay out")
    return Protego.parse(reply.body.decode("utf-8-sig", "replace"))
