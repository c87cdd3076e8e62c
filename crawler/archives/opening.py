"""Gets from a stored address to the file, as a visitor would: through forms, share hosts and landing pages.

Both the crawl and downloads go this way, so what the crawl could reach can be fetched later.
"""

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from contextlib import ExitStack, suppress
from dataclasses import dataclass, field
from functools import cached_property
from html import escape

from cadscout.crawler.archives.answers import is_json, name_of, text_in_its_place
from cadscout.crawler.archives.offerings import Offering, Offerings, link_in_its_place, same_link
from cadscout.crawler.archives.ranges import BadRangeError, ChangedError, RemoteFile
from cadscout.crawler.http.browser import Browser
from cadscout.crawler.http.exchange import DisallowedError, Fetcher, FetchError, RefusedError
from cadscout.errors import CadscoutError
from cadscout.pipelines.cad.formats import is_file_name, name_in
from cadscout.pipelines.cad.forms import Submission
from cadscout.pipelines.cad.landing import Arrival, Landing, may_lead_on, read_answer, read_landing, ways_on
from cadscout.pipelines.cad.records import FileLink
from cadscout.pipelines.cad.share_hosts import addresses_to_try, is_share
from cadscout.pipelines.page.reader import MAX_PAGE_BYTES
from cadscout.pipelines.page.records import PageRefusedError
from cadscout.pipelines.signatures import is_signed_address, steady
from cadscout.pipelines.urls import normalise

MAX_LANDINGS = 3
"""Pages between a link and its file."""
KEPT_PAGES = 8
DEMANDS = {"terms": "its form asks to accept terms", "details": "its form asks for details"}

Start = Callable[[RemoteFile, bool], Awaitable[None]]
"""Makes the first request for a file. It is told whether that is the stored address itself."""


class FormError(CadscoutError):
    """The file lies behind a form that may not be sent."""

    def __init__(self, demand: str, is_page: bool = False) -> None:
        super().__init__(DEMANDS[demand])
        self.is_page = is_page
        """The form stands on a page of the site, which is still to be crawled."""


@dataclass
class Opened:
    """Where the way ended."""

    remote: RemoteFile
    is_direct: bool
    """No form or page lay on the way."""
    text: bytes | None = None
    """The page or message that came in the place of a file."""
    links: list[FileLink] = field(default_factory=list)
    """The files of that page, if there are several."""

    @cached_property
    def landing(self) -> Landing | None:
        asked, reply = self.remote.url, self.remote.reply
        if self.text is None:
            return None
        if reply.url != asked and is_share(reply.url) and not is_share(asked):
            # A short link led to a share host.
            return Landing(reply.url, [FileLink(reply.url)], automatic={reply.url})
        return _landing(self.text, reply.url, reply.headers.get("content-type"))

    @property
    def has_failed(self) -> bool:
        return self.remote.reply.status not in (200, 206, 304) or (self.text is not None and not self.links)


@dataclass
class Opener:
    """Opens the files of one site."""

    fetcher: Fetcher
    offerings: Offerings = field(default_factory=Offerings)
    accept_terms: bool = False
    owns: Callable[[str], bool] | None = None
    """Given in a crawl: whether the crawl reads the page at an address. A crawl's links are fresh."""
    likely_pages: Sequence[str] = ()
    """Where the files are probably offered, such as their product's page."""
    browser: Browser | None = None

    def __post_init__(self) -> None:
        self._pages: dict[str, Landing] = {}
        # A form's token may work once, and its server may keep the last choice in the session.
        self._one_form = asyncio.Lock()

    async def open(self, url: str, start: Start, stack: ExitStack, ranges: bool = True) -> Opened:
        """The result lasts as long as `stack`. If an address fails, its page is read again for a new one."""
        trip = _Trip(self, start, stack, ranges)
        offering = await self._offering(url) if "#" in url else self.offerings.noted(url)
        if "#" in url:
            if offering is None:
                raise FetchError(f"{url}: no stored page has this form; crawl the site again")
            self.check(offering.link)
            async with self._one_form if not offering.is_listing else asyncio.Lock():
                if opened := await self._from_page(offering, trip):
                    return opened
            raise FetchError(f"{offering.page} no longer has the form for {name_in(url)}")
        referer = offering.page if offering else next(iter(self.likely_pages), None)
        first = await trip.follow(offering.link if offering else FileLink(url), Submission(url), referer)
        if (
            first.has_failed
            and self._may_have_expired(url, first)
            and (offering := await self._offering(url))
        ):
            # If the page fails too, the file's own answer still says more.
            with suppress(DisallowedError, RefusedError):
                return await self._from_page(offering, trip, url if self.owns else None) or first
        return first

    def check(self, link: FileLink, is_page: bool = False) -> None:
        if link.demand == "details" or (link.demand == "terms" and not self.accept_terms):
            raise FormError(link.demand, is_page)

    def _may_have_expired(self, url: str, first: Opened) -> bool:
        return self.owns is None or (
            is_signed_address(url) and (first.text is None or is_file_name(name_in(url)))
        )

    async def _offering(self, url: str) -> Offering | None:
        return self.offerings.noted(url) or await asyncio.to_thread(
            self.offerings.look_up, url, self.likely_pages
        )

    async def _from_page(self, offering: Offering, trip: "_Trip", failed: str | None = None) -> Opened | None:
        """Take the link from the page as it is now. A kept copy serves its other links while they work.

        If the page still gives the address that has `failed`, nothing more is tried.
        """
        opened = None
        for may_be_kept in [True] * (offering.page in self._pages) + [False]:
            page = self._pages.get(offering.page) if may_be_kept else await self._read(offering, trip)
            link = page and _link_on(page, offering)
            if link and link.url == failed:
                break
            if page and link:
                self.check(link)
                opened = await trip.follow(link, page.request_for(link), page.url, page)
                if not opened.has_failed:
                    break
        return opened

    async def _read(self, offering: Offering, trip: "_Trip") -> Landing | None:
        if offering.is_listing:
            page = (await self.open(offering.page, trip.start_plainly, trip.stack)).landing
        else:
            page = await self._read_page(offering)
        if page:
            self._pages = {**dict(list(self._pages.items())[1 - KEPT_PAGES :]), offering.page: page}
        return page

    async def _read_page(self, offering: Offering) -> Landing | None:
        reply = await self.fetcher.get(offering.page, limit=MAX_PAGE_BYTES)
        url = normalise(reply.url)
        page = _landing(reply.body, url, reply.headers.get("content-type")) if reply.status == 200 else None
        if page and self.browser and b"<script" in reply.body and not _link_on(page, offering):
            rendering = await self.browser.render(reply, self.fetcher)
            return _landing(rendering.html.encode(), url, "text/html; charset=utf-8")
        return page


