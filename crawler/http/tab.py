"""Does in one page what a visitor does to see all of it: waits, scrolls, loads more and opens downloads."""

import asyncio
import re
import time
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from html import escape
from importlib.resources import files
from typing import TYPE_CHECKING, Any, Literal

from cadscout.crawler.http.relay import REQUESTS_A_STEP, Relay
from cadscout.pipelines.cad.formats import is_file_address
from cadscout.pipelines.cad.wording import format_named, says, says_cad, says_download, says_other
from cadscout.pipelines.controls import MAX_LABEL, purpose_of

if TYPE_CHECKING:
    from playwright import async_api as playwright

MAX_STEPS = 200
"""How often a list is made to load more."""
MAX_VAIN_STEPS = 6
MAX_PANELS = 8
"""How many download buttons of one page are pressed."""
MAX_FORMATS = 12
"""How many formats are chosen in turn in the menu beside such a button."""
MAX_DATA = 4 << 20
"""How much of the JSON that a page has loaded is searched for files and pages."""
TIME_FACTOR = 10
"""Pressing and scrolling end after this many times a page's timeout."""
QUIET_AFTER_LOADING, QUIET_AFTER_A_STEP = 0.5, 0.25
PATIENCE_AFTER_A_PRESS = 0.75
"""Some pages wait a moment before they ask for more."""
_LOADS_MORE = re.compile(r"(?:load|show)[-_]?more|infinite", re.IGNORECASE)
_MARK_LISTENERS = """{
  const listen = Element.prototype.addEventListener;
  Element.prototype.addEventListener = function (type, ...rest) {
    if (type === "click") this.cadscoutListens = true;
    return listen.call(this, type, ...rest);
  };
}"""
_PAGE_IN_DATA = re.compile(
    r'"(?:url|link|permalink|path)"\s*:\s*"((?:https?:)?/(?![^"]*(?:api|json))[^"\\<\s]+)"'
)


@dataclass(frozen=True, slots=True)
class Control:
    """A button, or a link without an address."""

    label: str
    names: str = ""
    """Its id and classes."""
    in_pager: bool = False
    sends_form: bool = False
    in_form: bool = False
    """It stands in a form or a dialog that has something to type or to tick."""
    dialog: str = ""
    """The text of the dialog in which it stands."""
    options: Sequence[str] = ()
    """Those of a menu beside it."""
    number: int = -1

    @property
    def role(self) -> Literal["more", "downloads"] | None:
        """What pressing it may show. A control without a role is never pressed."""
        purpose, label = purpose_of(self.label), self.label
        if purpose == "cart" or len(label) > MAX_LABEL:
            return None
        if purpose == "more" or _LOADS_MORE.search(self.names):
            return "more"
        if purpose == "next":
            return "more" if self.in_pager and not label.isdigit() else None
        if not (says_cad(label) or (says_download(label) and not says_other(label))):
            return None
        binds = (
            self.sends_form
            or self.in_form
            or says("accept_words", f"{label} {self.dialog}")
            or says("service_words", label)
        )
        return None if binds else "downloads"


@dataclass(slots=True)
class Rendering:
    html: str
    has_failed: bool
    """A script or data did not come, so the page may show less than it has."""
    has_panels: bool
    """The page asked for a list of downloads, if only an empty one."""
    reached_limit: bool


class Tab:
    def __init__(self, page: "playwright.Page", relay: Relay, timeout: float) -> None:
        self._page, self._relay, self._timeout = page, relay, timeout
        self._deadline = time.monotonic() + TIME_FACTOR * timeout

    async def read(self, url: str) -> Rendering:
        await self._page.add_init_script(_MARK_LISTENERS)
        await self._page.goto(url, wait_until="commit")
        # A page that never stops polling has shown its content by then.
        await self._relay.quiet(QUIET_AFTER_LOADING, self._timeout)
        self._relay.may_reload = False
        async with asyncio.timeout(self._timeout):
            self._visitor = await self._page.evaluate_handle(_visitor_script())
        # The first call may have waited for a busy page, whose requests come only now.
        await self._relay.quiet(QUIET_AFTER_A_STEP, self._timeout / TIME_FACTOR)
        await self._collect()
        is_whole = await self._load_more()
        requests = self._relay.data_requests
        await self._open_downloads()
        has_panels = self._relay.data_requests > requests or self._relay.has_listed_downloads
        html = await self._call("html") + _as_markup(self._relay.data)
        return Rendering(html, self._relay.has_failed, has_panels, not is_whole)

    async def _load_more(self) -> bool:
        """False if the list was still growing at the limit."""
        spent: set[int] = set()
        for _ in range(MAX_STEPS):
            offered = [one for one in await self._controls("more") if one.number not in spent]
            # Filters and texts have a "show more" too, and stand before the end of the list.
            control = max(
                reversed(offered), key=lambda one: bool(_LOADS_MORE.search(one.names)), default=None
            )
            if len(spent) >= MAX_VAIN_STEPS:
                control = None
            if not await self._step(control):
                if control is None:
                    return True
                spent.add(control.number)
            if time.monotonic() > self._deadline:
                break
        return False

    async def _open_downloads(self) -> None:
        """A panel may hold further buttons, such as one for each format."""
        pressed: set[int] = set()
        while len(pressed) < MAX_PANELS and time.monotonic() < self._deadline:
            offered = (one for one in await self._controls("downloads") if one.number not in pressed)
            if (control := next(offered, None)) is None:
                return
            pressed.add(control.number)
            formats: list[int | None] = [
                at for at, label in enumerate(control.options) if format_named(label)
            ]
            for option in formats[:MAX_FORMATS] or [None]:
                await self._step(control, option)

    async def _step(self, control: Control | None, option: int | None = None) -> int:
        """Press a control or, for None, scroll. Gives the number of links that this brought."""
        self._relay.allowed = max(self._relay.allowed, REQUESTS_A_STEP)
        if control:
            await self._call("press", control.number, control.role == "downloads", option)
        else:
            await self._call("scroll")
        await self._relay.quiet(QUIET_AFTER_A_STEP, self._timeout)
        if (new := await self._collect()) or not control:
            return new
        await self._relay.quiet(PATIENCE_AFTER_A_PRESS, self._timeout)
        return await self._collect()

    async def _collect(self) -> int:
        return int(await self._call("collect", self._relay.take_opened()))

    async def _controls(self, role: str) -> list[Control]:
        controls = (Control(**found) for found in await self._call("controls"))
        return [control for control in controls if control.role == role]

    async def _call(self, name: str, *arguments: Any) -> Any:
        async with asyncio.timeout(self._timeout):
            return await self._visitor.evaluate(
                "(visitor, [name, given]) => visitor[name](...given)", [name, arguments]
            )


def _as_markup(data: list[str]) -> str:
    """The files and pages that a page's JSON names. Buttons and tiles may hide their addresses."""
    text = "\n".join(dict.fromkeys(data))[:MAX_DATA].replace("\\/", "/").replace("<", "\\u003c")
    links = (
        f'<a href="{escape(address)}"></a>'
        for address in dict.fromkeys(_PAGE_IN_DATA.findall(text))
        if not is_file_address(address)
    )
    return text and f'{"".join(links)}<script type="text/plain">{text}</script>'


@cache
def _visitor_script() -> str:
    return files("cadscout.crawler.http").joinpath("data", "visitor.js").read_text("utf-8")
