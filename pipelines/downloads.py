"""The item pipeline that finds a page's downloads."""

from cadscout.pipelines.cad.finding import find_downloads
from cadscout.pipelines.extract.specifications import add_download_listings
from cadscout.pipelines.page_item import AnyItem, PageItem


class DownloadsPipeline:
    """Finds the links that may lead to CAD data."""

    def process_item(self, item: AnyItem) -> AnyItem:
        if isinstance(item, PageItem):
            item.downloads = find_downloads(item.page)
            add_download_listings(item.reading, item.draft, item.downloads.files)
        return item
