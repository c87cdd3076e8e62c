"""Decides which pages of a site go through the browser, and learns that for each template."""

import logging
import re
from collections import defaultdict
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, replace
from typing import Literal

from selectolax.lexbor import LexborNode

from cadscout.crawler.http.browser import Browser
from cadscout.crawler.http.exchange import Fetcher, FetchError, Reply
from cadscout.crawler.http.scripts import asks_for_data
from cadscout.crawler.http.tab import MAX_STEPS, Control, Rendering
from cadscout.crawler.jobs import BrowserChoice
from cadscout.crawler.site import pagers
from cadscout.crawler.site.interstitials import NOTICE_TEXT
from cadscout.database.records import Outcome, PageRow, unpack
from cadscout.errors import InputError
from cadscout.pipelines.page.links import link_text
from cadscout.pipelines.page.reader import read_page
from cadscout.pipelines.page.records import Page
from cadscout.pipelines.settle.records import StoredPage

logger = logging.getLogger(__name__)

Promise = Literal["more", "downloads", "scripts"]
"""Why a page may have more than its HTML shows: a button for more, one for downloads, or just its scripts."""
RENDERED = "rendered"
"""Stands for the models in the row of a page that needs the browser. Its HTML may stay the same while
what it shows changes, so it is never taken as read."""
TRIES = 3
"""Pages of a template that are rendered in vain before its other pages are spared."""
TRIES_A_SITE: dict[Promise, int] = {"more": 30, "downloads": 30, "scripts": 12}
"""How many more of a site's pages are rendered in vain than with a gain."""
_LOCALE = re.compile(r"[a-z]{2}([-_][a-zA-Z]{2})?")
_APPS = re.compile(rb"__NEXT_DATA__|__next_f|__NUXT|__sveltekit|___gatsby|__remixContext|__INITIAL_STATE__")
_WAITING = (
    "[ng-version], [ng-app], [hx-get], [aria-busy=true], "
    "[class*=skeleton], [class*=infinite], [class*=load-more]"
)
_HOLDS_ENTRIES = re.compile(r"grid|list|product|result|catalog|download|files", re.IGNORECASE)
_DIGITS = re.compile(r"\d+")


@dataclass(slots=True)
class Digest:
    """What is kept of a page."""

    page: Page
    stored: StoredPage
    remark: Outcome | None
    is_product: bool
    is_rendered: bool = False

    @property
    def downloads(self) -> set[str]:
        return _downloads(self.stored)

    @property
    def links(self) -> set[str]:
        return {url for url, _ in self.stored.links}


Digester = Callable[[Page], Awaitable[Digest]]


@dataclass(slots=True)
class _Template:
    credit: int = TRIES
    """A page rendered in vain costs one, and a gain gives one more."""
    gives_files: bool = False


