"""The scripts of the pages that get rendered."""

import re
from collections import OrderedDict
from contextlib import suppress
from functools import cache

from cadscout.crawler.http.exchange import Fetcher, FetchError, Reply
from cadscout.pipelines.page.reader import MAX_PAGE_BYTES
from cadscout.pipelines.page.records import Page
from cadscout.pipelines.urls import host_of, resolve, site_of
from cadscout.pipelines.wordlists import load_words

CACHE_BYTES = 64 << 20
ENTRY_BYTES = 10_000
"""What an entry of the cache counts for beside its body."""
MAX_TRIED = 4
"""If so many of a page's scripts cannot be had, the others are not asked for."""
MAX_WIDGETS = 2
_ASKS_FOR_DATA = re.compile(r"\bfetch\(|XMLHttpRequest|\.ajax\(|\.getJSON\(|\$\.(?:get|post)\(|axios")


class Scripts:
    """All pages of a site load the same few, so they are kept."""

    def __init__(self) -> None:
        self._kept: OrderedDict[tuple[Fetcher, str], Reply] = OrderedDict()
        self._size = 0

    async def get(self, url: str, fetcher: Fetcher, referer: str) -> Reply:
        if reply := self._kept.get((fetcher, url)):
            self._kept.move_to_end((fetcher, url))
            return reply
        reply = await fetcher.get(url, limit=MAX_PAGE_BYTES, headers={"Accept": "*/*"}, referer=referer)
        if reply.status < 500 and reply.status != 429 and (fetcher, url) not in self._kept:
            self._kept[fetcher, url] = reply
            self._size += len(reply.body) + ENTRY_BYTES
        while self._size > CACHE_BYTES:
            self._size -= len(self._kept.popitem(last=False)[1].body) + ENTRY_BYTES
        return reply

    async def can_run(self, page: Page, fetcher: Fetcher) -> bool:
        """Whether the page's code can be had. If not, starting a browser would gain nothing."""
        written = (node.attrs.get("src") for node in page.tree.tags("script"))
        urls = [url for src in written if src and (url := resolve(page.base, src)) and not is_tracker(url)]
        own = [url for url in urls if site_of(url) == site_of(page.url)]
        others = [url for url in urls if url not in own]
        for url in [*own[:MAX_TRIED], *others[:MAX_TRIED]]:
            with suppress(FetchError):
                if (await self.get(url, fetcher, page.url)).status == 200:
                    return True
        # Inline code does without a widget or two from other hosts, but not without all its libraries.
        return not urls or (not own and len(others) <= MAX_WIDGETS and asks_for_data(page))


def asks_for_data(page: Page) -> bool:
    """Whether a script that stands in the page itself makes requests."""
    return any(_ASKS_FOR_DATA.search(node.text()) for node in page.tree.tags("script"))


def is_tracker(url: str) -> bool:
    return f".{host_of(url)}".endswith(_trackers())


@cache
def _trackers() -> tuple[str, ...]:
    return tuple(f".{host}" for host in load_words("cadscout.crawler.http", "trackers.txt"))
