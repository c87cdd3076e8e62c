"""Renders the pages that come back as an empty script shell.

Chromium gets no network of its own: the site's fetcher answers each of its requests, so the address
guard, robots.txt and the pace hold for them too. scrapy-playwright lets the browser fetch, and
never sees the steps of a redirect.
"""

import asyncio
import os
import shutil
from collections import OrderedDict
from contextlib import AsyncExitStack, suppress
from importlib.util import find_spec
from typing import TYPE_CHECKING, Self

from cadscout.config import Config
from cadscout.crawler.http.exchange import ClosingError, Fetcher, FetchError, Reply
from cadscout.errors import InputError
from cadscout.pipelines.page.reader import MAX_PAGE_BYTES
from cadscout.pipelines.page.records import Page
from cadscout.pipelines.urls import resolve

if TYPE_CHECKING:
    from playwright import async_api as playwright

PROGRAMS = ("chromium", "chromium-browser", "google-chrome", "chrome")
PAGES_AT_ONCE = 4
MAX_REQUESTS = 200
"""For one page."""
SCRIPT_CACHE_BYTES = 64 << 20
WANTED = frozenset({"document", "script", "xhr", "fetch"})
FORWARDED = ("content-type", "access-control-allow-origin", "access-control-allow-credentials")
ARGUMENTS = [
    "--host-resolver-rules=MAP * ~NOTFOUND",
    "--no-proxy-server",
    "--force-webrtc-ip-handling-policy=disable_non_proxied_udp",
    "--webrtc-ip-handling-policy=disable_non_proxied_udp",
    "--disable-quic",
]


class Browser:
    """Starts with the first shell, since most crawls meet none."""

    def __init__(self, program: str, timeout: float) -> None:
        self._program, self._timeout = program, timeout
        self._stack, self._lock, self._slots = (
            AsyncExitStack(),
            asyncio.Lock(),
            asyncio.Semaphore(PAGES_AT_ONCE),
        )
        self._browser: playwright.Browser | None = None
        self._scripts: OrderedDict[tuple[Fetcher, str], Reply] = OrderedDict()

    @classmethod
    def find(cls, config: Config) -> Self | None:
        if config.browser.lower() == "off":
            return None
        asked = config.browser.lower() != "auto"
        program = next(filter(None, map(shutil.which, [config.browser] if asked else PROGRAMS)), None)
        if program and find_spec("playwright"):
            return cls(program, config.timeout)
        if asked:
            raise InputError(
                f"CADSCOUT_BROWSER needs the program {config.browser} and the extra cadscout[browser]"
            )
        return None

    async def render(self, page: Page, shell: Reply, fetcher: Fetcher) -> str | None:
        """The page's HTML once its scripts have run; None if they cannot be had."""
        if not await self._has_scripts(page, fetcher):
            return None
        from playwright.async_api import Error

        try:
            async with self._slots:
                return await self._render(shell, fetcher)
        except (Error, TimeoutError) as error:
            cause = str(error).partition("\n")[0] or "it hangs"
            raise FetchError(f"the browser failed ({cause})") from error

    async def close(self) -> None:
        await self._stack.aclose()

    async def _has_scripts(self, page: Page, fetcher: Fetcher) -> bool:
        urls = [resolve(page.base, node.attrs.get("src") or "") for node in page.tree.css("script[src]")]
        for url in filter(None, urls[:MAX_REQUESTS]):
            with suppress(FetchError):
                if (await self._script(url, fetcher)).status == 200:
                    return True
        return not urls

    async def _render(self, shell: Reply, fetcher: Fetcher) -> str:
        from playwright.async_api import Error

        asked, is_closing = 0, False

        async def answer(route: "playwright.Route") -> None:
            nonlocal asked, is_closing
            asked, request, reply = asked + 1, route.request, None
            if asked == 1:
                reply = shell
            elif request.method == "GET" and request.resource_type in WANTED and asked <= MAX_REQUESTS:
                try:
                    reply = await self._fetch(request, fetcher)
                except ClosingError:
                    is_closing = True
            with suppress(Error):
                if reply is None:
                    await route.abort()
                else:
                    headers = {name: reply.headers[name] for name in FORWARDED if name in reply.headers}
                    await route.fulfill(status=reply.status, headers=headers, body=reply.body)

        context = await (await self._launch()).new_context(service_workers="block", accept_downloads=False)
        try:
            async with asyncio.timeout(2 * self._timeout):
                await context.route("**/*", answer)
                tab = await context.new_page()
                await tab.goto(shell.url, wait_until="commit")
                # A page that never stops polling has shown its content by then.
                with suppress(Error):
                    await tab.wait_for_load_state("networkidle", timeout=1000 * self._timeout)
                if is_closing:
                    raise ClosingError
                return await tab.content()
        finally:
            await context.close()

    async def _fetch(self, request: "playwright.Request", fetcher: Fetcher) -> Reply | None:
        with suppress(FetchError):
            if request.resource_type == "script":
                return await self._script(request.url, fetcher)
            accept = {"Accept": request.headers.get("accept", "*/*")}
            return await fetcher.get(request.url, limit=MAX_PAGE_BYTES, headers=accept)
        return None

    async def _script(self, url: str, fetcher: Fetcher) -> Reply:
        """All pages of a site load the same few."""
        reply = self._scripts.pop((fetcher, url), None) or await fetcher.get(url, limit=MAX_PAGE_BYTES)
        if reply.status < 500:
            self._scripts[fetcher, url] = reply
        while sum(len(script.body) + 10_000 for script in self._scripts.values()) > SCRIPT_CACHE_BYTES:
            self._scripts.popitem(last=False)
        return reply

    async def _launch(self) -> "playwright.Browser":
        from playwright.async_api import async_playwright

        async with self._lock:
            if self._browser is None or not self._browser.is_connected():
                await self._stack.aclose()
                driver = await self._stack.enter_async_context(async_playwright())
                # Chromium's sandbox does not start for root.
                is_root = hasattr(os, "geteuid") and os.geteuid() == 0
                self._browser = await driver.chromium.launch(
                    executable_path=self._program, args=ARGUMENTS, chromium_sandbox=not is_root
                )
                self._stack.push_async_callback(self._browser.close)
            return self._browser
