"""Feeds an index during a crawl. It works in a thread, so a slow or absent engine holds nothing up."""

import asyncio
import logging
from threading import Event, Thread
from typing import TYPE_CHECKING, Any, Self

from cadscout.catalog.catalog import Catalog
from cadscout.config import Config
from cadscout.errors import CadscoutError
from cadscout.indexers.updating import IndexReport, index_address, update_index
from cadscout.pipelines.items import Product

if TYPE_CHECKING:
    from scrapy.crawler import Crawler

logger = logging.getLogger(__name__)
GATHER_SECONDS = 2
"""Products come in bursts, each of which one update serves."""
RETRY_SECONDS = 60


class Feeder:
    """Sends whatever the index lacks, so it also makes up for earlier runs."""

    def __init__(self, config: Config) -> None:
        self._config = config
        self._total = IndexReport(str(index_address(config)))
        self._due, self._stopped = Event(), Event()
        self._thread = Thread(target=self._work, name="cadscout-index", daemon=True)

    def notify(self) -> None:
        """The catalogue has new products."""
        self._due.set()
        if self._thread.ident is None:
            self._thread.start()

    def stop(self) -> None:
        self._stopped.set()

    def finish(self) -> IndexReport:
        """One last update. Gives the sum of all, with the faults of the last."""
        self.stop()
        if self._thread.ident is not None:
            self._thread.join()
        self._update()
        return self._total

    def _work(self) -> None:
        pause = GATHER_SECONDS
        while not self._stopped.wait(pause):
            if self._due.is_set():
                self._due.clear()
                self._update()
                pause = GATHER_SECONDS if self._total.is_whole else RETRY_SECONDS
                if not self._total.is_whole:
                    logger.warning("%s", self._total.summary())
                    self._due.set()

    def _update(self) -> None:
        config, total = self._config, self._total
        try:
            with Catalog(config.catalog) as catalog:
                report = update_index(catalog, config.index, key=config.index_key)
        except CadscoutError as error:
            total.failure = str(error)
        else:
            report.sent += total.sent
            report.removed += total.removed
            self._total = report


class IndexPipeline:
    """Items pass unchanged: what is sent comes from the catalogue, and a Product is the sign to send it."""

    def __init__(self, crawler: "Crawler") -> None:
        self._crawler, self._feeder = crawler, Feeder(Config.load(crawler.settings))

    @classmethod
    def from_crawler(cls, crawler: "Crawler") -> Self:
        return cls(crawler)

    def process_item(self, item: Any) -> Any:
        if isinstance(item, Product):
            self._feeder.notify()
        return item

    async def close_spider(self) -> None:
        report = await asyncio.to_thread(self._feeder.finish)
        logger.log(logging.INFO if report.is_whole else logging.ERROR, "%s", report.summary())
        figures = {"sent": report.sent, "removed": report.removed, "rejected": len(report.rejected)}
        for name, value in (figures | {"failed": int(bool(report.failure))}).items():
            self._crawler.stats.set_value(f"cadscout/index/{name}", value)
