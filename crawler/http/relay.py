"""Answers the requests of one page in the browser, by way of the site's fetcher."""

import asyncio
import time
from contextlib import suppress
from typing import TYPE_CHECKING

from cadscout.crawler.http.exchange import (
    ClosingError,
    DisallowedError,
    Fetcher,
    FetchError,
    RefusedError,
    Reply,
)
from cadscout.crawler.http.replies import is_signed
from cadscout.crawler.http.scripts import Scripts, is_tracker
from cadscout.crawler.http.transport import PassingError
from cadscout.pipelines.cad.wording import says_cad, says_download
from cadscout.pipelines.page.reader import MAX_PAGE_BYTES
from cadscout.pipelines.urls import host_of, path_of

if TYPE_CHECKING:
    from playwright.async_api import Request, Route

MAX_REQUESTS = 200
"""To load one page. Each press or scroll may make `REQUESTS_A_STEP` more."""
REQUESTS_A_STEP = 5
MAX_RELOADS = 1
_DATA = frozenset({"xhr", "fetch"})
_OURS_TO_SEND = ("sec-", "user-agent", "accept-encoding", "accept-language", "host", "connection", "referer")
_OURS_TO_READ = ("content-length", "transfer-encoding", "content-security-policy", "refresh", "link")


class Relay:
    def __init__(self, page: Reply, fetcher: Fetcher, scripts: Scripts) -> None:
        self.allowed = MAX_REQUESTS
        self.data_requests = 0
        """How many have brought JSON or markup."""
        self.has_listed_downloads = False
        """One of them has an address that speaks of downloads."""
        self.data: list[str] = []
        """The JSON that the page has loaded."""
        self.has_failed = False
        """A script or data did not come, for a reason that may pass."""
        self.is_closing = False
        self.may_reload = True
        self._page, self._fetcher, self._scripts = page, fetcher, scripts
        self._opened: list[str] = []
        self._loads, self._open, self._last_end = 0, set[asyncio.Task[None] | None](), 0.0

    def take_opened(self) -> list[str]:
        """The addresses to which the page has tried to send the browser since the last call."""
        opened, self._opened = self._opened, []
        return opened

    async def quiet(self, seconds: float, at_most: float) -> None:
        """Wait until no request has been open for so many `seconds`."""
        began = time.monotonic()
        while (now := time.monotonic()) < began + at_most and not self.is_closing:
            if not self._open and now >= max(began, self._last_end) + seconds:
                return
            await asyncio.sleep(seconds / 5)
        if self.is_closing:
            raise ClosingError

    def stop(self) -> None:
        self.allowed = 0
        for task in filter(None, self._open):
            task.cancel()

    async def answer(self, route: "Route") -> None:
        from playwright.async_api import Error

        # An answer is cancelled when the page is done, and Playwright must not take that for a fault.
        with suppress(Error, asyncio.CancelledError):
            if (reply := await self._reply_to(route.request)) is None:
                await route.abort()
            else:
                headers = {name: reply.headers[name] for name in reply.headers if name not in _OURS_TO_READ}
                await route.fulfill(status=reply.status, headers=headers, body=reply.body)

    async def _reply_to(self, request: "Request") -> Reply | None:
        kind = request.resource_type
        if kind == "stylesheet":
            # Some apps show nothing until their style sheet has loaded.
            return Reply(request.url, 200, {"content-type": "text/css", "access-control-allow-origin": "*"})
        if kind == "document" and not self._loads:
            self._loads += 1
            return self._page
        if kind == "document":
            if request.method != "GET":
                return Reply(request.url, 204, {})
            if not (request.url == self._page.url and self.may_reload and self._loads <= MAX_RELOADS):
                # With "no content" the browser stays where it is. The crawl follows the address as a link.
                self._opened += [request.url] * (len(self._opened) < MAX_REQUESTS)
                return Reply(request.url, 204, {})
            self._loads += 1
        elif not (kind == "script" or (kind in _DATA and request.method in ("GET", "POST"))):
            return None
        return None if self.allowed <= 0 or is_tracker(request.url) else await self._fetch(request)

    async def _fetch(self, request: "Request") -> Reply | None:
        self.allowed -= 1
        is_own = host_of(request.url).endswith(host_of(self._page.url).removeprefix("www."))
        self._open.add(asyncio.current_task())
        try:
            if request.resource_type == "script":
                reply = await self._scripts.get(request.url, self._fetcher, self._page.url)
            else:
                sent = {
                    name: value
                    for name, value in request.headers.items()
                    if not name.startswith(_OURS_TO_SEND)
                }
                form = (request.post_data_buffer or b"") if request.method == "POST" else None
                reply = await self._fetcher.get(
                    request.url, limit=MAX_PAGE_BYTES, headers=sent, referer=self._page.url, form=form
                )
                self._note_data(request, reply)
        except ClosingError:
            self.is_closing = True
        except FetchError as error:
            is_barred = isinstance(error, DisallowedError | RefusedError)
            self.has_failed |= isinstance(error, PassingError) or (is_own and not is_barred)
        else:
            self.has_failed |= reply.status >= 500 or reply.status == 429 or (is_own and reply.status == 403)
            self.has_failed |= not reply.complete and len(reply.body) <= MAX_PAGE_BYTES
            return reply
        finally:
            self._open.discard(asyncio.current_task())
            self._last_end = time.monotonic()
        return None

    def _note_data(self, request: "Request", reply: Reply) -> None:
        if reply.status == 200 and reply.body.lstrip()[:1] in (b"{", b"[", b"<"):
            path = path_of(request.url).partition("?")[0]
            self.data_requests += 1
            self.has_listed_downloads |= says_download(path) or says_cad(path)
            if not reply.body.lstrip().startswith(b"<"):
                self.data.append(reply.body.decode(errors="replace"))
        elif request.method == "GET" and is_signed(reply.body):
            # A script has fetched a file, to save it under an address that lasts only as long as the page.
            self._opened.append(request.url)
