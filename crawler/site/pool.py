"""Many sites side by side, each crawled and settled on its own."""

import asyncio
import logging
import time
from collections import deque
from collections.abc import AsyncIterator, Callable, Sequence
from functools import partial

from cadscout.catalog.catalog import Catalog
from cadscout.catalog.crawl_log import CrawlLog
from cadscout.crawler.http.browser import Browser
from cadscout.crawler.http.exchange import ClosingError
from cadscout.crawler.http.fetcher import Web
from cadscout.crawler.jobs import SiteJob
from cadscout.crawler.page_pipelines import PageChain
from cadscout.crawler.site.crawl import SiteCrawl
from cadscout.database.connection import CatalogError, SiteBusyError
from cadscout.database.records import Report, Site, now
from cadscout.errors import CadscoutError
from cadscout.settling.site import settle_crawl

logger = logging.getLogger(__name__)

BUSY_SECONDS = 2
"""How long a site's lock is waited for: a review decision holds it for a moment."""


class Run:
    def __init__(self, jobs: Sequence[SiteJob], catalog: Catalog, web: Web, chain: PageChain) -> None:
        self.reports: dict[str, Report] = {}
        """Of the sites that are being crawled. They change as it goes."""
        self._jobs = deque(jobs)
        self._catalog, self._web, self._chain = catalog, web, chain
        self._browser = Browser.find(web.config)
        self._running: set[asyncio.Task[Report]] = set()
        self._settling = asyncio.Lock()
        """Sites settle in turn. Side by side they would be no faster, and would take more memory."""

    async def finished(self) -> AsyncIterator[Report]:
        """Each site's report, as soon as its products are in the catalogue."""
        while self._jobs or self._running:
            while self._jobs and len(self._running) < self._web.config.sites_at_once:
                self._running.add(asyncio.create_task(self._crawl(self._jobs.popleft())))
            done, _ = await asyncio.wait(self._running, return_when=asyncio.FIRST_COMPLETED)
            for task in done:
                self._running.remove(task)
                try:
                    report = task.result()
                except ClosingError:
                    return
                self.reports.pop(report.site, None)
                yield report

    async def stop(self) -> None:
        for task in self._running:
            task.cancel()
        await asyncio.gather(*self._running, return_exceptions=True)
        self._running.clear()
        if self._browser:
            await self._browser.close()

    def settle_unfinished(self) -> list[Report]:
        """After `stop`: make products of what the open sites have given so far."""
        for report in self.reports.values():
            site = self._catalog.site(report.site)
            with self._catalog.database.site_lock(site.id):
                settle_crawl(self._catalog, site, report, self._chain.models, self._web.config)
        return list(self.reports.values())

    async def _crawl(self, job: SiteJob) -> Report:
        site_id, deadline = self._catalog.add_site(job.site).id, time.monotonic() + BUSY_SECONDS
        while True:
            try:
                with self._catalog.database.site_lock(site_id):
                    return await self._crawl_locked(job, self._catalog.site(job.site))
            except SiteBusyError as error:
                if time.monotonic() > deadline:
                    return job.not_crawled(str(error))
            await asyncio.sleep(BUSY_SECONDS / 10)

    async def _crawl_locked(self, job: SiteJob, site: Site) -> Report:
        log = CrawlLog(self._catalog.database, site)
        reading = self._chain.models + " again" * self._chain.rereads
        report, state = log.begin(job.start_urls[0], job.signature, reading)
        if self._chain.rereads:
            log.unsettle()
        self.reports[site.name] = report
        site.brand, site.language = job.brand, job.language or self._web.config.language
        site.brands = dict(job.brands) or None
        log.save_site()
        try:
            if state == "running":
                _, last_job = log.previous(report)
                crawl = SiteCrawl(job, report, log, self._web, self._chain, self._browser)
                await crawl.run(last_job in (None, job.signature))
                report.finished = now()
            settle = partial(settle_crawl, self._catalog, site, report, self._chain.models, self._web.config)
            if self._jobs or len(self._running) > 1:
                async with self._settling:
                    await _in_thread(settle)
            else:
                # No other site waits, and this thread can reuse the memory that the pages left free.
                settle()
        except (CatalogError, ClosingError):
            raise
        except Exception as error:
            if not isinstance(error, CadscoutError):
                logger.exception("Could not finish %s", site.name)
            report.failure = report.problem = str(error) or type(error).__name__
            report.finished, report.complete = now(), False
            self._catalog.count_into(report, site)
            log.save(report)
        return report


async def _in_thread(work: Callable[[], None]) -> None:
    """Other sites go on meanwhile. A thread cannot be cancelled, so it is waited for even then."""
    future = asyncio.get_running_loop().run_in_executor(None, work)
    try:
        await asyncio.shield(future)
    finally:
        await asyncio.wait([future])
