"""The `manufacturer` spider: start URLs in, Product items out."""

from collections.abc import AsyncIterator
from functools import partial
from typing import Any

from scrapy import Spider, signals
from scrapy.exceptions import CloseSpider
from scrapy.settings import BaseSettings

from cadscout.catalog.catalog import Catalog
from cadscout.catalog.outbox import Outbox
from cadscout.crawler import item_processor, project
from cadscout.crawler.http.handler import HANDLER_NAME, DownloadHandler
from cadscout.crawler.http.headers import USER_AGENT
from cadscout.crawler.jobs import SiteJob, job_for, merge_jobs, read_sites
from cadscout.crawler.page_pipelines import PageChain
from cadscout.crawler.site.pool import Run
from cadscout.database.records import Report
from cadscout.errors import CadscoutError, InputError
from cadscout.pipelines.items import Product

SETTINGS = {"TELNETCONSOLE_ENABLED": False, "REMOTE_CONTROL_ENABLED": False}
DEFAULTS = {
    "USER_AGENT": USER_AGENT,
    "DEFAULT_REQUEST_HEADERS": {},
    # The fetcher keeps the pace of each host, and has few requests open at a time.
    "CONCURRENT_REQUESTS_PER_DOMAIN": 1000,
    "RESPONSE_MAX_ACTIVE_SIZE": 0,
    "DOWNLOAD_VERIFY_CERTIFICATES": True,
}
"""They replace Scrapy's defaults, and yield to whatever a project sets."""


class ManufacturerSpider(Spider):
    """Arguments: `url` (several may be separated by spaces) or `sites` (a file), `language` and `brand`."""

    name = "manufacturer"

    def __init__(
        self,
        url: str = "",
        sites: str | None = None,
        language: str | None = None,
        brand: str | None = None,
        **arguments: Any,
    ) -> None:
        super().__init__(**arguments)
        self.run: Run | None = None
        self.finished: list[Report] = []
        self.error: CadscoutError | None = None
        self._typed = partial(_typed_jobs, [*url.split(), *self.start_urls], sites, language, brand)

    @classmethod
    def update_settings(cls, settings: BaseSettings) -> None:
        super().update_settings(settings)
        settings.setdict(SETTINGS, "spider")
        settings.setdict(DEFAULTS, project.OWN_PRIORITY)
        item_processor.install(settings)
        item_processor.override(settings, "DOWNLOAD_HANDLERS_BY_NAME", {HANDLER_NAME: DownloadHandler})
        if "csv" not in settings.getdict("FEED_EXPORTERS"):
            item_processor.override(settings, "FEED_EXPORTERS", {"csv": "cadscout.crawler.feeds.CsvExporter"})

    async def start(self) -> AsyncIterator[Product]:
        try:
            async for report in (await self._open()).finished():
                self._take(report)
                for product in self._outbox:
                    yield product
        except CadscoutError as error:
            self.error = error
            self.logger.error("%s", error)
            raise CloseSpider("error", error=True) from error
        if any(report.problem for report in self.finished):
            raise CloseSpider("site_failed", error=True)

    async def leftovers(self) -> AsyncIterator[Product]:
        if self.run is None:
            return
        await self.run.stop()
        await self._chain.close_spider_async()
        if self.error:
            return
        for report in self.run.settle_unfinished():
            self._take(report)
        limit, stats = self.settings.getint("CLOSESPIDER_ITEMCOUNT"), self.crawler.stats
        while not 0 < limit <= stats.get_value("item_scraped_count", 0) and (
            product := next(self._outbox, None)
        ):
            yield product

    async def _open(self) -> Run:
        jobs, config = self._typed(), project.project_config(self.settings)
        for name, reason in project.without_effect(self.settings).items():
            self.logger.warning("%s has no effect on this spider: %s.", name, reason)
        self._chain = await PageChain.open(self.crawler, config)
        self._catalog = Catalog(config.catalog, create=True)
        self._outbox = Outbox(self._catalog)
        self.crawler.signals.connect(self._engine_stopped, signals.engine_stopped)
        web = project.project_web(self.crawler, config, scrapy_cookies=False)
        self.run = Run(jobs, self._catalog, web, self._chain)
        return self.run

    def _take(self, report: Report) -> None:
        self.finished.append(report)
        item_processor.count_site(self.crawler, report)
        self._outbox.add(report)

    def _engine_stopped(self) -> None:
        with self._catalog:
            if not self.error:
                item_processor.confirm_if_stored(self.crawler, self._outbox)


def _typed_jobs(urls: list[str], sites: str | None, language: str | None, brand: str | None) -> list[SiteJob]:
    jobs = [job_for(url, language=language, brand=brand) for url in urls] + (
        read_sites(sites) if sites else []
    )
    if not jobs:
        raise InputError("give a start URL with -a url=URL, or a file of sites with -a sites=FILE")
    return merge_jobs(jobs)
