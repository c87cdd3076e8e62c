"""Sends a crawl's calls through Scrapy's downloader, so that its middlewares, cache and stats apply."""

import asyncio
from contextlib import AbstractAsyncContextManager, nullcontext

from scrapy import Request, signals
from scrapy.crawler import Crawler
from scrapy.exceptions import IgnoreRequest
from scrapy.http import BodyFileResponse, Response
from scrapy.utils.misc import load_object

from cadscout.crawler.http.bodies import Body
from cadscout.crawler.http.exchange import ClosingError, FetchError, Reply
from cadscout.crawler.http.handler import (
    CALL,
    CHOSEN_HANDLER,
    CUT_SHORT,
    HANDLER_NAME,
    STOPPED,
    plain_headers,
)
from cadscout.crawler.http.transport import Call, PassingError

# The fetcher does these jobs itself, since robots.txt and the pace must hold for every step and try.
META = {
    "verbatim_url": True,
    "allow_offsite": True,
    "dont_obey_robotstxt": True,
    "dont_redirect": True,
    "dont_retry": True,
}


class ScrapySender:
    def __init__(self, crawler: Crawler, *, scrapy_cookies: bool) -> None:
        self._crawler, settings = crawler, crawler.settings
        self._meta = META | {"dont_merge_cookies": not scrapy_cookies}
        self._passing = tuple(map(load_object, settings.getlist("RETRY_EXCEPTIONS")))
        # Scrapy applies this limit only to the requests of its scheduler.
        at_once = settings.getpriority("CONCURRENT_REQUESTS") and settings.getint("CONCURRENT_REQUESTS")
        self._slots: AbstractAsyncContextManager[None] = (
            asyncio.Semaphore(at_once) if at_once else nullcontext()
        )
        crawler.signals.connect(self._route, signals.request_reached_downloader)

    async def send(self, call: Call) -> Reply:
        # Scrapy's cache knows a request by its address alone, and would take a part for the whole.
        is_part = call.into is not None or any(name.startswith(("Range", "If-")) for name in call.headers)
        meta = self._meta | {
            CALL: call,
            "dont_cache": is_part or call.form is not None,
            "download_timeout": call.timeout,
        }
        method = "GET" if call.form is None else "POST"
        request = Request(call.url, method=method, body=call.form, headers=call.headers, meta=meta)
        try:
            async with self._slots:
                self._raise_if_closing()
                response = await self._crawler.engine.download_async(request)
        except (FetchError, ClosingError):
            raise
        except Exception as error:
            if isinstance(error, RuntimeError) and "closing" in str(error):
                # A CLOSESPIDER_* limit closes the spider while the engine still runs.
                raise ClosingError from error
            raise self._explain(error) from error
        finally:
            self._raise_if_closing()
        reply = reply_of(response)
        if response.request and response.url == response.request.url:
            # A middleware may have sent the request to a service that fetches the address for it.
            reply.url = call.url
        if reply.body and (call.into or "content-encoding" in reply.headers):
            # It came from the project's own handler, which knows nothing of `into`.
            content, is_whole, reply.body = reply.body, reply.complete, b""
            body = Body(reply, call.limit, call.into)
            body.add(content)
            body.finish(is_whole)
        return reply

    def _route(self, request: Request) -> None:
        """This runs after the middlewares, so that they can choose a handler as for any request."""
        if CALL in request.meta:
            chosen = request.meta.get("download_handler")
            request.meta.update({CHOSEN_HANDLER: chosen, "download_handler": HANDLER_NAME})

    def _explain(self, error: Exception) -> FetchError:
        if isinstance(error, IgnoreRequest):
            return FetchError(f"a downloader middleware dropped the request {error}".strip())
        kind = PassingError if isinstance(error, self._passing) else FetchError
        if isinstance(error.__cause__, FetchError):
            return kind(str(error))
        return kind(f"a download handler or middleware raised {type(error).__name__}: {error}")

    def _raise_if_closing(self) -> None:
        if not self._crawler.engine.running:
            raise ClosingError


def reply_of(response: Response) -> Reply:
    headers = plain_headers(response.headers)
    if isinstance(response, BodyFileResponse):
        return Reply(response.url, response.status, headers, complete=False)
    is_stopped = STOPPED in response.flags and headers.get("content-length") != str(len(response.body))
    return Reply(
        response.url, response.status, headers, response.body, not (CUT_SHORT in response.flags or is_stopped)
    )
