"""The `manufacturer` spider: start URLs in, Product items out."""

from collections.abc import AsyncIterator, Mapping, Sequence
from functools import partial
from typing import Any, Self

from scrapy import Spider, signals
from scrapy.crawler import Crawler
from scrapy.exceptions import CloseSpider
from scrapy.settings import SETTINGS_PRIORITIES, BaseSettings

from cadscout.crawler.chain import PageChain
from cadscout.crawler.fetching.fetcher import USER_AGENT, Web
from cadscout.crawler.fetching.handler import HANDLER_NAME, DownloadHandler, send_through
from cadscout.crawler.jobs import SiteJob, job_for, merge_jobs, read_sites
from cadscout.crawler.run import Run
from cadscout.errors import CadscoutError, InputError
from cadscout.pipelines.catalog.catalog import Catalog
from cadscout.pipelines.catalog.records import Report
from cadscout.pipelines.config import Config
from cadscout.pipelines.items import Product

site_finished = object()
"""A signal, sent with the site's `report`."""

SETTINGS = {
    "TELNETCONSOLE_ENABLED": False,
    "REMOTE_CONTROL_ENABLED": False,
    "ITEM_PROCESSOR": "cadscout.crawler.closing.SettlingItemProcessor",
    # The fetcher does these jobs, for crawls and for single downloads alike.
    **dict.fromkeys(["ROBOTSTXT_OBEY", "RETRY_ENABLED", "REDIRECT_ENABLED", "METAREFRESH_ENABLED"], False),
    **dict.fromkeys(["COOKIES_ENABLED", "COMPRESSION_ENABLED", "HTTPPROXY_ENABLED"], False),
    "CONCURRENT_REQUESTS_PER_DOMAIN": 1000,
    "RESPONSE_MAX_ACTIVE_SIZE": 0,
    "DOWNLOAD_VERIFY_CERTIFICATES": True,
}


class ManufacturerSpider(Spider):
    """Arguments: `url` (several may be separated by spaces) or `sites` (a file), `language` and `brand`.

    A program that passes `jobs` writes the output itself, and calls `run.confirm` when it is whole.
    """

    name = "manufacturer"
    run: Run

    def __init__(
        self,
        url: str = "",
        sites: str | None = None,
        language: str | None = None,
        brand: str | None = None,
        jobs: Sequence[SiteJob] = (),
        **arguments: Any,
    ) -> None:
        super().__init__(**arguments)
        self.error: CadscoutError | None = None
        self.catalog: Catalog | None = None
        self._jobs, self._is_managed = list(jobs), bool(jobs)
        self._typed = partial(_typed_jobs, [*url.split(), *self.start_urls], sites, language, brand)

    @classmethod
    def update_settings(cls, settings: BaseSettings) -> None:
        super().update_settings(settings)
        settings.setdict(SETTINGS, "spider")
        add_entries(settings, "DOWNLOAD_HANDLERS", dict.fromkeys(settings["DOWNLOAD_HANDLERS_BASE"]))
        add_entries(settings, "DOWNLOAD_HANDLERS_BY_NAME", {HANDLER_NAME: DownloadHandler})
        if "csv" not in settings.getdict("FEED_EXPORTERS"):
            add_entries(settings, "FEED_EXPORTERS", {"csv": "cadscout.crawler.feeds.CsvExporter"})
        settings.set("USER_AGENT", USER_AGENT, "addon")

    @classmethod
    def from_crawler(cls, crawler: Crawler, *args: Any, **kwargs: Any) -> Self:
        spider = super().from_crawler(crawler, *args, **kwargs)
        crawler.signals.connect(spider._engine_stopped, signals.engine_stopped)
        return spider

    async def start(self) -> AsyncIterator[Product]:
        try:
            await self._open()
            async for product in self.run.products():
                yield product
        except CadscoutError as error:
            self.error = error
            if not self._is_managed:
                self.logger.error("%s", error)
            raise CloseSpider("error", error=True) from error
        if any(report.problem for report in self.run.reports.values()):
            raise CloseSpider("site_failed", error=True)

    async def leftovers(self) -> AsyncIterator[Product]:
        if not hasattr(self, "run"):
            return
        await self.run.stop()
        limit = self.settings.getint("CLOSESPIDER_ITEMCOUNT")
        for product in () if self._is_managed or self.error else self.run.leftovers():
            if 0 < limit <= self.crawler.stats.get_value("item_scraped_count", 0):
                break
            yield product
        await self._chain.close_spider_async()

    async def _open(self) -> None:
        jobs, config = self._jobs or self._typed(), Config.load(self.settings)
        self._chain = await PageChain.open(self.crawler, config)
        self.catalog = Catalog(config.catalog, create=True)
        web = Web(partial(send_through, self.crawler), config, self.settings["USER_AGENT"])
        self.run = Run(jobs, self.catalog, web, self._chain, self._site_finished)

    def _site_finished(self, report: Report) -> None:
        stats = self.crawler.stats
        stats.inc_value("cadscout/sites")
        for name in ("pages", "files", "products", "with_cad", "needs_review"):
            stats.inc_value(f"cadscout/{name}", getattr(report, name))
            stats.set_value(f"cadscout/site/{report.site}/{name}", getattr(report, name))
        self.logger.info("%s: %s", report.site, report.summary())
        if report.problem:
            stats.inc_value("cadscout/sites_failed")
            stats.set_value(f"cadscout/site/{report.site}/problem", report.problem)
            self.logger.warning("%s: %s", report.site, report.problem)
        self.crawler.signals.send_catch_log(site_finished, report=report)

    def _engine_stopped(self) -> None:
        """The feeds are closed by now."""
        if self.catalog and not self._is_managed:
            stats = self.crawler.stats.get_stats()
            if not (self.error or any(name.startswith("feedexport/failed_count") for name in stats)):
                self.run.confirm()
            self.catalog.close()


def add_entries(settings: BaseSettings, name: str, entries: Mapping[str, object]) -> None:
    """Changing the dictionary in place would not last: `scrapy crawl` sets the project's values again."""
    priority = max(settings.getpriority(name) or 0, SETTINGS_PRIORITIES["spider"])
    settings.set(name, {**settings.getdict(name), **entries}, priority)


def _typed_jobs(urls: list[str], sites: str | None, language: str | None, brand: str | None) -> list[SiteJob]:
    jobs = [job_for(url, language=language, brand=brand) for url in urls] + (
        read_sites(sites) if sites else []
    )
    if not jobs:
        raise InputError("give a start URL with -a url=URL, or a file of sites with -a sites=FILE")
    return merge_jobs(jobs)
