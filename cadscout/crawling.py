"""A whole crawl as one call, for the command line and for programs."""

import asyncio
from collections.abc import Callable, Iterable, Mapping
from contextlib import AbstractContextManager, ExitStack, nullcontext
from os import PathLike
from pathlib import Path
from typing import Any

from scrapy import signals
from scrapy.crawler import Crawler

from cadscout.crawler.jobs import SiteJob, job_for, merge_jobs
from cadscout.crawler.spider import ManufacturerSpider, site_finished
from cadscout.errors import CadscoutError
from cadscout.exporting import product_writer
from cadscout.pipelines.catalog.records import Report
from cadscout.pipelines.config import Config
from cadscout.pipelines.items import Product

Writer = Callable[[Product], object]
PROGRESS_SECONDS = 0.25
# A plain event loop can be run again in the same process; Twisted's reactor cannot.
SETTINGS: dict[str, Any] = {
    "TWISTED_REACTOR_ENABLED": False,
    "LOG_VERSIONS": [],
    "EXTENSIONS_BASE": {},
    "SPIDER_MIDDLEWARES_BASE": {},
    "DOWNLOADER_MIDDLEWARES_BASE": {},
}


class NothingCrawledError(Exception):
    """Every site failed, so there is nothing to put in place of an earlier output."""


def crawl(
    urls: str | Iterable[str | SiteJob],
    output: str | PathLike[str] | Writer | None = None,
    *,
    format: str | None = None,
    on_site: Callable[[Report], object] | None = None,
    on_progress: Callable[[Mapping[str, Report]], object] | None = None,
    **options: Any,
) -> list[Report]:
    """Crawl sites into the catalogue, and give a report on each.

    `output` is a file, or a function that gets each product. `options` are the settings in lower
    case and without their prefix, such as `catalog`, `delay` and `budget`.
    """
    config = Config.load(**options)
    sites = [urls] if isinstance(urls, str) else urls
    jobs = merge_jobs(job_for(site) if isinstance(site, str) else site for site in sites)
    path = None if output is None or callable(output) else Path(output)
    writing: AbstractContextManager[Writer | None] = (
        product_writer(path, format) if path else nullcontext(output if callable(output) else None)
    )
    crawler = Crawler(ManufacturerSpider, SETTINGS | config.as_settings())
    with ExitStack() as stack:
        try:
            with writing as write:
                spider = (
                    asyncio.run(_run(crawler, jobs, write, on_site, on_progress, stack)) if jobs else None
                )
                reports = [spider.run.reports[job.site] for job in jobs] if spider else []
                if path and path.is_file() and all(report.failure for report in reports):
                    raise NothingCrawledError
        except NothingCrawledError:
            return reports
        if spider:
            spider.run.confirm()
    return reports


async def _run(
    crawler: Crawler,
    jobs: list[SiteJob],
    write: Writer | None,
    on_site: Callable[[Report], object] | None,
    on_progress: Callable[[Mapping[str, Report]], object] | None,
    stack: ExitStack,
) -> ManufacturerSpider:
    # Scrapy only logs what a signal's receiver raises, but a product that was not written must end the run.
    failed: asyncio.Future[None] = asyncio.get_running_loop().create_future()

    def scraped(item: Product) -> None:
        try:
            if write and not failed.done():
                write(item)
        except Exception as error:
            failed.set_exception(error)

    def finished(report: Report) -> None:
        if on_site:
            on_site(report)

    crawler.signals.connect(scraped, signals.item_scraped)
    crawler.signals.connect(finished, site_finished)
    crawling = asyncio.create_task(crawler.crawl_async(jobs=jobs))
    try:
        while not (crawling.done() or failed.done()):
            await asyncio.wait(
                [crawling, failed], timeout=PROGRESS_SECONDS, return_when=asyncio.FIRST_COMPLETED
            )
            if on_progress and (run := getattr(crawler.spider, "run", None)):
                on_progress(run.reports)
    finally:
        await crawler.stop_async(mode="fast")
        await crawling
        spider = crawler.spider
        assert isinstance(spider, ManufacturerSpider)
        if spider.catalog:
            stack.callback(spider.catalog.close)
    if failed.done():
        failed.result()
    if spider.error or crawler.stats.get_value("spider_exceptions/count"):
        raise spider.error or CadscoutError("the crawl broke off; the log says why")
    return spider
