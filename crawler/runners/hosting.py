"""Gives the user's own page pipelines the running Scrapy crawler that they are written for."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import Any

from scrapy import Spider
from scrapy.crawler import Crawler

from cadscout.config import Config
from cadscout.crawler.page_pipelines import PageChain
from cadscout.crawler.spider import ManufacturerSpider
from cadscout.errors import CadscoutError

SETTINGS: dict[str, Any] = {
    # A plain event loop can be run again in the same process; Twisted's reactor cannot.
    "TWISTED_REACTOR_ENABLED": False,
    "LOG_VERSIONS": [],
    "EXTENSIONS_BASE": {},
    "SPIDER_MIDDLEWARES_BASE": {},
    "DOWNLOADER_MIDDLEWARES_BASE": {},
}


class _WaitingSpider(Spider):
    """It fetches nothing, and stays open until the crawl beside it is over."""

    name = ManufacturerSpider.name
    opened: asyncio.Future[None]
    over: asyncio.Event

    async def start(self) -> AsyncIterator[Any]:
        self.opened.set_result(None)
        await self.over.wait()
        return
        yield


@asynccontextmanager
async def hosted_chain(config: Config) -> AsyncIterator[PageChain]:
    crawler = Crawler(_WaitingSpider, SETTINGS | config.as_settings())
    opened, over = asyncio.get_running_loop().create_future(), asyncio.Event()
    running = asyncio.create_task(crawler.crawl_async(opened=opened, over=over))
    try:
        await asyncio.wait([opened, running], return_when=asyncio.FIRST_COMPLETED)
        if running.done():
            raise CadscoutError("Scrapy did not start for the page pipelines; the log says why")
        chain = await PageChain.open(crawler, config)
        try:
            yield chain
        finally:
            await chain.close_spider_async()
    finally:
        over.set()
        await crawler.stop_async(mode="fast")
        await running
