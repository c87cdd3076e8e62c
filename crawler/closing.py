"""Gets products out when a spider is closed early, by a `CLOSESPIDER_*` limit or by Ctrl-C."""

from collections.abc import AsyncIterator
from typing import Protocol, runtime_checkable

from scrapy import signals
from scrapy.exceptions import DropItem
from scrapy.pipelines import ItemPipelineManager

from cadscout.pipelines.items import Product


@runtime_checkable
class HasLeftovers(Protocol):
    def leftovers(self) -> AsyncIterator[Product]: ...


class SettlingItemProcessor(ItemPipelineManager):
    """The last moment at which pipelines and feeds are open: items sent on `spider_closed` are lost."""

    async def close_spider_async(self) -> None:
        try:
            if self.crawler and isinstance(spider := self.crawler.spider, HasLeftovers):
                async for product in spider.leftovers():
                    try:
                        item = await self.process_item_async(product)
                    except DropItem:
                        continue
                    await self.crawler.signals.send_catch_log_async(
                        signals.item_scraped, item=item, response=None, spider=spider
                    )
        finally:
            await super().close_spider_async()
