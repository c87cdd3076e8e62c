"""The pace at which one host is asked, whichever site's crawl asks."""

import asyncio
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from email.utils import mktime_tz, parsedate_tz

from cadscout.config import Config
from cadscout.crawler.http.exchange import FetchError

FIRST_PENALTY = 0.5
MAX_PENALTY = 10.0
PENALTY_DECAY = 0.6
MAX_STRIKES = 12
"""After this many refusals or outages in a row, the host is left alone for `max_wait`."""


class Host:
    def __init__(self, config: Config) -> None:
        self.crawl_delay = 0.0
        self._config = config
        self._slots = asyncio.Semaphore(config.concurrency)
        self._last_start = -float("inf")
        self._paused_until = 0.0
        self._closed_until = 0.0
        self._closed_because = ""
        self._penalty = 0.0
        self._strikes = 0

    @asynccontextmanager
    async def turn(self) -> AsyncIterator[None]:
        async with self._slots:
            while (wait := self._wait()) > 0:
                await asyncio.sleep(wait)
            self._last_start = time.monotonic()
            yield

    def answered(self) -> None:
        self._strikes = 0
        self._penalty *= PENALTY_DECAY

    def back_off(self, cause: str, retry_after: str | None = None) -> None:
        now, asked = time.monotonic(), seconds_asked(retry_after)
        self._strikes += 1
        # A server that names its pause knows better than our guess.
        self._penalty = min(max(2 * self._penalty, FIRST_PENALTY), MAX_PENALTY, asked or MAX_PENALTY)
        if asked > self._config.max_wait:
            self._closed_until, self._closed_because = (
                now + asked,
                f"{cause} and asks for a pause of {asked:.0f} s",
            )
        elif self._strikes >= MAX_STRIKES:
            self._closed_until, self._closed_because = (
                now + self._config.max_wait,
                f"{cause}, again and again",
            )
        self._paused_until = max(self._paused_until, now + max(asked, self._penalty))

    def _wait(self) -> float:
        now = time.monotonic()
        if now < self._closed_until:
            raise FetchError(self._closed_because)
        if self.crawl_delay > self._config.max_wait:
            raise FetchError(
                f"robots.txt asks for {self.crawl_delay:g} s between requests, more than we wait"
            )
        gap = max(self._config.delay, self.crawl_delay, self._penalty if self._penalty > 0.01 else 0)
        return max(self._paused_until, self._last_start + gap) - now


def seconds_asked(retry_after: str | None) -> float:
    """`Retry-After` holds seconds or a date."""
    text = (retry_after or "").strip()
    with suppress(ValueError, OverflowError):
        if date := parsedate_tz(text):
            return max(0.0, mktime_tz(date) - time.time())
        return max(0.0, float(text))
    return 0.0
