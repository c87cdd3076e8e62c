"""One HTTP exchange, guarded and cut off at a limit.

Scrapy's own handlers cannot vet the very DNS answer that they connect to, nor stop a download
by its status, so this speaks through aiohttp, as Scrapy does without a reactor.
"""

import asyncio
import os
import socket
import ssl
import time
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from typing import IO
from urllib.request import getproxies, proxy_bypass

import aiohttp
from aiohttp.abc import ResolveResult
from yarl import URL

from cadscout.crawler.http import guard, tls
from cadscout.crawler.http.bodies import Body, join_headers
from cadscout.crawler.http.exchange import CertificateError, FetchError, Limit, Reply
from cadscout.crawler.http.raw_bytes import has_raw_bytes
from cadscout.crawler.http.sloppy import STATED_LENGTH, SloppyConnector
from cadscout.pipelines.urls import resolve

FILE_TIMEOUT_FACTOR = 60
"""A download to disk may take this many times a page's timeout, as long as bytes keep coming."""
MAX_HEADER_BYTES = 65_536
MAX_HEADERS = 1000
MAX_CERTIFICATE_BYTES = 1 << 20
ROUTE_SECONDS = 60
LINGER_SECONDS = 2
"""How long the rest of a stated length is waited for, once a page has reached its closing tag."""


class PassingError(FetchError):
    """A timeout or a lost connection: another try may work."""


class TooSlowError(PassingError):
    """No answer came within the timeout."""


@dataclass(slots=True, kw_only=True)
class Call:
    url: str
    limit: Limit
    timeout: float
    opened: frozenset[str] = frozenset()
    defaults: Mapping[str, str] = field(default_factory=dict)
    """Headers that are sent unless `headers` has them. All names are in title case."""
    headers: Mapping[str, str] = field(default_factory=dict)
    secrets: Mapping[str, str] = field(default_factory=dict, repr=False)
    """Headers that no middleware, cache or log gets to see."""
    form: bytes | None = field(default=None, repr=False)
    """The body of a POST; None for a GET."""
    into: IO[bytes] | None = None
    proxy: str | None = field(default=None, repr=False)
    """Overrides the environment's."""
    proxy_headers: Mapping[str, str] | None = field(default=None, repr=False)
    max_size: int = 0
    """Scrapy's `DOWNLOAD_MAXSIZE`, past which the request fails; 0 for none."""
    latency: float = 0.0
    """Set by the transport: the seconds until the answer's headers came."""

    @property
    def total_timeout(self) -> float:
        return self.timeout * (FILE_TIMEOUT_FACTOR if self.into else 1)


class GuardedResolver(aiohttp.ThreadedResolver):
    def __init__(self, opened: frozenset[str]) -> None:
        super().__init__()
        self.opened = opened

    async def resolve(
        self, host: str, port: int = 0, family: socket.AddressFamily = socket.AF_INET
    ) -> list[ResolveResult]:
        answers = await super().resolve(host, port, family)
        guard.check(host, [answer["host"] for answer in answers], self.opened)
        return answers


