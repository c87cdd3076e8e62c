"""Which addresses belong to a site."""

import re
from collections.abc import Iterable
from fnmatch import translate
from functools import lru_cache
from urllib.parse import unquote

from cadscout.crawler.jobs import SiteJob
from cadscout.pipelines.cad.formats import is_file_address
from cadscout.pipelines.page.records import Page
from cadscout.pipelines.urls import origin, resolve_page, site_of

CACHED_LINKS = 2_000
"""Menus repeat on every page, so most links of a page have been resolved before."""
MAX_LINK_TEXT = 200


class Scope:
    """A site is the hosts that its start URLs name or lead to, and their subdomains."""

    def __init__(self, job: SiteJob, hosts: Iterable[str]) -> None:
        self.hosts = {job.site, *hosts}
        self._include, self._exclude = _compile(job.include), _compile(job.exclude)
        self._page_at = lru_cache(CACHED_LINKS)(self.page_at)

    def add_host_of(self, url: str) -> None:
        self.hosts.add(site_of(url))
        self._page_at.cache_clear()

    def owns(self, url: str) -> bool:
        host = site_of(url)
        return host in self.hosts or any(host.endswith(f".{own}") for own in self.hosts)

    def excludes(self, url: str) -> bool:
        return self._exclude is not None and bool(self._exclude.match(unquote(url)))

    def wants(self, url: str) -> bool:
        """Whether the user's patterns let this page be fetched."""
        return not self.excludes(url) and (self._include is None or bool(self._include.match(unquote(url))))

    def page_at(self, base: str, href: str) -> str | None:
        """The page of this site that a link leads to, if any."""
        url = resolve_page(base, href)
        return url if url and self.owns(url) and not is_file_address(url) else None

    def links(self, page: Page) -> list[tuple[str, str]]:
        """The distinct (address, text) of the page's links to pages of this site."""
        root = f"{origin(page.base)}/"
        links = (
            (self._page_at(root if href.startswith(("/", "http://", "https://")) else page.base, href), text)
            for href, text in page.links
        )
        return list({(url, text[:MAX_LINK_TEXT]): None for url, text in links if url})


def _compile(patterns: tuple[str, ...]) -> re.Pattern[str] | None:
    """A pattern is a part of the address, with * for anything and $ for the end, as in robots.txt."""
    globs = []
    for pattern in patterns:
        literal = re.sub(r"[?\[]", r"[\g<0>]", unquote(pattern).replace(".*", "*"))
        globs.append(f"*{literal.removesuffix('$')}" if literal.endswith("$") else f"*{literal}*")
    return re.compile("|".join(map(translate, globs)), re.IGNORECASE) if globs else None
