"""Sends a crawl's calls through Scrapy's downloader, so that its middlewares, cache and stats apply."""

from dataclasses import replace

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.exceptions import IgnoreRequest
from scrapy.http import Response

from cadscout.crawler.http.exchange import FetchError, Reply
from cadscout.crawler.http.transport import Call, Transport, join_headers

HANDLER_NAME = "cadscout"
CALL = "cadscout_call"
CUT_SHORT = "dataloss"
# The fetcher does all of this itself, whatever middlewares the project has.
META = {
    "download_handler": HANDLER_NAME,
    "verbatim_url": True,
    "allow_offsite": True,
    "dont_obey_robotstxt": True,
    "dont_redirect": True,
    "dont_retry": True,
}


class ClosingError(Exception):
    """The spider is closing. What was asked stays in the frontier."""


async def send_through(crawler: Crawler, call: Call) -> Reply:
    # Scrapy's cache knows a request by its address alone, and would take a part for the whole.
    partial = call.into is not None or any(name.lower().startswith(("range", "if-")) for name in call.headers)
    request = Request(
        call.url,
        method="GET" if call.form is None else "POST",
        body=call.form,
        headers=call.headers,
        meta=META | {CALL: call, "dont_cache": partial},
    )
    try:
        _raise_if_closing(crawler)
        response = await crawler.engine.download_async(request)
    except IgnoreRequest as error:
        raise FetchError(f"a downloader middleware dropped the request {error}".strip()) from error
    finally:
        _raise_if_closing(crawler)
    return reply_of(response)


def reply_of(response: Response) -> Reply:
    headers = join_headers((name, value) for name, values in response.headers.items() for value in values)
    return Reply(response.url, response.status, headers, response.body, CUT_SHORT not in response.flags)


def _raise_if_closing(crawler: Crawler) -> None:
    if not crawler.engine.running:
        raise ClosingError


class DownloadHandler:
    """Scrapy's download handler for the requests that `send_through` makes."""

    lazy = True

    def __init__(self) -> None:
        self._transport = Transport()

    async def download_request(self, request: Request) -> Response:
        headers = dict(request.headers.to_tuple_list())
        call = replace(request.meta[CALL], url=request.url, headers=headers, proxy=request.meta.get("proxy"))
        if "Proxy-Authorization" in headers and (request.url.startswith("https:") or not call.proxy):
            call.proxy_headers = {"Proxy-Authorization": headers.pop("Proxy-Authorization")}
        reply = await self._transport.send(call)
        request.meta["dont_cache"] |= not reply.complete
        return Response(
            reply.url,
            request=request,
            status=reply.status,
            headers=[
                (name.encode("latin-1"), value.encode("latin-1"))
                for name, lines in reply.headers.items()
                for value in lines.split("\n")
            ],
            body=reply.body,
            flags=None if reply.complete else [CUT_SHORT],
        )

    async def close(self) -> None:
        await self._transport.close()
