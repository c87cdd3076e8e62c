"""Ends cadscout's own work when Scrapy's engine stops, which would otherwise wait for it."""

import asyncio
from collections.abc import Coroutine
from typing import Any, TypeVar

from scrapy.crawler import Crawler

from cadscout.crawler.http.exchange import ClosingError

T = TypeVar("T")

CHECK_SECONDS = 0.25
"""Scrapy sends no signal when Ctrl-C begins to stop the engine, so its state is looked at this often."""


async def unless_closing(crawler: Crawler, work: Coroutine[Any, Any, T]) -> T:
    """The result of `work`. If the engine stops first, `work` is cancelled and `ClosingError` is raised."""
    task = asyncio.create_task(work)
    try:
        while not task.done():
            await asyncio.wait([task], timeout=CHECK_SECONDS)
            if not (crawler.engine.running or task.done()):
                raise ClosingError
        return task.result()
    finally:
        if task.cancel():
            await asyncio.gather(task, return_exceptions=True)
