"""The item pipeline that judges a page."""

from cadscout.pipelines.extract import steps
from cadscout.pipelines.extract.summary import add_site_clues
from cadscout.pipelines.page_item import AnyItem, PageItem


class ReadingPipeline:
    """Judges whether the page is a product's, and keeps what settling needs of it."""

    def process_item(self, item: AnyItem) -> AnyItem:
        if isinstance(item, PageItem):
            [item.reading] = steps.finish([item.draft])
            add_site_clues(item.reading, item.draft)
        return item
