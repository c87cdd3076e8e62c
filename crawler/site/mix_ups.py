"""Tells an address that has been given to another product from one that shows it by mistake.

A broken cache may serve one product's page at many addresses. A single visit cannot tell that from a swap,
so the visit waits until the rest of the site has been seen.
"""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property

from cadscout.catalog.identity.marks import Mark
from cadscout.crawler.phrases import QUOTED
from cadscout.crawler.site.keeping import doubted
from cadscout.crawler.site.records import Visit
from cadscout.crawler.site.visits import Visitor
from cadscout.database.records import PageRow, Task, unpack
from cadscout.pipelines.extract.choice import is_product
from cadscout.pipelines.settle.records import StoredPage

Key = tuple[str, tuple[str, ...] | str]


@dataclass(slots=True, frozen=True)
class _Takeover:
    """An address that shows another product than before. The visit's page waits packed, in its row."""

    task: Task
    visit: Visit
    url: str
    before: Mark
    after: Mark


class MixUps:
    """Nothing of a waiting visit is stored, so a crawl that is interrupted asks for its address again."""

    def __init__(self, visitor: Visitor) -> None:
        self._visitor = visitor
        self._waiting: list[_Takeover] = []
        self._displaced: defaultdict[Key, list[Mark]] = defaultdict(list)
        """For each product that has taken addresses over, what they showed before."""

    def holds(self, task: Task, visit: Visit, is_start: bool) -> bool:
        """Whether the visit has to wait for `verdicts`. A start URL that is a product's page never does."""
        if not (visit.outcome == "read" and visit.url and visit.page and is_product(visit.page.reading)):
            return False
        row = self._visitor.known(visit.url) if visit.changed else None
        before = _mark(row) if row and row.digest != visit.rows[0].digest else None
        if not (before and before.name) or (is_start and before.is_product):
            return False
        after = Mark.of_page(visit.page.reading)
        if before.is_same(after):
            return False
        self._waiting.append(_Takeover(task, replace(visit, page=None), visit.url, before, after))
        self._displaced[_key(after)].append(before)
        return True

    def witnesses(self) -> list[str]:
        """Where the products of the waiting visits stood last time. Visit these before `verdicts`."""
        homes = {url for one in self._waiting for url in self._homes.get(_key(one.after), ())}
        return sorted(homes)

    def verdicts(self) -> Iterator[tuple[Task, Visit]]:
        """Each waiting visit, or what is to be recorded in its place."""
        waiting, self._waiting = self._waiting, []
        vacated = {url for one in waiting for url in (one.task.url, one.url)}
        mistaken = {key for key in {_key(one.after) for one in waiting} if self._is_mistaken(key, vacated)}
        for one in waiting:
            row = self._visitor.known(one.url) if _key(one.after) in mistaken else None
            held = row and doubted(row, f"it shows another page, “{one.after.title[:QUOTED]}”")
            yield one.task, held or replace(one.visit, page=_page(one.visit.rows[0]))

    def _is_mistaken(self, key: Key, vacated: set[str]) -> bool:
        """Whether the product has displaced different pages, or is still where it was."""
        first, *others = self._displaced[key]
        marks = (_mark(self._visitor.known(url)) for url in self._homes.get(key, ()) if url not in vacated)
        return any(map(first.is_other, others)) or any(mark and _key(mark) == key for mark in marks)

    @cached_property
    def _homes(self) -> dict[Key, list[str]]:
        homes = defaultdict(list)
        for url in self._visitor.log.product_pages:
            if mark := _mark(self._visitor.known(url)):
                homes[_key(mark)].append(url)
        return homes


def _page(row: PageRow | None) -> StoredPage | None:
    return unpack(row.content, StoredPage) if row and row.content and row.state == "page" else None


def _mark(row: PageRow | None) -> Mark | None:
    return Mark.of_page(page.reading) if (page := _page(row)) else None


def _key(mark: Mark) -> Key:
    """What two pages of one product have in common, even if a cache has kept one of them for a while."""
    return mark.name, mark.skus[:1] or mark.opening