class Transport:
    def __init__(self, *, use_proxies: bool = True, local_address: str | None = None) -> None:
        self._proxies = getproxies() if use_proxies else {}
        self._local_address = (local_address, 0) if local_address else None
        self._sessions: dict[tuple[frozenset[str] | None, bool], aiohttp.ClientSession] = {}
        self._bypassed: dict[str, bool] = {}
        self._addresses: dict[str, tuple[float, list[str]]] = {}
        self._sloppy: set[str] = set()
        self._chains: dict[str, asyncio.Lock] = {}

    async def send(self, call: Call) -> Reply:
        try:
            return await self._send_leniently(URL(call.url, encoded=True), call)
        except TimeoutError:
            raise TooSlowError(f"no answer within {call.timeout:g} s") from None
        except (aiohttp.ClientError, ValueError) as error:
            # Not chained: aiohttp's errors quote the request's headers and the proxy's password.
            raise _explain(error) from None

    async def vet(self, host: str, opened: frozenset[str]) -> None:
        """The address guard, for a request that a proxy or another client will make.

        That party resolves the name again. Where we cannot resolve it at all, that party decides.
        """
        guard.check(host, [host], opened)
        if self._addresses.get(host, (0, []))[0] < time.monotonic():
            self._addresses[host] = (time.monotonic() + ROUTE_SECONDS, await guard.look_up(host))
        guard.check(host, self._addresses[host][1], opened)

    async def close(self) -> None:
        for session in self._sessions.values():
            await session.close()

    @cached_property
    def _context(self) -> ssl.SSLContext:
        return tls.new_context()

    async def _send_leniently(self, url: URL, call: Call) -> Reply:
        """Try once more where a browser would have got through."""
        try:
            try:
                return await self._exchange(url, call)
            except aiohttp.ClientConnectorCertificateError as error:
                if getattr(error.certificate_error, "verify_code", None) not in tls.ISSUER_UNKNOWN:
                    raise
                await self._complete_chain(url, call)
                return await self._exchange(url, call)
        except aiohttp.ClientHttpProxyError:
            raise
        except aiohttp.ClientResponseError:
            self._sloppy.add(url.raw_authority)
            return await self._exchange(url, call)

    async def _complete_chain(self, url: URL, call: Call) -> None:
        async def get(address: str) -> bytes:
            if (place := resolve(call.url, address)) is None or not address:
                return b""
            asked = Call(url=place, limit=MAX_CERTIFICATE_BYTES, timeout=call.timeout, opened=call.opened)
            asked.defaults, asked.proxy = call.defaults, call.proxy
            return (await self._exchange(URL(place, encoded=True), asked)).body

        is_first = url.raw_authority not in self._chains
        async with self._chains.setdefault(url.raw_authority, asyncio.Lock()):
            if is_first:
                taker = tls.CertificateTaker()
                with suppress(aiohttp.ServerFingerprintMismatch):
                    await self._exchange(url, call, taker)
                with suppress(aiohttp.ClientError, FetchError, TimeoutError):
                    await tls.complete_chain(self._context, taker.certificate, get)

    async def _exchange(self, url: URL, call: Call, taker: tls.CertificateTaker | None = None) -> Reply:
        host, proxy = url.raw_host or "", call.proxy or self._environment_proxy(url)
        if proxy:
            await self.vet(host, call.opened)
        else:
            guard.check(host, [host], call.opened)
        is_sloppy = url.raw_authority in self._sloppy or has_raw_bytes(call.secrets.get("Cookie", ""))
        session = self._session(None if proxy else call.opened, is_sloppy)
        began = time.monotonic()
        async with session.request(
            "GET" if call.form is None else "POST",
            url,
            data=call.form,
            headers={**call.defaults, **call.headers, **call.secrets},
            proxy=proxy and (proxy if "://" in proxy else f"http://{proxy}"),
            proxy_headers=call.proxy_headers,
            ssl=taker or (self._context if url.scheme == "https" else True),
            timeout=aiohttp.ClientTimeout(
                call.total_timeout, sock_connect=call.timeout, sock_read=call.timeout
            ),
            allow_redirects=False,
        ) as response:
            call.latency = time.monotonic() - began
            return await _read(response, call)

    def _environment_proxy(self, url: URL) -> str | None:
        proxy = self._proxies.get(url.scheme) or self._proxies.get("all")
        if proxy and url.raw_authority not in self._bypassed:
            self._bypassed[url.raw_authority] = bool(proxy_bypass(url.raw_authority))
        return proxy if proxy and not self._bypassed[url.raw_authority] else None

    def _session(self, opened: frozenset[str] | None, is_sloppy: bool) -> aiohttp.ClientSession:
        """Connections are shared only among calls with the same rights. None is for proxies."""
        if (opened, is_sloppy) not in self._sessions:
            resolver = aiohttp.ThreadedResolver() if opened is None else GuardedResolver(opened)
            self._sessions[opened, is_sloppy] = aiohttp.ClientSession(
                connector=(SloppyConnector if is_sloppy else aiohttp.TCPConnector)(
                    resolver=resolver, limit=0, ttl_dns_cache=ROUTE_SECONDS, local_addr=self._local_address
                ),
                cookie_jar=aiohttp.DummyCookieJar(),
                auto_decompress=False,
                max_line_size=MAX_HEADER_BYTES,
                max_field_size=MAX_HEADER_BYTES,
                max_headers=MAX_HEADERS,
            )
        return self._sessions[opened, is_sloppy]


