"""Tells a page that has changed from one that only stands in for it, as during a fault or maintenance.

No list of phrases knows every notice, so the test is what the page has lost and what it has gained.
"""

import re
from dataclasses import dataclass
from itertools import chain
from typing import Literal

from cadscout.catalog.identity.marks import Mark
from cadscout.crawler.site.interstitials import headline, says
from cadscout.pipelines.extract.choice import best_name, description_parts, is_product
from cadscout.pipelines.extract.records import Reading
from cadscout.pipelines.lines import LONGEST_LINE, unpack_lines
from cadscout.pipelines.page.records import Page
from cadscout.pipelines.settle.addresses import Address
from cadscout.pipelines.settle.records import StoredPage
from cadscout.pipelines.signatures import blurred

NEW_LINKS = 5
NEW_TEXT = 600
"""With so many new links, or characters, a page has content of its own."""
DESCRIBES = 0.5
SHORTEST_DESCRIPTION = 60
OPENING = 60
"""A description is known again by its first characters."""


@dataclass(slots=True, frozen=True)
class StandIn:
    text: str
    """What the page says, for the report."""
    kind: Literal["notice", "farewell", "unknown"] = "unknown"
    """A notice is known to pass. A farewell says that the page or the product is gone."""


def find_stand_in(before: StoredPage, after: StoredPage, page: Page) -> StandIn | None:
    """None if `page`, which was read as `after`, may take the place of `before`."""
    had_product = is_product(before.reading)
    lost = _lost_product(before, after, page) if had_product else _lost_offers(before, after)
    if not lost:
        return None
    earlier = set(map(_wording, unpack_lines(before.lines).texts + [s.text for s in before.reading.snippets]))
    lines = zip(page.layout.texts, page.layout.linked, strict=True)
    news = [text for text, linked in lines if 2 * linked < len(text) and _wording(text) not in earlier]
    title = headline(page)
    is_retitled = title not in {before.reading.title, *(heading.text for heading in before.reading.headings)}
    told = [title] * is_retitled
    if not _has_gained(before, after, news):
        told += news
    elif not (
        is_retitled and any(says(name, title) for name in ("notices.txt", "faults.txt", "not_found.txt"))
    ):
        return None
    if notice := next((t for t in told if says("notices.txt", t) or says("faults.txt", t)), None):
        return StandIn(notice, "notice" if says("notices.txt", notice) else "unknown")
    last_words = told if had_product else [title] * is_retitled
    if farewell := next(
        (t for t in last_words if says("not_found.txt", t) or says("discontinued.txt", t)), None
    ):
        return StandIn(farewell, "farewell")
    # A list that says nothing new, or still has most of its entries, has merely been thinned out.
    has_more = len(_files(after)) > 1 if _files(before) else len(before.links) - len(after.links) == 1
    is_thinned = not told or (has_more and not is_retitled)
    return StandIn(next(iter(told), title)) if had_product or not is_thinned else None


def is_destination(before: StoredPage, target: StoredPage) -> bool:
    """Whether a page that `before` now redirects to is a part of the site, and no mere notice."""
    url = target.reading.url
    is_same = Mark.of_page(before.reading).is_same(Mark.of_page(target.reading))
    return is_same or url in _links(before) or Address.parse(url).is_home or _has_gained(before, target, [])


def _lost_product(before: StoredPage, after: StoredPage, page: Page) -> bool:
    """A site's frame may supply one witness, such as a logo or a line of the footer, so it takes two."""
    old, new = before.reading, after.reading
    shown = "\n".join(chain([page.title], page.layout.texts, (part.text for part in new.snippets)))
    name, parts = best_name(old), description_parts(old)
    own = [old.skus[0] in new.skus or old.skus[0] in shown] if old.skus else []
    own += [max(parts, key=lambda part: part.probability).text[:OPENING] in shown] if parts else []
    own += [not _files(before).isdisjoint(_files(after))] if before.downloads.files else []
    # A template that fails halfway still has the name and the picture in its head.
    head = [name.text in shown or any(name.text == other.text for other in new.names)] if name else []
    if any(head) and _is_revised(old, new):
        return False
    head += [blurred(old.images[0]) in map(blurred, new.images)] if old.images else []
    return (len(own) > 1 and not any(own)) or sum(own + head) < min(2, len(own + head))


def _is_revised(old: Reading, new: Reading) -> bool:
    """Whether it has a new description of like length, or its text and a new picture."""
    before, after = ("\n".join(part.text for part in description_parts(reading)) for reading in (old, new))
    if before == after:
        return not set(new.images) <= set(old.images)
    return 2 * len(after) > len(before) and not (says("faults.txt", after) or says("discontinued.txt", after))


def _lost_offers(before: StoredPage, after: StoredPage) -> bool:
    """Whether most of a page's files are gone or, if it had none, whether it lost links and gained none."""
    if files := _files(before):
        return 2 * len(files & _files(after)) < len(files)
    return _links(after) < _links(before)


def _has_gained(before: StoredPage, after: StoredPage, news: list[str]) -> bool:
    old, new = before.reading, after.reading
    earlier = {snippet.text for snippet in old.snippets}
    text = " ".join(
        part.text
        for part in description_parts(new)
        if part.text not in earlier and (part.text_probability or 0) >= DESCRIBES
    )
    describes = is_product(new) and len(text) >= SHORTEST_DESCRIPTION and not says("faults.txt", text)
    return bool(
        (describes and not set(new.images) <= set(old.images))
        or set(new.skus) - set(old.skus)
        or _files(after) - _files(before)
        or len(_links(after) - _links(before)) >= NEW_LINKS
        or (before.lines and sum(map(len, news)) >= NEW_TEXT)
    )


def _wording(text: str) -> str:
    """A line in which only a count or a date has changed says nothing new."""
    return re.sub(r"\d+", "", text[:LONGEST_LINE])


def _links(page: StoredPage) -> set[str]:
    return {url for url, _ in page.links}


def _files(page: StoredPage) -> set[str]:
    return {blurred(link.url) for link in page.downloads.files + page.downloads.portals}
