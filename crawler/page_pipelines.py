"""Runs each page through the page pipelines.

The built-in ones judge the waiting pages of all sites together, which takes less time and needs no
Scrapy. A chain that the user has changed runs page by page in Scrapy's pipeline manager.
"""

import asyncio
from typing import TYPE_CHECKING, Self

from cadscout.classifiers.category.model import load_category
from cadscout.config import Config
from cadscout.crawler.fingerprint import fingerprint
from cadscout.errors import InputError
from cadscout.pipelines.stages import (
    DescriptionPipeline,
    DownloadsPipeline,
    NamePipeline,
    PageItem,
    ReadingPipeline,
)

if TYPE_CHECKING:
    from scrapy.crawler import Crawler

    from cadscout.crawler.page_manager import PageManager

BATCH_SECONDS = 0.005
"""The waiting pages are judged once no other has joined them for so long."""
BATCH_BLOCKS, BATCH_BYTES = 8_000, 4 << 20
"""With so many blocks of text or bytes together, pages wait no longer, since each holds its parsed tree."""


class PageChain:
    def __init__(self, config: Config, manager: "PageManager | None" = None) -> None:
        load_category(config.category_model)  # A wrong path should fail now, and not after the crawl.
        self._manager = manager
        self._stages = (
            ()
            if manager
            else (DescriptionPipeline(config.description_model), NamePipeline(), ReadingPipeline())
        )
        self._downloads = DownloadsPipeline()
        self._waiting: dict[asyncio.Future[None], PageItem] = {}
        self._timer: asyncio.TimerHandle | None = None
        self.models = fingerprint(config, manager.middlewares if manager else ())
        """Changes whenever a page would be read differently."""
        self.rereads = config.reread
        """The user wants every page and file read again, changed or not."""

    @classmethod
    async def open(cls, crawler: "Crawler", config: Config) -> Self:
        if not config.page_pipelines:
            return cls(config)
        from cadscout.crawler.page_manager import PageManager

        try:
            manager = PageManager.from_crawler(crawler)
        except (ImportError, NameError) as error:
            raise InputError(f"cannot load a page pipeline: {error}") from error
        chain = cls(config, manager)
        await manager.open_spider_async()
        return chain

    async def close_spider_async(self) -> None:
        if self._manager:
            await self._manager.close_spider_async()

    async def process(self, item: PageItem) -> PageItem | None:
        """None if a pipeline dropped the page."""
        if self._manager:
            return await self._manager.process(item)
        loop = asyncio.get_running_loop()
        if self._timer:
            self._timer.cancel()
        judged = loop.create_future()
        self._waiting[judged] = item
        pages = [other.page for other in self._waiting.values()]
        blocks, size = (
            sum(len(one.layout.texts) for one in pages),
            sum(len(one.tree.raw_html) for one in pages),
        )
        if blocks > BATCH_BLOCKS or size > BATCH_BYTES:
            self._judge_waiting()
            judged.result()
        else:
            self._timer = loop.call_later(BATCH_SECONDS, self._judge_waiting)
            await judged
        return self._downloads.process_item(item)

    def _judge_waiting(self) -> None:
        waiting, self._waiting = self._waiting, {}
        self._judge({judged: item for judged, item in waiting.items() if not judged.cancelled()})

    def _judge(self, batch: dict[asyncio.Future[None], PageItem]) -> None:
        try:
            for stage in self._stages if batch else ():
                stage.process_pages(list(batch.values()))
        except Exception as error:
            # One bad page must not fail those that were waiting with it.
            for judged, item in batch.items():
                if len(batch) == 1:
                    judged.set_exception(error)
                else:
                    item.__post_init__()
                    self._judge({judged: item})
        else:
            for judged in batch:
                judged.set_result(None)