async def _read(response: aiohttp.ClientResponse, call: Call) -> Reply:
    headers, content = join_headers(response.raw_headers), response.content
    is_chunked, stated = "transfer-encoding" in headers, headers.pop(STATED_LENGTH, "")
    if stated.isdecimal() and not is_chunked:
        headers["content-length"] = stated
    is_counted = stated.isdecimal() and not is_chunked and response.status not in (204, 304)
    missing = int(stated) if is_counted else 0
    # A browser follows a redirect without waiting for its body.
    limit = 0 if 300 <= response.status < 400 and "location" in headers else call.limit
    body, chunk = Body(Reply(call.url, response.status, headers), limit, call.into), b""
    try:
        # Chunks are read to their end, which keeps the connection usable. A stated length may never come.
        while body.wants_more and (body.limit or content.is_eof()) and (is_chunked or not body.has_ended):
            seems_whole = not (call.into or content.is_eof()) and chunk[-20:].rstrip().lower().endswith(
                b"</html>"
            )
            reading = content.readany()
            if not (chunk := await (asyncio.wait_for(reading, LINGER_SECONDS) if seems_whole else reading)):
                break
            missing -= len(chunk)
            body.add(chunk)
            if 0 < call.max_size < min(body.size, body.limit):
                raise FetchError(f"it is larger than DOWNLOAD_MAXSIZE ({call.max_size} bytes)")
    except (aiohttp.ClientPayloadError, aiohttp.http.HttpProcessingError):
        return body.finish(transfer_ended=False)
    except TimeoutError:
        if not (reply := body.finish(transfer_ended=False)).complete:
            raise
        return reply
    return body.finish(transfer_ended=content.at_eof() and missing <= 0)


def _explain(error: Exception) -> FetchError:
    if isinstance(error, aiohttp.ClientConnectorCertificateError):
        cause = getattr(error.certificate_error, "verify_message", "unknown cause")
        return CertificateError(f"the certificate of {error.host} is not valid ({cause})")
    if isinstance(error, aiohttp.ClientProxyConnectionError):
        return PassingError(f"cannot reach the proxy at {error.host}:{error.port}")
    if isinstance(error, aiohttp.ClientHttpProxyError):
        return FetchError(f"the proxy answered {error.status}")
    if isinstance(error, aiohttp.ClientConnectorDNSError):
        passing = error.errno == socket.EAI_AGAIN
        return (PassingError if passing else FetchError)(f"the host name {error.host} does not resolve")
    if isinstance(error, aiohttp.ClientConnectorError):
        if isinstance(error.os_error, ssl.SSLError):
            return FetchError(f"{error.host} does not speak HTTPS ({error.os_error.reason})")
        cause = os.strerror(error.errno).lower() if error.errno else "connection lost"
        return PassingError(f"cannot connect to {error.host}:{error.port} ({cause})")
    if isinstance(error, aiohttp.ClientConnectionError):
        return PassingError("the server broke off the connection")
    if isinstance(error, ValueError):
        return FetchError("the address, a header or the proxy setting is not valid")
    return FetchError("the server's answer is not valid HTTP")
