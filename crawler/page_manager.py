"""Scrapy's own pipeline manager, for a chain of page pipelines that the user has changed."""

from typing import Any

from scrapy.exceptions import DropItem
from scrapy.pipelines import ItemPipelineManager
from scrapy.settings import Settings

from cadscout.config import Config
from cadscout.pipelines.stages import PAGE_PIPELINES, PageItem


class PageManager(ItemPipelineManager):
    component_name = "page pipeline"

    @classmethod
    def _get_mwlist_from_settings(cls, settings: Settings) -> list[Any]:
        orders = PAGE_PIPELINES | Config.load(settings).page_pipelines
        return sorted(
            (path for path in orders if orders[path] is not None), key=lambda path: orders[path] or 0
        )

    async def process(self, item: PageItem) -> PageItem | None:
        try:
            processed: PageItem = await self.process_item_async(item)
        except DropItem:
            return None
        return processed
