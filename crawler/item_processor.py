"""Gets products into Scrapy's pipelines and feeds, also when a limit or Ctrl-C ends the run."""

import logging
import os
from collections.abc import AsyncIterator, Mapping
from typing import Protocol, runtime_checkable

from scrapy import signals
from scrapy.crawler import Crawler
from scrapy.exceptions import DropItem
from scrapy.pipelines import ItemPipelineManager
from scrapy.settings import SETTINGS_PRIORITIES, BaseSettings
from scrapy.utils.misc import load_object
from twisted.python.failure import Failure

from cadscout.catalog.outbox import Outbox
from cadscout.database.records import Report
from cadscout.pipelines.items import Product

logger = logging.getLogger(__name__)
INDEX, INDEX_PIPELINE = "CADSCOUT_INDEX", "cadscout.IndexPipeline"


@runtime_checkable
class HasLeftovers(Protocol):
    def leftovers(self) -> AsyncIterator[Product]: ...


class SettlingItemProcessor(ItemPipelineManager):
    """The last moment at which pipelines and feeds are open: items sent on `spider_closed` are lost."""

    async def close_spider_async(self) -> None:
        try:
            if self.crawler:
                for source in (self.crawler.spider, *self.crawler.engine.scraper.spidermw.middlewares):
                    if isinstance(source, HasLeftovers):
                        await self._emit(self.crawler, source.leftovers())
        finally:
            await super().close_spider_async()

    async def _emit(self, crawler: Crawler, products: AsyncIterator[Product]) -> None:
        async for product in products:
            facts = {"response": None, "spider": crawler.spider}
            try:
                item = await self.process_item_async(product)
            except DropItem as error:
                await crawler.signals.send_catch_log_async(
                    signals.item_dropped, item=product, exception=error, **facts
                )
            except Exception:
                logger.exception("A pipeline failed on %s", product.url)
                await crawler.signals.send_catch_log_async(
                    signals.item_error,
                    item=product,
                    failure=Failure(),  # type: ignore[no-untyped-call]
                    **facts,
                )
            else:
                await crawler.signals.send_catch_log_async(signals.item_scraped, item=item, **facts)


def count_site(crawler: Crawler, report: Report) -> None:
    """Into Scrapy's stats and log."""
    stats = crawler.stats
    stats.inc_value("cadscout/sites")
    for name in ("pages", "files", "products", "with_cad", "needs_review"):
        stats.inc_value(f"cadscout/{name}", getattr(report, name))
        stats.set_value(f"cadscout/site/{report.site}/{name}", getattr(report, name))
    logger.info("%s: %s", report.site, report.summary())
    if report.problem:
        stats.inc_value("cadscout/sites_failed")
        stats.set_value(f"cadscout/site/{report.site}/problem", report.problem)
        logger.warning("%s: %s", report.site, report.problem)


def confirm_if_stored(crawler: Crawler, outbox: Outbox) -> None:
    """Call when the engine has stopped, by which time the feeds are closed."""
    if not any(name.startswith("feedexport/failed_count") for name in crawler.stats.get_stats()):
        outbox.confirm()


def install(settings: BaseSettings) -> None:
    """Put the item processor in front of whichever the project has, and feed an index if one is named."""
    index = settings[INDEX] if INDEX in settings else os.environ.get(INDEX)
    if index and INDEX_PIPELINE not in settings.getdict("ITEM_PIPELINES"):
        override(settings, "ITEM_PIPELINES", {INDEX_PIPELINE: 900})
    current = load_object(settings["ITEM_PROCESSOR"])
    if not issubclass(current, SettlingItemProcessor):
        own = SettlingItemProcessor
        override(
            settings,
            "ITEM_PROCESSOR",
            own if issubclass(own, current) else type(own.__name__, (own, current), {}),
        )


def override(settings: BaseSettings, name: str, value: object) -> None:
    """Set a value, or add to a dictionary, whatever priority the setting has.

    A dictionary changed in place would not last: `scrapy crawl` sets the project's values again.
    """
    merged = {**settings.getdict(name), **value} if isinstance(value, Mapping) else value
    settings.set(name, merged, max(settings.getpriority(name) or 0, SETTINGS_PRIORITIES["spider"]))
