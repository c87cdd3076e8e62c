"""The item pipeline that finds a page's downloads."""

from cadscout.pipelines.cad.finding import find_downloads
from cadscout.pipelines.extract.summary import detail_headings
from cadscout.pipelines.page_item import AnyItem, PageItem


class DownloadsPipeline:
    """Finds the links that may lead to CAD data."""

    def process_item(self, item: AnyItem) -> AnyItem:
        if isinstance(item, PageItem):
            item.downloads = find_downloads(item.page)
            if len({link.heading for link in item.downloads.files}) > 1:
                detail_headings(item.reading, item.page)
        return item
