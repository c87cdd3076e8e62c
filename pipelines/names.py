"""The item pipeline that finds product names."""

from collections.abc import Sequence

from cadscout.classifiers.names.tagger import load_tagger
from cadscout.pipelines.extract import steps
from cadscout.pipelines.page_item import AnyItem, PageItem
from cadscout.pipelines.text_items import fill, text_of


class NamePipeline:
    """Ranks a page's names with the tagger, or tags the product names in an item's `text`."""

    def process_pages(self, items: Sequence[PageItem]) -> None:
        steps.name([item.draft for item in items])

    def process_item(self, item: AnyItem) -> AnyItem:
        if isinstance(item, PageItem):
            self.process_pages([item])
        elif text := text_of(item):
            spans = load_tagger().spans([text])[0]
            best = max(spans, key=lambda span: span.probability, default=None)
            names = list(dict.fromkeys(text[span.start : span.end] for span in spans))
            fill(item, model=text[best.start : best.end] if best else None, names=names)
        return item
