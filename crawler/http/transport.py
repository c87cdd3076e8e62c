"""One HTTP exchange, guarded and cut off at a limit.

Scrapy's own handlers cannot vet the very DNS answer that they connect to, nor stop a download
by its status, so this speaks through aiohttp, as Scrapy does without a reactor.
"""

import io
import os
import socket
import ssl
import time
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import IO
from urllib.request import getproxies, proxy_bypass

import aiohttp
from aiohttp.abc import ResolveResult
from yarl import URL

from cadscout.crawler.http import guard
from cadscout.crawler.http.exchange import CertificateError, FetchError, Limit, Reply

FILE_TIMEOUT_FACTOR = 60
"""A download to disk may take this many times a page's timeout, as long as bytes keep coming."""
MAX_HEADER_BYTES = 65_536
ROUTE_SECONDS = 60
DECODED = ("gzip", "deflate", "br", "zstd")


class PassingError(FetchError):
    """A timeout or a lost connection: another try may work."""


@dataclass(slots=True, kw_only=True)
class Call:
    url: str
    limit: Limit
    timeout: float
    opened: frozenset[str] = frozenset()
    headers: Mapping[str, str] = field(default_factory=dict)
    secrets: Mapping[str, str] = field(default_factory=dict, repr=False)
    """Headers that no middleware, cache or log gets to see."""
    form: bytes | None = None
    """The body of a POST; None for a GET."""
    into: IO[bytes] | None = None
    proxy: str | None = field(default=None, repr=False)
    """Overrides the environment's."""
    proxy_headers: Mapping[str, str] | None = field(default=None, repr=False)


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
    def __init__(self) -> None:
        self._proxies = getproxies()
        self._sessions: dict[frozenset[str] | None, aiohttp.ClientSession] = {}
        self._bypassed: dict[str, bool] = {}
        self._addresses: dict[str, tuple[float, list[str]]] = {}

    async def send(self, call: Call) -> Reply:
        try:
            url = URL(call.url, encoded=True)
            session, proxy = await self._route(url, call)
            total = call.timeout * (FILE_TIMEOUT_FACTOR if call.into else 1)
            async with session.request(
                "GET" if call.form is None else "POST",
                url,
                data=call.form,
                headers={**call.headers, **call.secrets},
                proxy=proxy,
                proxy_headers=call.proxy_headers,
                timeout=aiohttp.ClientTimeout(total, sock_connect=call.timeout, sock_read=call.timeout),
                allow_redirects=False,
            ) as response:
                return await _read(response, call)
        except TimeoutError:
            raise PassingError(f"no answer within {call.timeout:g} s") from None
        except (aiohttp.ClientError, ValueError) as error:
            # Not chained: aiohttp's errors quote the request's headers and the proxy's password.
            raise _explain(error) from None

    async def close(self) -> None:
        for session in self._sessions.values():
            await session.close()

    async def _route(self, url: URL, call: Call) -> tuple[aiohttp.ClientSession, str | None]:
        host = url.raw_host or ""
        guard.check(host, [host], call.opened)
        proxy = call.proxy or self._environment_proxy(url)
        if proxy is None:
            return self._session(call.opened), None
        # The proxy resolves the name again; where we cannot resolve it at all, the proxy decides.
        if self._addresses.get(host, (0, []))[0] < time.monotonic():
            self._addresses[host] = (time.monotonic() + ROUTE_SECONDS, await guard.look_up(host))
        guard.check(host, self._addresses[host][1], call.opened)
        return self._session(None), proxy if "://" in proxy else f"http://{proxy}"

    def _environment_proxy(self, url: URL) -> str | None:
        proxy = self._proxies.get(url.scheme) or self._proxies.get("all")
        if proxy and url.raw_authority not in self._bypassed:
            self._bypassed[url.raw_authority] = bool(proxy_bypass(url.raw_authority))
        return proxy if proxy and not self._bypassed[url.raw_authority] else None

    def _session(self, opened: frozenset[str] | None) -> aiohttp.ClientSession:
        """Connections are shared only among calls with the same rights. None is for proxies."""
        if opened not in self._sessions:
            resolver = aiohttp.ThreadedResolver() if opened is None else GuardedResolver(opened)
            self._sessions[opened] = aiohttp.ClientSession(
                connector=aiohttp.TCPConnector(resolver=resolver, limit=0, ttl_dns_cache=ROUTE_SECONDS),
                cookie_jar=aiohttp.DummyCookieJar(),
                max_line_size=MAX_HEADER_BYTES,
                max_field_size=MAX_HEADER_BYTES,
            )
        return self._sessions[opened]


def join_headers(pairs: Iterable[tuple[bytes, bytes]]) -> dict[str, str]:
    """A `Reply`'s headers. The values of a repeated one stand on a line each."""
    headers: dict[str, str] = {}
    for raw_name, raw_value in pairs:
        name, value = raw_name.decode("latin-1").lower(), raw_value.decode("latin-1")
        repeats = name in headers and name in ("set-cookie", "x-robots-tag")
        headers[name] = f"{headers[name]}\n{value}" if repeats else value
    return headers


async def _read(response: aiohttp.ClientResponse, call: Call) -> Reply:
    headers = join_headers(response.raw_headers)
    if headers.pop("content-encoding", "").lower() in DECODED:
        # They count the encoded bytes. Some stores keep a file gzipped, whatever is asked for.
        headers = {name: headers[name] for name in headers if name not in ("content-length", "content-range")}
    reply = Reply(call.url, response.status, headers)
    limit = call.limit(reply) if callable(call.limit) else call.limit
    sink = call.into or io.BytesIO()
    sink.seek(0)
    sink.truncate()
    size = 0
    try:
        # Chunks arrive decompressed, so the limit bounds expansion too.
        while (
            size <= limit
            and (limit or response.content.is_eof())
            and (chunk := await response.content.readany())
        ):
            size += sink.write(chunk)
        reply.complete = response.content.at_eof()
    except aiohttp.ClientPayloadError:
        reply.complete = False
    if call.into is None and isinstance(sink, io.BytesIO):
        reply.body = sink.getvalue()
    return reply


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
