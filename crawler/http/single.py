"""Fetches one page outside a crawl, by the same rules."""

from cadscout.crawler.http.exchange import FetchError, Reply
from cadscout.crawler.http.fetcher import SiteFetcher, open_web, opened_by
from cadscout.crawler.http.loops import run_to_end
from cadscout.pipelines.page.reader import MAX_PAGE_BYTES, read_page
from cadscout.pipelines.page.records import Page
from cadscout.pipelines.urls import typed_url


def fetch_page(typed: str) -> Page:
    reply = run_to_end(_get(typed))
    if not 200 <= reply.status < 300:
        raise FetchError(f"{reply.url}: the server answered {reply.status}")
    if not reply.complete and len(reply.body) <= MAX_PAGE_BYTES:
        raise FetchError(f"{reply.url}: the server broke off")
    return read_page(reply.body, reply.url, reply.headers.get("content-type"))


async def _get(typed: str) -> Reply:
    url = typed_url(typed)
    async with open_web() as web:
        fetcher = SiteFetcher(web, await opened_by([url]))
        return await fetcher.get(
            url if "://" in typed else await fetcher.with_scheme(url), limit=MAX_PAGE_BYTES
        )
