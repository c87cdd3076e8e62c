"""Runs each page through the page pipelines, with Scrapy's own pipeline manager."""

from typing import Any, Self

from scrapy.crawler import Crawler
from scrapy.exceptions import DropItem
from scrapy.pipelines import ItemPipelineManager
from scrapy.settings import Settings

from cadscout.classifiers.category.model import load_category
from cadscout.config import Config
from cadscout.crawler.fingerprint import fingerprint
from cadscout.errors import InputError
from cadscout.pipelines.stages import PAGE_PIPELINES, PageItem


class PageChain(ItemPipelineManager):
    component_name = "page pipeline"
    models: str
    """Changes whenever a page would be read differently."""
    rereads: bool
    """The user wants every page and file read again, changed or not."""

    @classmethod
    def _get_mwlist_from_settings(cls, settings: Settings) -> list[Any]:
        orders = PAGE_PIPELINES | Config.load(settings).page_pipelines
        return sorted(
            (path for path in orders if orders[path] is not None), key=lambda path: orders[path] or 0
        )

    @classmethod
    async def open(cls, crawler: Crawler, config: Config) -> Self:
        try:
            chain = cls.from_crawler(crawler)
        except (ImportError, NameError) as error:
            raise InputError(f"cannot load a page pipeline: {error}") from error
        load_category(config.category_model)  # A wrong path should fail now, and not after the crawl.
        chain.models, chain.rereads = fingerprint(config, chain.middlewares), config.reread
        await chain.open_spider_async()
        return chain

    async def process(self, item: PageItem) -> PageItem | None:
        """None if a pipeline dropped the page."""
        try:
            processed: PageItem = await self.process_item_async(item)
        except DropItem:
            return None
        return processed
