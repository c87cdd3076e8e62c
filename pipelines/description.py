"""The item pipeline that finds descriptions."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Self

from cadscout.classifiers.description.detector import load_detector
from cadscout.classifiers.description.window import load_window
from cadscout.config import Config
from cadscout.pipelines.extract import steps
from cadscout.pipelines.extract.choice import SURE_DESCRIPTION
from cadscout.pipelines.page_item import AnyItem, PageItem
from cadscout.pipelines.text_items import fill, text_of

if TYPE_CHECKING:
    from scrapy.crawler import Crawler


class DescriptionPipeline:
    """Finds the description: among a page's blocks, or with the sliding window in an item's `text`."""

    def __init__(self, model: str = "default") -> None:
        self.detector = load_detector(model)

    @classmethod
    def from_crawler(cls, crawler: "Crawler") -> Self:
        return cls(Config.load(crawler.settings).description_model)

    def process_pages(self, items: Sequence[PageItem]) -> None:
        """Gives the same result as `process_item` for each, in less time."""
        steps.describe([item.draft for item in items], self.detector)

    def process_item(self, item: AnyItem) -> AnyItem:
        if isinstance(item, PageItem):
            self.process_pages([item])
        elif text := text_of(item):
            description = "\n".join(text[span.start : span.end] for span in load_window().spans([text])[0])
            probability = round(float(self.detector.probabilities([description or text])[0]), 4)
            is_sure = (probability if description else 1 - probability) >= SURE_DESCRIPTION
            fill(
                item,
                description=description or None,
                description_probability=probability,
                needs_review=not is_sure,
            )
        return item
