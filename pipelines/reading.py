"""The item pipeline that judges a page."""

from collections.abc import Sequence

from cadscout.pipelines.extract import steps
from cadscout.pipelines.extract.summary import add_site_clues
from cadscout.pipelines.page_item import AnyItem, PageItem


class ReadingPipeline:
    """Judges whether the page is a product's, and keeps what settling needs of it."""

    def process_pages(self, items: Sequence[PageItem]) -> None:
        for item, reading in zip(items, steps.finish([item.draft for item in items]), strict=True):
            item.reading = reading
            add_site_clues(reading, item.draft)

    def process_item(self, item: AnyItem) -> AnyItem:
        if isinstance(item, PageItem):
            self.process_pages([item])
        return item
