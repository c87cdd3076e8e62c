"""A request that obeys robots.txt, keeps its pace and its cookies, tries again and follows redirects."""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable, Collection, Mapping
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass, field, replace
from typing import IO
from urllib.parse import quote_from_bytes

from protego import Protego

from cadscout.config import Config
from cadscout.crawler.http.cookies import Cookies
from cadscout.crawler.http.exchange import (
    CertificateError,
    DisallowedError,
    FetchError,
    Limit,
    RefusedError,
    Reply,
)
from cadscout.crawler.http.guard import look_up, ranges_opened
from cadscout.crawler.http.headers import USER_AGENT, after_redirect, provenance, visitor_headers
from cadscout.crawler.http.pace import FIRST_PENALTY, Host
from cadscout.crawler.http.replies import asks_for_reload
from cadscout.crawler.http.robots import PRODUCT_TOKEN, RedirectLoopError, Robots
from cadscout.crawler.http.transport import Call, PassingError, Transport
from cadscout.pipelines.controls import is_cart_address
from cadscout.pipelines.urls import host_of, origin, resolve, site_of

MAX_REDIRECTS = 10
REDIRECTS = frozenset({301, 302, 303, 307, 308})
REDIRECTS_THAT_POST_AGAIN = frozenset({307, 308})
SLOW_DOWN = frozenset({429, 503})
HICCUPS = frozenset({408, 500, 502, 504, 522, 524})
TURNED_AWAY = frozenset({401, 403})
MAX_VAIN_RETURNS = 3
"""So often a site may turn us away although we went back for its cookies. After that we do not go back."""
SKIPPED_BODY_BYTES = 65_536
"""Read of a body that is not needed, so that its connection can serve again."""
PRINTABLE_ASCII = bytes(range(0x20, 0x7F))


@dataclass
class Web:
    """What all fetchers of one run share, so that a host sees one crawler."""

    send: Callable[[Call], Awaitable[Reply]]
    config: Config
    user_agent: str = USER_AGENT
    keeps_cookies: bool = True
    retried_statuses: frozenset[int] = SLOW_DOWN | HICCUPS
    retries_after_hiccup: int = 2
    """The most further tries after a fault, as opposed to a server's plea to slow down."""
    hosts: dict[str, Host] = field(default_factory=dict)
    robots: dict[str, Robots] = field(default_factory=dict)


