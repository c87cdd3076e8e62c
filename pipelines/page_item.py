"""The item that carries one page through the page pipelines."""

from dataclasses import dataclass, field
from typing import TypeVar

from cadscout.pipelines.cad.records import Downloads
from cadscout.pipelines.extract import steps
from cadscout.pipelines.extract.draft import Draft
from cadscout.pipelines.extract.records import Reading
from cadscout.pipelines.page.records import Page

AnyItem = TypeVar("AnyItem")


@dataclass(slots=True)
class PageItem:
    page: Page
    thorough: bool = False
    """Read the page in full, even if it is plainly no product."""
    draft: Draft = field(init=False)
    reading: Reading = field(init=False)
    downloads: Downloads = field(default_factory=Downloads)

    def __post_init__(self) -> None:
        self.draft = steps.survey(self.page, thorough=self.thorough)
        self.reading = Reading(url=self.page.url)