class SiteRenderer:
    """Without a `choice` in the site's row, it renders the pages that promise more than they show."""

    def __init__(
        self, browser: Browser | None, fetcher: Fetcher, choice: BrowserChoice | None = None
    ) -> None:
        if choice == "always" and browser is None:
            raise InputError(
                "its row asks for the browser, which needs Chrome and the extra cadscout[browser]"
            )
        self.browser = None if choice == "never" else browser
        self._fetcher, self._choice, self._forced = fetcher, choice, choice == "always"
        self._templates: defaultdict[tuple[Promise, str], _Template] = defaultdict(_Template)
        self._credit = {
            (kind, product): tries for kind, tries in TRIES_A_SITE.items() for product in (False, True)
        }
        self._added: set[int] = set()
        """The links that scripts have added to any page. They add those of menus and banners to all."""
        self._pages_without_code, self._has_code = 0, False

    @property
    def mode(self) -> str:
        """Pages that were read in another mode are read again."""
        return " browser always" if self._forced else " browser" if self.browser else ""

    async def finish(
        self,
        reply: Reply,
        plain: Digest,
        known: PageRow | None,
        digest: Digester,
    ) -> Digest:
        """The page as its scripts finish it if that shows more, and else `plain`."""
        if not plain.is_product and await self._turn_pages(plain, known, digest):
            return plain
        page, was_rendered = plain.page, bool(known and known.models == RENDERED)
        must = self._forced or plain.remark == "shell"
        if self.browser is None:
            if was_rendered and not must and not self._choice and _promise(reply, plain):
                raise FetchError("it needs a browser, and there is none now")
            return plain
        may_have_code = was_rendered or self._has_code or self._pages_without_code < TRIES
        promise = _promise(reply, plain) if may_have_code else None
        if not (must or was_rendered or (promise and self._is_worth_trying(promise, plain))):
            return plain
        try:
            rendering = await self._render(self.browser, page, reply)
        except FetchError as error:
            if must or was_rendered:
                raise
            logger.info("%s: read without its scripts, since %s", page.url, error)
            self._note(promise or "scripts", plain, has_gained=False)
            return plain
        if rendering is None:
            if was_rendered and not must:
                raise FetchError("its scripts do not load")
            return plain
        if rendering.reached_limit:
            logger.warning("%s: its list still grew at the limit of %d steps or of time", page.url, MAX_STEPS)
        full = await digest(read_page(rendering.html, page.url))
        if rendering.has_failed and was_rendered and known and _shows_less(full, known):
            raise FetchError("its scripts did not get their data")
        has_gained = self._learn(
            promise or "scripts",
            plain,
            full,
            rendering.has_panels and plain.is_product and not plain.stored.downloads.files,
        )
        shows_more = bool(full.links - plain.links or full.downloads - plain.downloads)
        full.is_rendered = must or has_gained or (was_rendered and shows_more)
        return full if full.is_rendered else plain

    async def _turn_pages(self, first: Digest, known: PageRow | None, digest: Digester) -> bool:
        """Add to a list what its further pages link, and say whether there was any. It needs no browser."""
        stored, seen = first.stored, set[str]()
        try:
            async for page in pagers.further_pages(
                first.page, self._fetcher, MAX_STEPS if stored.links else 0
            ):
                seen = seen or first.links | first.downloads
                further = await digest(page)
                if not (new := (further.links | further.downloads) - seen):
                    break
                seen |= new
                stored.links += [link for link in further.stored.links if link[0] in new]
                # The form of a further page could not be found again at this address.
                files = (link for link in further.stored.downloads.files if not link.demand)
                stored.downloads.files += [replace(link, block=-1) for link in files if link.url in new]
                first.is_rendered = True
        except FetchError as error:
            if known and known.models == RENDERED:
                raise
            logger.info("%s: its list is read only in part, since %s", first.page.url, error)
        return first.is_rendered

    async def _render(self, browser: Browser, page: Page, reply: Reply) -> Rendering | None:
        """None if the page's scripts cannot be had."""
        if not (self._forced or await browser.scripts.can_run(page, self._fetcher)):
            self._pages_without_code += 1
            return None
        self._has_code = True
        return await browser.render(reply, self._fetcher)

    def _is_worth_trying(self, promise: Promise, plain: Digest) -> bool:
        template = self._templates[promise, _template_of(plain)]
        return template.gives_files or (template.credit > 0 and self._credit[promise, plain.is_product] > 0)

    def _learn(self, promise: Promise, plain: Digest, full: Digest, has_panels: bool) -> bool:
        """Whether the scripts gave anything that the crawl would lack without them."""
        offered = full.stored.downloads
        gives_files = has_panels or any(
            link.url not in plain.downloads for link in offered.files + offered.portals
        )
        # What scripts add to a product's page are recommendations, which the lists lead to anyway.
        links = full.links - plain.links if promise == "more" or not plain.is_product else set()
        added = {*map(hash, links | (full.downloads - plain.downloads))} - self._added
        self._added |= added
        has_gained = gives_files or bool(added) or (full.is_product and not plain.is_product)
        self._templates[promise, _template_of(plain)].gives_files |= gives_files
        self._note(promise, plain, has_gained)
        return has_gained

    def _note(self, promise: Promise, plain: Digest, has_gained: bool) -> None:
        self._templates[promise, _template_of(plain)].credit += 1 if has_gained else -1
        self._credit[promise, plain.is_product] += 1 if has_gained else -1


def _promise(reply: Reply, plain: Digest) -> Promise | None:
    page, scripts = plain.page, plain.page.tree.tags("script")
    if all("json" in (node.attrs.get("type") or "") for node in scripts) and b"onclick" not in reply.body:
        return None
    dead_ends = (node for node, href in zip(page.anchors, page.hrefs, strict=True) if href[:1] in "#j")
    roles = {
        Control(link_text(node), node.attrs.get("class") or "", in_pager=_is_in_pager(node)).role
        for node in (*page.tree.tags("button"), *dead_ends)
    }
    downloads = plain.stored.downloads
    if "downloads" in roles or (any(not link.url for link in downloads.promises) and not downloads.files):
        return "downloads"
    if "more" in roles and not plain.is_product:
        return "more"
    if plain.is_product and downloads.files:
        return None
    is_slight = page.text_size < NOTICE_TEXT and any(node.attrs.get("src") for node in scripts)
    if is_slight or _APPS.search(reply.body) or page.tree.css_first(_WAITING) or asks_for_data(page):
        return "scripts"
    empty = page.tree.css("div:empty, ul:empty, tbody:empty")
    names = (f"{node.attrs.get('id')} {node.attrs.get('class')}" for node in empty)
    return "scripts" if any(map(_HOLDS_ENTRIES.search, names)) else None


def _is_in_pager(node: LexborNode) -> bool:
    parent = node.parent
    holders = (parent, parent and parent.parent)
    return any(
        "pag" in (holder.attrs.get("class") or "") for holder in holders if holder and holder.is_element_node
    )


def _template_of(digest: Digest) -> str:
    """Pages in one folder, or with one path and the same parameters, are taken to share a template."""
    path, _, query = digest.page.url.partition("?")
    if query:
        return f"{path} {sorted(part.partition('=')[0] for part in query.split('&'))} {digest.is_product}"
    *folders, _ = path.rstrip("/").split("/")[2:]
    if not digest.is_product and all(map(_LOCALE.fullmatch, folders[1:])):
        # The pages at the top of a site, or of one of its languages, have little in common.
        return path
    return f"{_DIGITS.sub('', '/'.join(folders[:3]))} {len(folders)} {digest.is_product}"


def _downloads(page: StoredPage) -> set[str]:
    offered = page.downloads
    return {link.url for link in (*offered.files, *offered.portals, *offered.documents)}


def _shows_less(full: Digest, known: PageRow) -> bool:
    before = unpack(known.content or b"", StoredPage)
    lost_text = bool(before.reading.snippets) and not full.stored.reading.snippets
    return (
        lost_text
        or len(full.stored.links) < len(before.links)
        or len(full.downloads) < len(_downloads(before))
    )
