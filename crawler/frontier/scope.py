"""Which addresses belong to a site."""

import re
from collections.abc import Iterable
from fnmatch import translate
from functools import lru_cache
from urllib.parse import unquote

from cadscout.crawler.jobs import SiteJob
from cadscout.pipelines.cad.formats import is_file_address
from cadscout.pipelines.controls import is_cart_address
from cadscout.pipelines.page.links import find_links
from cadscout.pipelines.page.records import Page
from cadscout.pipelines.urls import origin, resolve, resolve_page, site_of

CACHED_LINKS = 3_000
"""Menus repeat on every page, so most links of a page have been resolved before."""
_PLAIN_HOST = re.compile(
    r"(?:https?:)?//(?:www\.)?((?:[a-z0-9.-]+\.[a-z]+|(?:(?:0|[1-9][0-9]*)\.){3}(?:0|[1-9][0-9]*))"
    r"(?::(?!0|80\b|443\b)[0-9]+)?)(?:[/?#]|$)"
)
"""A host that resolving leaves as it is, so that links to other sites are spared that."""
_PLAIN_PATH = re.compile(r"[\w.%-]+(?:[/?#]|$)")
"""A relative address that replaces the last segment of the page's own."""


class SiteScope:
    """A site is the hosts that its start URLs name or lead to, and their subdomains."""

    def __init__(self, job: SiteJob, hosts: Iterable[str]) -> None:
        self.hosts = {job.site, *hosts}
        self._endings = tuple(f".{host}" for host in self.hosts)
        self._include, self._exclude = _compile(job.include), _compile(job.exclude)
        self._page_at = lru_cache(CACHED_LINKS)(self.page_at)
        self._from_root = lru_cache(CACHED_LINKS)(self._page_from_root)

    def add_host_of(self, url: str) -> None:
        self.hosts.add(site_of(url))
        self._endings += (f".{site_of(url)}",)
        self._page_at.cache_clear()
        self._from_root.cache_clear()

    def owns(self, url: str) -> bool:
        return self._owns_host(site_of(url))

    def _owns_host(self, host: str) -> bool:
        return f".{host}".endswith(self._endings)

    def excludes(self, url: str) -> bool:
        return self._exclude is not None and bool(self._exclude.match(unquote(url)))

    def wants(self, url: str) -> bool:
        """Whether the user's patterns let this page be fetched."""
        return not self.excludes(url) and (self._include is None or bool(self._include.match(unquote(url))))

    def page_at(self, base: str, href: str) -> str | None:
        """The page of this site that a link leads to, if any."""
        url = resolve_page(base, href)
        return url if url and self.owns(url) and not (is_file_address(url) or is_cart_address(url)) else None

    def _page_from_root(self, root: str, href: str) -> str | None:
        host = _PLAIN_HOST.match(href)
        return None if host and not self._owns_host(host[1]) else self.page_at(root, href)

    def links(self, page: Page) -> list[tuple[str, str]]:
        """The distinct (address, text) of the page's links to pages of this site."""
        root, folder = f"{origin(page.base)}/", resolve(page.base, "./") or page.base

        def target(href: str) -> str | None:
            """Uses only what matters of the page's address, so that other pages can reuse the result."""
            if href.startswith(("/", "https://", "http://")):
                return self._from_root(root, href)
            href = "".join(href.partition("#")[:2])
            if _PLAIN_PATH.match(href):
                return self._page_at(*_climbed(folder, href))
            return self._page_at(page.base, href)

        return list(dict.fromkeys(find_links(page, target)))


def _climbed(folder: str, href: str) -> tuple[str, str]:
    """The same link from further up, where it begins with "../". Menus then are the same in all folders."""
    while href.startswith("../") and _PLAIN_PATH.match(href, 3) and folder.count("/") > 3:
        folder, href = folder[: folder.rindex("/", 0, -1) + 1], href[3:]
    return folder, href


def _compile(patterns: tuple[str, ...]) -> re.Pattern[str] | None:
    """A pattern is a part of the address, with * for anything and $ for the end, as in robots.txt."""
    globs = []
    for pattern in patterns:
        literal = re.sub(r"[?\[]", r"[\g<0>]", unquote(pattern).replace(".*", "*"))
        globs.append(f"*{literal.removesuffix('$')}" if literal.endswith("$") else f"*{literal}*")
    return re.compile("|".join(map(translate, globs)), re.IGNORECASE) if globs else None