def _link_on(page: Landing, offering: Offering) -> FileLink | None:
    same = same_link(offering.link, page.links) or same_link(offering.link, page.anchors)
    return same or link_in_its_place(offering, page.links)


@dataclass
class _Trip:
    """One attempt at one file."""

    opener: Opener
    start: Start
    stack: ExitStack
    ranges: bool

    async def follow(
        self, link: FileLink, request: Submission, referer: str | None, origin: Landing | None = None
    ) -> Opened:
        """Go on while a page offers just one way. `origin` is the page that the link was just taken from."""
        passed = {steady(one.url) for one in [link, *(origin.links if origin else ())]}
        by_form = link.demand is not None
        for step in range(MAX_LANDINGS + 1):
            opened = await self._ask(request, referer, is_direct=not (step or by_form))
            owns, text = self.opener.owns, opened.text or b""
            is_own = bool(owns and owns(request.url) and not (step or by_form or is_json(text)))
            # The crawl reads its own pages anyway, so they are read here only if they may be more than pages.
            if (is_own and not may_lead_on(link, text)) or (page := opened.landing) is None:
                break
            arrival = Arrival(link, name_of(request.url, opened.remote.reply), is_own, by_form or step > 0)
            ways = [way for way in ways_on(page, arrival) if steady(way.url) not in passed]
            if len(ways) != 1 or step == MAX_LANDINGS:
                opened.links = ways if len(ways) > 1 else []
                break
            self.opener.check(ways[0], is_own)
            passed.add(steady(ways[0].url))
            request, referer = page.request_for(ways[0]), page.url
        return opened

    async def start_plainly(self, remote: RemoteFile, is_direct: bool) -> None:
        await remote.open(None, lambda _: MAX_PAGE_BYTES, {})

    async def _ask(self, request: Submission, referer: str | None, is_direct: bool) -> Opened:
        """A shared link is tried in each form that its service may use for the file itself."""
        *guesses, last = addresses_to_try(request.url) if request.body is None else [request.url]
        refusal: FetchError | None = None
        for url in guesses:
            try:
                opened = await self._get(Submission(url), referer, is_direct)
            except (BadRangeError, ChangedError):
                raise
            except FetchError as error:
                refusal = refusal or error
                continue
            if not opened.has_failed or (opened.landing and opened.landing.content):
                return opened
        opened = await self._get(request if last == request.url else Submission(last), referer, is_direct)
        if refusal and opened.text is not None:
            raise refusal
        return opened

    async def _get(self, request: Submission, referer: str | None, is_direct: bool) -> Opened:
        remote = self.stack.enter_context(
            RemoteFile(self.opener.fetcher, request, referer, ranges=self.ranges)
        )
        await self.start(remote, is_direct)
        text = await text_in_its_place(remote)
        if text and not is_json(text) and (refresh := remote.reply.headers.get("refresh")):
            # The header does what this tag does.
            text += f'<meta http-equiv="refresh" content="{escape(refresh)}">'.encode()
        return Opened(remote, is_direct, text)


def _landing(body: bytes, url: str, content_type: str | None) -> Landing | None:
    try:
        return read_landing(read_answer(body, url, content_type), is_data=is_json(body[:100]))
    except PageRefusedError:
        return None
