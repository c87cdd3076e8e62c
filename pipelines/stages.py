"""The item pipelines for pages. They are a chain of their own, so that only Products reach feeds.

The description and name pipelines also work alone in `ITEM_PIPELINES`, on any item with a `text`.
"""

from cadscout.pipelines.description import DescriptionPipeline
from cadscout.pipelines.downloads import DownloadsPipeline
from cadscout.pipelines.names import NamePipeline
from cadscout.pipelines.page_item import PageItem
from cadscout.pipelines.reading import ReadingPipeline

__all__ = [
    "PAGE_PIPELINES",
    "DescriptionPipeline",
    "DownloadsPipeline",
    "NamePipeline",
    "PageItem",
    "ReadingPipeline",
]

# Users' settings name the pipelines by these paths.
PAGE_PIPELINES = {
    f"{__name__}.DescriptionPipeline": 100,
    f"{__name__}.NamePipeline": 200,
    f"{__name__}.ReadingPipeline": 300,
    f"{__name__}.DownloadsPipeline": 400,
}
