"""The item pipelines for pages. They are a chain of their own, so that only Products reach feeds."""

from dataclasses import dataclass, field

from cadscout.pipelines.cad.finding import find_downloads

from cadscout.pipelines.cad.records import Downloads
from cadscout.pipelines.extract.records import Reading
from cadscout.pipelines.page.records import Page


@dataclass(slots=True)
class PageItem:
    page: Page
    reading: Reading = field(init=False)
    downloads: Downloads = field(default_factory=Downloads)

    def __post_init__(self) -> None:
        self.reading = Reading(url=self.page.url)


class DownloadsPipeline:
    """Finds the links that may lead to CAD data."""

    def process_item(self, item: PageItem) -> PageItem:
        item.downloads = find_downloads(item.page)
        return item


PAGE_PIPELINES = {
    f"{__name__}.DownloadsPipeline": 400,
}
