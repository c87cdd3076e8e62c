"""Scrapy's download handler for cadscout's own requests.

It uses the project's handler where there is one, and else the guarded transport. Either way it adds the
secret headers only here, behind the middlewares and the cache.
"""

import time
from dataclasses import dataclass, replace
from typing import Self

from scrapy import Request, signals
from scrapy.crawler import Crawler
from scrapy.exceptions import DownloadFailedError, DownloadTimeoutError, StopDownload
from scrapy.http import Headers, Response, TextResponse
from scrapy.responsetypes import responsetypes
from scrapy.settings import BaseSettings

from cadscout.crawler.http.bodies import join_headers
from cadscout.crawler.http.closing import unless_closing
from cadscout.crawler.http.exchange import FetchError, Reply
from cadscout.crawler.http.transport import Call, PassingError, TooSlowError, Transport
from cadscout.pipelines.urls import host_of, origin

HANDLER_NAME = "cadscout"
CALL = "cadscout_call"
CHOSEN_HANDLER = "cadscout_chosen_handler"
"""The meta key that keeps the named handler which a middleware chose for the request."""
TRANSFER = "cadscout_transfer"
CUT_SHORT, STOPPED = "dataloss", "download_stopped"
"""Scrapy's flags for a response that is not whole."""


@dataclass(slots=True)
class _Transfer:
    """How many more bytes are wanted of a download that the project's handler makes."""

    call: Call
    wanted: int = 0


class DownloadHandler:
    lazy = True

    def __init__(self, crawler: Crawler) -> None:
        self._crawler, settings = crawler, crawler.settings
        bound = settings["DOWNLOAD_BIND_ADDRESS"]
        self._transport = Transport(
            use_proxies=settings.getbool("HTTPPROXY_ENABLED"),
            local_address=bound if isinstance(bound, str | None) else bound[0],
        )
        self._own_schemes = schemes_with_own_handler(settings)
        self._max_size = (
            settings.getint("DOWNLOAD_MAXSIZE") if settings.getpriority("DOWNLOAD_MAXSIZE") else 0
        )
        crawler.signals.connect(self._headers_received, signals.headers_received)
        crawler.signals.connect(self._bytes_received, signals.bytes_received)

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)

    async def download_request(self, request: Request) -> Response:
        # The handler's name is part of the fingerprint under which the cache stores the response.
        chosen = request.meta["download_handler"] = request.meta.pop(CHOSEN_HANDLER)
        call = _as_changed(request)
        is_own = chosen or request.url.partition(":")[0] in self._own_schemes
        response = await unless_closing(
            self._crawler, (self._delegate if is_own else self._send)(request, call)
        )
        request.meta["dont_cache"] |= CUT_SHORT in response.flags or STOPPED in response.flags
        # A project's middleware may read `response.text`, since its own spiders never fetch an archive.
        return (
            response.replace(cls=TextResponse, encoding="latin-1") if type(response) is Response else response
        )

    async def close(self) -> None:
        await self._transport.close()

    async def _send(self, request: Request, call: Call) -> Response:
        if "Proxy-Authorization" in call.headers and (call.url.startswith("https:") or not call.proxy):
            call.headers = dict(call.headers)
            call.proxy_headers = {"Proxy-Authorization": call.headers.pop("Proxy-Authorization")}
        call.max_size = request.meta.get("download_maxsize", self._max_size)
        try:
            reply = await self._transport.send(call)
        except PassingError as error:
            # Middlewares that retry or change the proxy know Scrapy's exceptions, and not ours.
            kind = DownloadTimeoutError if isinstance(error, TooSlowError) else DownloadFailedError
            raise kind(str(error)) from error
        request.meta["download_latency"] = call.latency
        headers = Headers({name: lines.split("\n") for name, lines in reply.headers.items()}, "latin-1")
        return responsetypes.from_args(headers, reply.url, body=reply.body)(
            reply.url,
            request=request,
            status=reply.status,
            headers=headers,
            body=reply.body,
            flags=None if reply.complete else [CUT_SHORT],
        )

    async def _delegate(self, request: Request, call: Call) -> Response:
        await self._transport.vet(host_of(call.url), call.opened)
        own = {
            TRANSFER: _Transfer(call),
            "download_timeout": call.total_timeout,
            "download_fail_on_dataloss": False,
        }
        inner = request.replace(
            headers={**call.defaults, **call.headers, **call.secrets}, meta=request.meta | own
        )
        began = time.monotonic()
        response = await self._crawler.engine.downloader.handlers.download_request_async(inner)
        request.meta.update((key, value) for key, value in inner.meta.items() if key not in own)
        request.meta.setdefault("download_latency", time.monotonic() - began)
        response.request = request
        return response

    def _headers_received(self, headers: Headers, request: Request) -> None:
        if transfer := request.meta.get(TRANSFER):
            # The signal does not give the status, but the headers tell it well enough for the limit.
            status = 206 if b"Content-Range" in headers else 302 if b"Location" in headers else 200
            limit, head = transfer.call.limit, Reply(request.url, status, plain_headers(headers))
            transfer.wanted = limit(head) if callable(limit) else limit
            if not transfer.wanted:
                raise StopDownload(fail=False)

    def _bytes_received(self, data: bytes, request: Request) -> None:
        if transfer := request.meta.get(TRANSFER):
            transfer.wanted -= len(data)
            if transfer.wanted < 0:
                raise StopDownload(fail=False)


def schemes_with_own_handler(settings: BaseSettings) -> set[str]:
    named, handlers = settings.getdict("DOWNLOAD_HANDLERS"), settings.getwithbase("DOWNLOAD_HANDLERS")
    return {
        scheme
        for scheme in ("http", "https")
        if scheme in named or not str(handlers[scheme]).startswith("scrapy.")
    }


def plain_headers(headers: Headers) -> dict[str, str]:
    return join_headers((name, value) for name, values in headers.items() for value in values)


def _as_changed(request: Request) -> Call:
    """The request's call, with what the middlewares have changed."""
    call: Call = request.meta[CALL]
    if not request.url.startswith(("http://", "https://")):
        raise FetchError("a downloader middleware changed the address to one that is not http(s)")
    headers = {
        name.decode(): b", ".join(values).decode(errors="replace")
        for name, values in request.headers.items()
        if values
    }
    secrets = dict(call.secrets) if request.url.startswith(f"{origin(call.url)}/") else {}
    if "Cookie" in headers and "Cookie" in secrets:
        secrets["Cookie"] += f"; {headers['Cookie']}"
    return replace(
        call,
        url=request.url,
        headers=headers,
        secrets=secrets,
        form=request.body if request.method == "POST" else None,
        proxy=request.meta.get("proxy"),
        timeout=request.meta.get("download_timeout", call.timeout),
    )