class SiteFetcher:
    """A `Fetcher` with the rights of one site: the ranges it opened, its cookies and its user's headers."""

    def __init__(
        self,
        web: Web,
        opened: Collection[str] = (),
        start_urls: Collection[str] = (),
        secrets: Mapping[str, str] | None = None,
        language: str | None = None,
    ) -> None:
        self._web = web
        self.opened = frozenset(opened)
        self._defaults = visitor_headers(web.user_agent, language or web.config.language)
        self._secrets = {name.title(): value for name, value in (secrets or {}).items()}
        self.cookies = Cookies()
        self._start = next(iter(start_urls), None)
        # The start URL's host, with or without "www."; never in the clear if it was typed as https.
        self._trusted = {
            (scheme, site_of(url)) for url in start_urls for scheme in ("https", url.split(":")[0])
        }
        self._loaded: set[int] = set()
        self._returning, self._vain_returns = asyncio.Lock(), 0

    async def get(
        self,
        url: str,
        *,
        limit: Limit,
        headers: Mapping[str, str] | None = None,
        into: IO[bytes] | None = None,
        referer: str | None = None,
        form: bytes | None = None,
    ) -> Reply:
        if into and self._start and not referer:
            # Many servers give a file only to a visitor of the site.
            referer = f"{origin(self._start)}/"
        call = self._call(url, limit)
        call.headers = {name.title(): value for name, value in (headers or {}).items()}
        call.into, call.form = into, form
        if "Range" in call.headers:
            call.headers["Accept-Encoding"] = "identity"
        changes = self.cookies.changes
        reply = await self._follow(call, referer)
        if self.cookies.changes != changes and form is None and asks_for_reload(reply):
            reply = await self._follow(call, referer)
        if reply.status in TURNED_AWAY and self._start and self._vain_returns < MAX_VAIN_RETURNS:
            went_back = await self._go_back([page for page in (self._start, referer) if page and page != url])
            if self.cookies.changes != changes:
                reply, went_back = await self._follow(call, referer), True
            self._vain_returns += went_back and reply.status in TURNED_AWAY
        return reply

    async def robots(self, url: str) -> Protego:
        key = origin(url)
        if key not in self._web.robots:
            self._web.robots[key] = Robots(key)
        rules = await self._web.robots[key].rules(self._get_robots_file)
        self._host(url).crawl_delay = rules.crawl_delay(PRODUCT_TOKEN) or 0.0
        return rules

    async def with_scheme(self, url: str) -> str:
        """For an address typed without a scheme: https where the host answers to it, else http."""
        plain = url.replace("https:", "http:", 1)
        for candidate in (url, plain):
            try:
                await self.robots(candidate)
            except CertificateError:
                break
            except FetchError:
                continue
            return candidate
        return url

    async def _get_robots_file(self, url: str, limit: int) -> Reply:
        return await self._follow(self._call(url, limit), obey_robots=False)

    async def _go_back(self, pages: list[str]) -> bool:
        """Load those of the `pages` whose cookies we may lack, and say whether there were any.

        A resumed crawl has not seen them, and a recrawl only got "not modified".
        """
        async with self._returning:
            missed = [page for page in dict.fromkeys(pages) if hash(page) not in self._loaded]
            for page in missed:
                self._loaded.add(hash(page))
                with suppress(FetchError):
                    await self._follow(self._call(page, SKIPPED_BODY_BYTES))
        return bool(missed)

    def _call(self, url: str, limit: Limit) -> Call:
        def final_limit(head: Reply) -> int:
            return SKIPPED_BODY_BYTES if _redirects(head) else limit(head) if callable(limit) else limit

        timeout = self._web.config.timeout
        return Call(url=url, limit=final_limit, timeout=timeout, opened=self.opened, defaults=self._defaults)

    async def _follow(self, first: Call, referer: str | None = None, obey_robots: bool = True) -> Reply:
        headers, form, url = first.headers, first.form, self._checked(first.url, first.url)
        for _ in range(MAX_REDIRECTS + 1):
            if obey_robots and not (await self.robots(url)).can_fetch(url, PRODUCT_TOKEN):
                raise DisallowedError(f"robots.txt forbids {url}")
            sent, secrets = {**provenance(url, referer, form), **headers}, self._secrets_for(url, headers)
            sent.pop("Cookie", None)
            reply = await self._persist(replace(first, url=url, headers=sent, secrets=secrets, form=form))
            if self._web.keeps_cookies:
                self.cookies.keep(reply)
            if not _redirects(reply):
                if reply.status == 200:
                    self._loaded.update((hash(first.url), hash(url)))
                return reply
            location = quote_from_bytes(reply.headers["location"].encode("latin-1"), PRINTABLE_ASCII)
            target, form = (
                self._checked(url, location),
                form if reply.status in REDIRECTS_THAT_POST_AGAIN else None,
            )
            headers, url = after_redirect(headers, url, target, form), target
        raise RedirectLoopError(f"more than {MAX_REDIRECTS} redirects")

    @staticmethod
    def _checked(base: str, href: str) -> str:
        url = resolve(base, href)
        if url is None:
            raise RefusedError(f"{href[:100]!r} is not an http(s) address")
        if is_cart_address(url):
            raise RefusedError(f"{url} would change a cart or a login")
        return url

    async def _persist(self, call: Call) -> Reply:
        web, host = self._web, self._host(call.url)
        for attempt in range(web.config.retries + 1):
            last_after_hiccup = attempt >= min(web.config.retries, web.retries_after_hiccup)
            try:
                async with host.turn():
                    reply = await web.send(call)
            except PassingError as error:
                host.back_off(str(error))
                if last_after_hiccup:
                    raise
                continue
            is_retried = reply.status in web.retried_statuses
            if reply.status in SLOW_DOWN:
                host.back_off(f"the server answers {reply.status}", reply.headers.get("retry-after"))
                if not is_retried:
                    break
            elif is_retried and not last_after_hiccup:
                await asyncio.sleep(FIRST_PENALTY * 2**attempt)
            else:
                host.answered()
                break
        return reply

    def _secrets_for(self, url: str, headers: Mapping[str, str]) -> Mapping[str, str]:
        is_trusted = self._secrets and (url.split(":")[0], site_of(url)) in self._trusted
        secrets = dict(self._secrets) if is_trusted else {}
        if cookies := self.cookies.header(url, secrets.get("Cookie", ""), headers.get("Cookie", "")):
            secrets["Cookie"] = cookies
        return secrets

    def _host(self, url: str) -> Host:
        key = site_of(url)
        if key not in self._web.hosts:
            self._web.hosts[key] = Host(self._web.config)
        return self._web.hosts[key]


def _redirects(reply: Reply) -> bool:
    return reply.status in REDIRECTS and "location" in reply.headers


async def opened_by(start_urls: Collection[str]) -> frozenset[str]:
    """The private ranges that the user opened by giving these addresses."""
    opened: set[str] = set()
    for host in set(map(host_of, start_urls)):
        opened |= ranges_opened(host, await look_up(host))
    return frozenset(opened)


@asynccontextmanager
async def open_web(config: Config | None = None) -> AsyncIterator[Web]:
    """The network for a command that fetches outside a crawl."""
    transport = Transport()
    try:
        yield Web(transport.send, config or Config.load())
    finally:
        await transport.close()
