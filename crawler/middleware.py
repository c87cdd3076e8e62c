"""A spider middleware that reads the pages of a user's own spider, and adds Products to its items."""

import logging
from collections import deque
from collections.abc import AsyncIterator
from contextlib import ExitStack, suppress
from typing import Any, Self

from scrapy import Request, signals
from scrapy.crawler import Crawler
from scrapy.exceptions import CloseSpider, NotConfigured
from scrapy.http import Response
from scrapy.utils.asyncio import is_asyncio_available

from cadscout.catalog.catalog import Catalog
from cadscout.catalog.outbox import Outbox
from cadscout.crawler import item_processor, project
from cadscout.crawler.http.closing import unless_closing
from cadscout.crawler.http.downloader import reply_of
from cadscout.crawler.http.exchange import ClosingError, Reply
from cadscout.crawler.http.handler import CALL
from cadscout.crawler.page_pipelines import PageChain
from cadscout.crawler.site.passive import PassiveSite, is_page
from cadscout.crawler.site.visits import GONE
from cadscout.database.connection import SiteBusyError
from cadscout.errors import CadscoutError, InputError
from cadscout.pipelines.items import Product
from cadscout.pipelines.urls import resolve, resolve_page, site_of
from cadscout.settling.site import settle_crawl

logger = logging.getLogger(__name__)

PAGE = "cadscout_page"
"""The meta key that tells, of a request, the page whose callback led to it."""


class ProductMiddleware:
    """The spider decides which pages are fetched. Only the CAD files that they offer are asked for here."""

    def __init__(self, crawler: Crawler) -> None:
        self._crawler = crawler
        self._sites: dict[str, PassiveSite | None] = {}
        self._held = ExitStack()
        self._outbox: Outbox | None = None

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        if isinstance(crawler.spider, item_processor.HasLeftovers):
            raise NotConfigured
        middleware = cls(crawler)
        crawler.signals.connect(middleware._open, signals.spider_opened)
        crawler.signals.connect(middleware._note_gone, signals.response_received)
        crawler.signals.connect(middleware._engine_stopped, signals.engine_stopped)
        return middleware

    async def process_spider_output(
        self, response: Response, result: AsyncIterator[Any]
    ) -> AsyncIterator[Any]:
        url, reply = resolve_page(response.url, response.url), reply_of(response)
        page = url if is_page(reply) else response.meta.get(PAGE, url)
        try:
            async for entry in result:
                if isinstance(entry, Request) and page:
                    entry.meta[PAGE] = page
                yield entry
        finally:
            if page and response.status == 200 and (site := self._site(page)):
                with suppress(ClosingError):
                    await self._read(site, response, reply, page)

    async def leftovers(self) -> AsyncIterator[Product]:
        if self._outbox is None:
            return
        await self._chain.close_spider_async()
        for site in filter(None, self._sites.values()):
            site.finish()
            settle_crawl(self._catalog, site.log.site, site.report, self._chain.models, self._web.config)
            item_processor.count_site(self._crawler, site.report)
            self._outbox.add(site.report)
        for product in self._outbox:
            yield product

    async def _open(self) -> None:
        try:
            if not is_asyncio_available():
                raise InputError("cadscout needs Scrapy's default asyncio reactor; remove TWISTED_REACTOR")
            config = project.project_config(self._crawler.settings)
            self._chain = await PageChain.open(self._crawler, config)
            self._catalog = self._held.enter_context(Catalog(config.catalog, create=True))
        except CadscoutError as error:
            logger.error("%s", error)
            raise CloseSpider("cadscout_error", error=True) from error
        self._outbox = Outbox(self._catalog)
        self._web = project.project_web(self._crawler, config, scrapy_cookies=True)

    async def _read(self, site: PassiveSite, response: Response, reply: Reply, page: str) -> None:
        first = response.meta.get("redirect_urls", [response.url])[0]
        if response.meta.get("is_start_request"):
            await site.open_range_of(first)
        if is_page(reply):
            tasks = deque(await site.take_page(resolve_page(first, first) or page, reply))
        else:
            is_get = response.request is None or response.request.method == "GET"
            tasks = deque(await site.take_other(resolve(first, first) or page, reply, page, is_get))
        while tasks:
            tasks += await unless_closing(self._crawler, site.ask(tasks.popleft()))

    def _note_gone(self, response: Response) -> None:
        """Such responses never reach a spider middleware's output, and only they prove a removal here."""
        if (
            response.status in GONE
            and CALL not in response.meta
            and (url := resolve_page(response.url, response.url))
        ):
            site = self._sites.get(self._site_name(url))
            if site:
                site.note_gone(url)

    def _site_name(self, url: str) -> str:
        """A site is one of the spider's `allowed_domains`, else one host."""
        host = site_of(url)
        domains = (
            domain.removeprefix("www.")
            for domain in getattr(self._crawler.spider, "allowed_domains", None) or ()
        )
        return min((domain for domain in domains if f".{host}".endswith(f".{domain}")), key=len, default=host)

    def _site(self, url: str) -> PassiveSite | None:
        name = self._site_name(url)
        if name not in self._sites and self._outbox is not None:
            try:
                self._sites[name] = self._begin(name, url)
            except SiteBusyError as error:
                logger.error("%s: %s", name, error)
                self._sites[name] = None
        return self._sites.get(name)

    def _begin(self, name: str, url: str) -> PassiveSite:
        self._held.enter_context(self._catalog.database.site_lock(self._catalog.add_site(name).id))
        return PassiveSite(name, url, self._crawler.spidercls.name, self._catalog, self._web, self._chain)

    def _engine_stopped(self) -> None:
        with self._held:
            if self._outbox is not None:
                item_processor.confirm_if_stored(self._crawler, self._outbox)
