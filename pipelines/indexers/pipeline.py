"""The item pipeline that feeds an index during a crawl."""

import asyncio
import logging
from threading import Event, Thread
from typing import TYPE_CHECKING, Any, Self

from cadscout.errors import CadscoutError
from cadscout.pipelines.catalog.catalog import Catalog
from cadscout.pipelines.config import Config
from cadscout.pipelines.indexers.updating import index_address, update_index
from cadscout.pipelines.items import Product

if TYPE_CHECKING:
    from scrapy.crawler import Crawler

logger = logging.getLogger(__name__)
GATHER_SECONDS = 2
"""A site's products come in a burst, which one update serves."""
RETRY_SECONDS = 60


class IndexPipeline:
    """Items pass unchanged. A Product is the sign to send, from the catalogue, whatever the index lacks.

    That happens in a thread, so a slow or absent engine never holds up or ends a crawl.
    """

    def __init__(self, crawler: "Crawler") -> None:
        self._crawler, self._config = crawler, Config.load(crawler.settings)
        # A mistyped URL is refused before the crawl, not after it.
        index_address(self._config)
        self._due, self._closing = Event(), Event()
        self._thread = Thread(target=self._work, name="cadscout-index", daemon=True)

    @classmethod
    def from_crawler(cls, crawler: "Crawler") -> Self:
        return cls(crawler)

    def open_spider(self) -> None:
        self._thread.start()

    def process_item(self, item: Any) -> Any:
        if isinstance(item, Product):
            self._due.set()
        return item

    async def close_spider(self) -> None:
        self._closing.set()
        await asyncio.to_thread(self._thread.join)

    def _work(self) -> None:
        pause = GATHER_SECONDS
        while not self._closing.wait(pause):
            if self._due.is_set():
                self._due.clear()
                pause = GATHER_SECONDS if self._update() else RETRY_SECONDS
        self._update()

    def _update(self) -> bool:
        stats = self._crawler.stats
        try:
            with Catalog(self._config.catalog) as catalog:
                report = update_index(catalog, self._config.index, key=self._config.index_key)
        except CadscoutError as error:
            logger.warning("%s. The next update sends what is missing.", error)
            stats.inc_value("cadscout/index/failures")
            self._due.set()
            return False
        logger.log(logging.WARNING if report.rejected else logging.INFO, "%s", report.summary())
        stats.inc_value("cadscout/index/sent", report.sent)
        stats.inc_value("cadscout/index/removed", report.removed)
        stats.set_value("cadscout/index/rejected", len(report.rejected))
        return not report.rejected
