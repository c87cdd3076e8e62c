"""The file visits of one site's crawl."""

from collections import Counter
from collections.abc import Callable
from dataclasses import replace

from cadscout.catalog.crawl_log import CrawlLog
from cadscout.crawler.archives.offerings import Offerings
from cadscout.crawler.archives.opening import Opener
from cadscout.crawler.archives.probing import inspect_file
from cadscout.crawler.http.browser import Browser
from cadscout.crawler.http.exchange import Fetcher
from cadscout.pipelines.cad.records import File
from cadscout.pipelines.cad.share_hosts import is_share
from cadscout.pipelines.settle.records import StoredPage

MAX_LISTED = 1000
"""The files and folders that are taken from behind one link of the site."""


class FileVisitor:
    def __init__(
        self,
        fetcher: Fetcher,
        log: CrawlLog,
        owns: Callable[[str], bool],
        accept_terms: bool,
        browser: Browser | None,
    ) -> None:
        self._offerings = Offerings(log.database, log.site.id)
        self._opener = Opener(fetcher, self._offerings, accept_terms, owns, browser=browser)
        self._listed: Counter[str] = Counter()

    def note(self, page: StoredPage) -> None:
        """Remember what a page offers, so that it is its files' Referer and can give their forms."""
        self._offerings.note(page.reading.url, page.downloads.files)

    async def look(self, url: str, known: File | None) -> File:
        file = await inspect_file(self._opener, url, known)
        if not file.links:
            return file
        above = [url]
        while (one := self._offerings.noted(above[-1])) and one.is_listing and one.page not in above:
            above.append(one.page)
        root = above[-1]
        # Only shared folders nest. Any other list of lists would be a crawl of another site.
        room = MAX_LISTED - self._listed[root] if root == url or is_share(url) else 0
        file = replace(file, links=file.links[:room])
        self._listed[root] += len(file.links)
        self._offerings.note(url, file.links, is_listing=True)
        return file
