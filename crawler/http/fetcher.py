"""A GET that obeys robots.txt, keeps its pace, tries again and follows redirects."""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable, Collection, Mapping
from contextlib import asynccontextmanager
from dataclasses import dataclass, field
from typing import IO
from urllib.parse import quote_from_bytes

from protego import Protego

from cadscout import __version__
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
from cadscout.crawler.http.pace import FIRST_PENALTY, Host
from cadscout.crawler.http.robots import PRODUCT_TOKEN, RedirectLoopError, Robots
from cadscout.crawler.http.transport import Call, PassingError, Transport
from cadscout.pipelines.urls import host_of, origin, resolve, site_of

USER_AGENT = f"Mozilla/5.0 (compatible; {PRODUCT_TOKEN}/{__version__}; CAD search crawler)"
MAX_REDIRECTS = 10
REDIRECTS = frozenset({301, 302, 303, 307, 308})
REDIRECTS_THAT_POST_AGAIN = frozenset({307, 308})
SLOW_DOWN = frozenset({429, 503})
HICCUPS = frozenset({408, 500, 502, 504})
RETRIES_AFTER_HICCUP = 2
SKIPPED_BODY_BYTES = 65_536
"""Read of a redirect's body, so that its connection can serve again."""
PRINTABLE_ASCII = bytes(range(0x20, 0x7F))


@dataclass
class Web:
    """What all fetchers of one run share, so that a host sees one crawler."""

    send: Callable[[Call], Awaitable[Reply]]
    config: Config
    user_agent: str = USER_AGENT
    hosts: dict[str, Host] = field(default_factory=dict)
    robots: dict[str, Robots] = field(default_factory=dict)


class SiteFetcher:
    """A `Fetcher` with the rights of one site: the ranges it opened, and its user's own headers."""

    def __init__(
        self,
        web: Web,
        opened: Collection[str] = (),
        start_urls: Collection[str] = (),
        secrets: Mapping[str, str] | None = None,
    ) -> None:
        self._web = web
        self.opened = frozenset(opened)
        self._secrets = secrets or {}
        self._cookies = Cookies()
        self._home = next((f"{origin(url)}/" for url in start_urls), None)
        # The start URL's host, with or without "www."; never in the clear if it was typed as https.
        self._trusted = {
            (scheme, site_of(url)) for url in start_urls for scheme in ("https", url.split(":")[0])
        }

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
        # Many servers give a file only to a visitor of the site.
        referer = referer or (self._home if into else None)
        return await self._follow(url, limit, headers or {}, into, referer, form)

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
        return await self._follow(url, limit, {}, obey_robots=False)

    async def _follow(
        self,
        href: str,
        limit: Limit,
        headers: Mapping[str, str],
        into: IO[bytes] | None = None,
        referer: str | None = None,
        form: bytes | None = None,
        obey_robots: bool = True,
    ) -> Reply:
        def final_limit(head: Reply) -> int:
            return SKIPPED_BODY_BYTES if _redirects(head) else limit(head) if callable(limit) else limit

        sent = {"User-Agent": self._web.user_agent, **headers}
        if any(name.lower() == "range" for name in headers):
            sent["Accept-Encoding"] = "identity"
        base = href
        for _ in range(MAX_REDIRECTS + 1):
            url = resolve(base, href)
            if url is None:
                raise RefusedError(f"{href[:100]!r} is not an http(s) address")
            if obey_robots and not (await self.robots(url)).can_fetch(url, PRODUCT_TOKEN):
                raise DisallowedError(f"robots.txt forbids {url}")
            call = Call(
                url=url, limit=final_limit, timeout=self._web.config.timeout, opened=self.opened, into=into
            )
            call.headers, call.secrets = _provenance(url, referer, form) | sent, self._secrets_for(url)
            call.form = form
            reply = await self._persist(call)
            self._cookies.keep(reply)
            if not _redirects(reply):
                return reply
            if form is not None and reply.status not in REDIRECTS_THAT_POST_AGAIN:
                form, sent = None, {name: sent[name] for name in sent if name.lower() != "content-type"}
            base, href = url, quote_from_bytes(reply.headers["location"].encode("latin-1"), PRINTABLE_ASCII)
        raise RedirectLoopError(f"more than {MAX_REDIRECTS} redirects")

    async def _persist(self, call: Call) -> Reply:
        host, retries = self._host(call.url), self._web.config.retries
        for attempt in range(retries + 1):
            last_after_hiccup = attempt >= min(retries, RETRIES_AFTER_HICCUP)
            try:
                async with host.turn():
                    reply = await self._web.send(call)
            except PassingError as error:
                host.back_off(str(error))
                if last_after_hiccup:
                    raise
                continue
            if reply.status in SLOW_DOWN:
                host.back_off(f"the server answers {reply.status}", reply.headers.get("retry-after"))
            elif reply.status in HICCUPS and not last_after_hiccup:
                await asyncio.sleep(FIRST_PENALTY * 2**attempt)
            else:
                host.answered()
                return reply
        return reply

    def _secrets_for(self, url: str) -> Mapping[str, str]:
        trusted = self._secrets and (url.split(":")[0], site_of(url)) in self._trusted
        secrets = {name.title(): value for name, value in self._secrets.items()} if trusted else {}
        if cookies := self._cookies.header(url, secrets.get("Cookie", "")):
            secrets["Cookie"] = cookies
        return secrets

    def _host(self, url: str) -> Host:
        key = site_of(url)
        if key not in self._web.hosts:
            self._web.hosts[key] = Host(self._web.config)
        return self._web.hosts[key]


def _provenance(url: str, referer: str | None, form: bytes | None) -> dict[str, str]:
    """Where a request comes from, told as a browser tells it: other origins learn the origin alone."""
    headers = {} if form is None else {"Content-Type": "application/x-www-form-urlencoded"}
    if referer and not (referer.startswith("https:") and url.startswith("http:")):
        headers["Referer"] = referer if origin(referer) == origin(url) else f"{origin(referer)}/"
        if form is not None:
            headers["Origin"] = origin(referer)
    return headers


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
