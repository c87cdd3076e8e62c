"""Tells a page that has changed from one that only stands in for it, as during a fault or maintenance.

No list of phrases knows every notice, so the test is what the page has lost and what it has gained.
"""

from dataclasses import dataclass
from typing import Literal

from cadscout.catalog.identity.marks import Mark
from cadscout.crawler.phrases import says
from cadscout.crawler.site.substance import Comparison, brings_more, files_of, links_of
from cadscout.pipelines.page.records import Page
from cadscout.pipelines.settle.addresses import Address
from cadscout.pipelines.settle.records import StoredPage

_ALL_PHRASES = ("notices.txt", "faults.txt", "not_found.txt")


@dataclass(slots=True, frozen=True)
class StandIn:
    text: str
    """What the page says, for the report."""
    kind: Literal["notice", "farewell", "content", "empty", "unknown"] = "unknown"
    """A notice is known to pass. A farewell says that the page or the product is gone.

    Content is much text or many links, and no product: a long notice, or another page of the site.
    An empty page has lost all of its downloads, and says nothing about it.
    """


def find_stand_in(before: StoredPage, after: StoredPage, page: Page, had_product: bool) -> StandIn | None:
    """None if `page`, which was read as `after`, may take the place of `before`."""
    now = Comparison(before, after, page)
    heading = [now.headline] * now.is_retitled
    if had_product and (notice := _saying(heading, "notices.txt")):
        return StandIn(notice, "notice")
    if not (now.lost_product or now.lost_files_to_a_fault if had_product else now.lost_offers):
        return None
    if now.has_gained:
        if _saying(heading, *_ALL_PHRASES):
            return _by_its_words(heading, heading)
        return StandIn(now.headline, "content") if now.is_less_of_a_product else None
    told = heading + now.news
    if stand_in := _by_its_words(told, told if had_product else heading):
        return stand_in
    if not (told or had_product) and now.is_emptied:
        return StandIn(now.headline, "empty")
    # A list that says nothing new, or still has most of its entries, has merely been thinned out.
    has_more = len(files_of(after)) > 1 if files_of(before) else len(before.links) - len(after.links) == 1
    is_thinned = not told or (has_more and not heading)
    return StandIn(next(iter(told), now.headline)) if had_product or not is_thinned else None


def is_destination(before: StoredPage, target: StoredPage) -> bool:
    """Whether a page that `before` now redirects to is a part of the site, and no mere notice."""
    url = target.reading.url
    is_same = Mark.of_page(before.reading).is_same(Mark.of_page(target.reading))
    return is_same or url in links_of(before) or Address.parse(url).is_home or brings_more(before, target)


def _by_its_words(texts: list[str], last_words: list[str]) -> StandIn | None:
    """Only `last_words` can bid farewell."""
    if fault := _saying(texts, "notices.txt", "faults.txt"):
        return StandIn(fault, "notice" if says("notices.txt", fault) else "unknown")
    farewell = _saying(last_words, "not_found.txt", "discontinued.txt")
    return StandIn(farewell, "farewell") if farewell else None


def _saying(texts: list[str], *phrases: str) -> str | None:
    return next((text for text in texts if any(says(name, text) for name in phrases)), None)
