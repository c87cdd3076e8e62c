"""The item pipelines for pages. They are a chain of their own, so that only Products reach feeds.

The description and name pipelines also work alone in `ITEM_PIPELINES`, on any item with a `text`.
"""

from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, Self, TypeVar

from itemadapter import ItemAdapter

from cadscout.classifiers.description import load_detector
from cadscout.classifiers.tagger import load_tagger
from cadscout.classifiers.window import load_window
from cadscout.pipelines.cad.finding import find_downloads
from cadscout.pipelines.cad.records import Downloads
from cadscout.pipelines.config import Config
from cadscout.pipelines.extract import steps
from cadscout.pipelines.extract.choice import SURE_DESCRIPTION
from cadscout.pipelines.extract.draft import Draft
from cadscout.pipelines.extract.records import Reading
from cadscout.pipelines.extract.summary import add_site_clues, detail_headings
from cadscout.pipelines.page.records import Page

if TYPE_CHECKING:
    from scrapy.crawler import Crawler

T = TypeVar("T")


@dataclass(slots=True)
class PageItem:
    page: Page
    draft: Draft = field(init=False)
    reading: Reading = field(init=False)
    downloads: Downloads = field(default_factory=Downloads)

    def __post_init__(self) -> None:
        self.draft = steps.survey(self.page)
        self.reading = Reading(url=self.page.url)


class DescriptionPipeline:
    """Finds the description: among a page's blocks, or with the sliding window in an item's `text`."""

    def __init__(self, model: str = "default") -> None:
        self.detector = load_detector(model)

    @classmethod
    def from_crawler(cls, crawler: "Crawler") -> Self:
        return cls(Config.load(crawler.settings).description_model)

    def process_item(self, item: T) -> T:
        if isinstance(item, PageItem):
            steps.describe([item.draft], self.detector)
        elif text := _text_of(item):
            description = "\n".join(text[span.start : span.end] for span in load_window().spans([text])[0])
            probability = round(float(self.detector.probabilities([description or text])[0]), 4)
            is_sure = (probability if description else 1 - probability) >= SURE_DESCRIPTION
            _fill(
                item,
                description=description or None,
                description_probability=probability,
                needs_review=not is_sure,
            )
        return item


class NamePipeline:
    """Ranks a page's names with the tagger, or tags the product names in an item's `text`."""

    def process_item(self, item: T) -> T:
        if isinstance(item, PageItem):
            steps.name([item.draft])
        elif text := _text_of(item):
            spans = load_tagger().spans([text])[0]
            best = max(spans, key=lambda span: span.probability, default=None)
            names = list(dict.fromkeys(text[span.start : span.end] for span in spans))
            _fill(item, model=text[best.start : best.end] if best else None, names=names)
        return item


class ReadingPipeline:
    """Judges whether the page is a product's, and keeps what settling needs of it."""

    def process_item(self, item: T) -> T:
        if isinstance(item, PageItem):
            [item.reading] = steps.finish([item.draft])
            add_site_clues(item.reading, item.draft)
        return item


class DownloadsPipeline:
    """Finds the links that may lead to CAD data."""

    def process_item(self, item: T) -> T:
        if isinstance(item, PageItem):
            item.downloads = find_downloads(item.page)
            if len({link.heading for link in item.downloads.files}) > 1:
                detail_headings(item.reading, item.page)
        return item


def _text_of(item: object) -> str | None:
    """An item loader leaves a list of strings."""
    text = ItemAdapter(item).get("text") if ItemAdapter.is_item(item) else None
    if isinstance(text, list) and all(isinstance(part, str) for part in text):
        return " ".join(text)
    return text if isinstance(text, str) else None


def _fill(item: object, **values: Any) -> None:
    """Sets the fields that the item can hold and that the spider left empty."""
    adapter = ItemAdapter(item)
    for name, value in values.items():
        if (isinstance(item, dict) or name in adapter.field_names()) and not adapter.get(name):
            adapter[name] = value


PAGE_PIPELINES = {
    f"{__name__}.DescriptionPipeline": 100,
    f"{__name__}.NamePipeline": 200,
    f"{__name__}.ReadingPipeline": 300,
    f"{__name__}.DownloadsPipeline": 400,
}
