"""Chromium, for the pages that scripts build or finish.

It gets no network of its own: the site's fetcher answers each of its requests, so the address guard,
robots.txt and the pace hold for them too. scrapy-playwright would let the browser fetch, and never
sees the steps of a redirect.
"""

import asyncio
import os
import shutil
import sys
from contextlib import AsyncExitStack
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, Self

from cadscout.config import Config
from cadscout.crawler.http.exchange import Fetcher, FetchError, Reply
from cadscout.crawler.http.relay import Relay
from cadscout.crawler.http.scripts import Scripts
from cadscout.crawler.http.tab import Rendering, Tab
from cadscout.errors import InputError

if TYPE_CHECKING:
    from playwright import async_api as playwright

PROGRAMS = (
    "chromium",
    "chromium-browser",
    "google-chrome",
    "google-chrome-stable",
    "chrome",
    "microsoft-edge",
)
MACOS_APPLICATIONS = ("Google Chrome", "Chromium", "Microsoft Edge")
WINDOWS_PROGRAMS = (
    "Google/Chrome/Application/chrome.exe",
    "Chromium/Application/chrome.exe",
    "Microsoft/Edge/Application/msedge.exe",
)
PAGES_AT_ONCE = 4
ARGUMENTS = [
    "--host-resolver-rules=MAP * ~NOTFOUND",
    "--no-proxy-server",
    "--force-webrtc-ip-handling-policy=disable_non_proxied_udp",
    "--webrtc-ip-handling-policy=disable_non_proxied_udp",
    "--disable-quic",
]
VIEWPORT: "playwright.ViewportSize" = {"width": 1280, "height": 2000}


class Browser:
    """Starts with the first page that needs it, since many crawls meet none."""

    def __init__(self, program: str, timeout: float) -> None:
        self.scripts = Scripts()
        self._program, self._timeout = program, timeout
        self._stack, self._lock = AsyncExitStack(), asyncio.Lock()
        self._slots = asyncio.Semaphore(PAGES_AT_ONCE)
        self._browser: playwright.Browser | None = None

    @classmethod
    def find(cls, config: Config) -> Self | None:
        if config.browser.lower() == "off":
            return None
        asked = config.browser.lower() != "auto"
        program = shutil.which(config.browser) if asked else installed_program()
        if program and find_spec("playwright"):
            return cls(program, config.timeout)
        if asked:
            raise InputError(
                f"CADSCOUT_BROWSER needs the program {config.browser} and the extra cadscout[browser]"
            )
        return None

    async def render(self, page: Reply, fetcher: Fetcher) -> Rendering:
        from playwright.async_api import Error

        try:
            async with self._slots:
                return await self._render(Relay(page, fetcher, self.scripts), page.url)
        except (Error, TimeoutError) as error:
            cause = str(error).partition("\n")[0] or "it hangs"
            raise FetchError(f"the browser failed ({cause})") from error

    async def close(self) -> None:
        await self._stack.aclose()

    async def _render(self, relay: Relay, url: str) -> Rendering:
        browser = await self._launch()
        context = await browser.new_context(
            service_workers="block", accept_downloads=False, viewport=VIEWPORT
        )
        try:
            await context.route("**/*", relay.answer)
            return await Tab(await context.new_page(), relay, self._timeout).read(url)
        finally:
            relay.stop()
            await context.close()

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


def installed_program(platform: str = sys.platform) -> str | None:
    """Chrome, Chromium or Edge. On macOS and Windows their installers do not put them on the PATH."""
    places: list[Path] = []
    if platform == "darwin":
        folders = Path("/Applications"), Path.home() / "Applications"
        places = [
            folder / f"{name}.app/Contents/MacOS/{name}" for name in MACOS_APPLICATIONS for folder in folders
        ]
    elif platform == "win32":
        roots = [os.environ.get(name) for name in ("PROGRAMFILES", "PROGRAMFILES(X86)", "LOCALAPPDATA")]
        places = [Path(root, program) for program in WINDOWS_PROGRAMS for root in roots if root]
    return next(filter(None, map(shutil.which, [*PROGRAMS, *map(str, places)])), None)
