"""Crawls sites from a program, in its own process."""

import asyncio
from collections.abc import AsyncIterator, Callable, Mapping, Sequence
from contextlib import asynccontextmanager
from dataclasses import dataclass

from cadscout.catalog.catalog import Catalog
from cadscout.config import Config
from cadscout.crawler.http.fetcher import open_web
from cadscout.crawler.http.loops import run_to_end
from cadscout.crawler.jobs import SiteJob
from cadscout.crawler.page_pipelines import PageChain
from cadscout.crawler.site.pool import Run
from cadscout.database.records import Report

TICK_SECONDS = 0.25


@dataclass(frozen=True)
class Watcher:
    """What either function raises ends the crawl."""

    finished: Callable[[Report], object]
    progress: Callable[[Mapping[str, Report]], object]


def run_jobs(jobs: Sequence[SiteJob], config: Config, watcher: Watcher) -> None:
    run_to_end(_crawl(jobs, config, watcher))


async def _crawl(jobs: Sequence[SiteJob], config: Config, watcher: Watcher) -> None:
    """There is no Scrapy project here whose middlewares must see the requests, so they go out directly."""
    async with _open_chain(config) as chain, open_web(config) as web:
        with Catalog(config.catalog, create=True) as catalog:
            run = Run(jobs, catalog, web, chain)
            crawling = asyncio.create_task(_tell(run, watcher))
            try:
                while not crawling.done():
                    await asyncio.wait([crawling], timeout=TICK_SECONDS)
                    watcher.progress(run.reports)
                crawling.result()
            finally:
                crawling.cancel()
                await asyncio.gather(crawling, return_exceptions=True)
                await run.stop()


async def _tell(run: Run, watcher: Watcher) -> None:
    async for report in run.finished():
        watcher.finished(report)


@asynccontextmanager
async def _open_chain(config: Config) -> AsyncIterator[PageChain]:
    if not config.page_pipelines:
        yield PageChain(config)
        return
    from cadscout.crawler.runners.hosting import hosted_chain

    async with hosted_chain(config) as chain:
        yield chain
