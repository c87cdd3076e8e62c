"""The addresses of one crawl, in memory. The catalogue holds the same, so that it can be rebuilt."""

import heapq
from collections import deque
from collections.abc import Callable, Iterable

from cadscout.database.records import Outcome, Task, TaskKind

MAX_SITEMAPS = 5_000
ADDRESSES_PER_PAGE = 10
"""How many page addresses, and how many files, are kept for each page of the budget."""
LEAST_ROOM = 50_000


class Frontier:
    """Sitemaps and files come first, as they are found; then pages by priority."""

    def __init__(self, tasks: Iterable[Task], budget: int) -> None:
        room = max(LEAST_ROOM, ADDRESSES_PER_PAGE * budget)
        self._room: dict[TaskKind, int] = {"page": room, "file": room, "sitemap": MAX_SITEMAPS}
        self._known: dict[TaskKind, set[str]] = {"page": set(), "file": set(), "sitemap": set()}
        self._finished_pages: set[str] = set()
        self._pages: list[tuple[int, int, str]] = []
        self._others: deque[Task] = deque()
        self._set_aside: list[tuple[int, int, str]] = []
        self._turn = 0
        self.overflowed = False
        for task in tasks:
            if task.outcome is None:
                self.add(task)
            else:
                self.finish(task, task.outcome, task.note)

    def knows(self, kind: TaskKind, url: str) -> bool:
        return url in self._known[kind]

    def has_finished(self, url: str) -> bool:
        return url in self._finished_pages

    @property
    def has_pages(self) -> bool:
        return any(url not in self._finished_pages for _, _, url in self._pages)

    def add(self, task: Task) -> bool:
        """False if it is known already, or there is no room."""
        known = self._known[task.kind]
        if task.url in known:
            return False
        if len(known) >= self._room[task.kind]:
            self.overflowed = True
            return False
        known.add(task.url)
        if task.kind == "page":
            heapq.heappush(self._pages, (-task.priority, task.depth, task.url))
        else:
            self._others.append(task)
        return True

    def finish(self, task: Task, outcome: Outcome, note: str | None) -> None:
        self._turn += 1
        task.outcome, task.note, task.turn = outcome, note, self._turn
        self._known[task.kind].add(task.url)
        if task.kind == "page":
            self._finished_pages.add(task.url)

    def next_other(self) -> Task | None:
        return self._others.popleft() if self._others else None

    def next_page(self, worth_fetching: Callable[[str], bool]) -> Task | None:
        while self._pages:
            rank, depth, url = entry = heapq.heappop(self._pages)
            if url in self._finished_pages:
                continue
            if worth_fetching(url):
                return Task("page", url, -rank, depth)
            self._set_aside.append(entry)
        return None

    def reconsider(self) -> None:
        """What looked like a trap may have been vouched for since."""
        self._pages, self._set_aside = sorted(self._pages + self._set_aside), []
