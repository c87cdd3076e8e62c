"""Runs the spider from a program, without a Scrapy project."""

import asyncio
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from scrapy.crawler import Crawler

from cadscout.config import Config
from cadscout.crawler.http.loops import run_to_end
from cadscout.crawler.jobs import SiteJob
from cadscout.crawler.spider import ManufacturerSpider
from cadscout.database.records import Report
from cadscout.errors import CadscoutError

TICK_SECONDS = 0.25
SETTINGS: dict[str, Any] = {
    # A plain event loop can be run again in the same process; Twisted's reactor cannot.
    "TWISTED_REACTOR_ENABLED": False,
    "LOG_VERSIONS": [],
    "EXTENSIONS_BASE": {},
    "SPIDER_MIDDLEWARES_BASE": {},
    "DOWNLOADER_MIDDLEWARES_BASE": {},
}


@dataclass(frozen=True)
class Watcher:
    """What either function raises ends the crawl."""

    finished: Callable[[Report], object]
    progress: Callable[[Mapping[str, Report]], object]


def run_jobs(jobs: Sequence[SiteJob], config: Config, watcher: Watcher) -> None:
    run_to_end(_watch(Crawler(ManufacturerSpider, SETTINGS | config.as_settings()), jobs, watcher))


async def _watch(crawler: Crawler, jobs: Sequence[SiteJob], watcher: Watcher) -> None:
    crawling = asyncio.create_task(crawler.crawl_async(jobs=jobs))
    told, is_over = 0, False
    try:
        while not is_over:
            await asyncio.wait([crawling], timeout=TICK_SECONDS)
            is_over, spider = crawling.done(), crawler.spider
            if isinstance(spider, ManufacturerSpider) and spider.run:
                for report in spider.finished[told:]:
                    watcher.finished(report)
                    told += 1
                watcher.progress(spider.run.reports)
    finally:
        await crawler.stop_async(mode="fast")
        await crawling
    if told < len(jobs):
        raise getattr(crawler.spider, "error", None) or CadscoutError("the crawl broke off; the log says why")
