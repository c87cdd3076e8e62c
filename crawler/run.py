"""Many sites side by side. Each one's products come out as soon as it is settled."""

import asyncio
import logging
from collections import deque
from collections.abc import AsyncIterator, Callable, Iterator, Sequence
from functools import partial

from cadscout.crawler.chain import PageChain
from cadscout.crawler.fetching.fetcher import Web
from cadscout.crawler.fetching.handler import ClosingError
from cadscout.crawler.jobs import SiteJob
from cadscout.crawler.site_crawl import SiteCrawl
from cadscout.errors import CadscoutError
from cadscout.pipelines.catalog.catalog import Catalog
from cadscout.pipelines.catalog.crawl_log import CrawlLog
from cadscout.pipelines.catalog.database import CatalogError, SiteBusyError
from cadscout.pipelines.catalog.records import Report, Site, now
from cadscout.pipelines.items import Product
from cadscout.pipelines.settle.site import settle_crawl

logger = logging.getLogger(__name__)


class Run:
    def __init__(
        self,
        jobs: Sequence[SiteJob],
        catalog: Catalog,
        web: Web,
        chain: PageChain,
        on_site: Callable[[Report], None],
    ) -> None:
        self.reports: dict[str, Report] = {}
        """Of the sites begun so far. Those still being crawled change as they go."""
        self._jobs = deque(jobs)
        self._catalog, self._web, self._chain, self._on_site = catalog, web, chain, on_site
        self._running: set[asyncio.Task[None]] = set()
        self._unsettled: dict[str, Site] = {}
        self._outbox: deque[Iterator[Product]] = deque()
        self._sent: list[tuple[Site, Report]] = []

    async def products(self) -> AsyncIterator[Product]:
        while self._jobs or self._running:
            while self._jobs and len(self._running) < self._web.config.sites_at_once:
                self._running.add(asyncio.create_task(self._crawl(self._jobs.popleft())))
            done, _ = await asyncio.wait(self._running, return_when=asyncio.FIRST_COMPLETED)
            for task in done:
                self._running.remove(task)
                task.result()
            for product in self._take_outbox():
                yield product

    async def stop(self) -> None:
        for task in self._running:
            task.cancel()
        await asyncio.gather(*self._running, return_exceptions=True)
        self._running.clear()

    def leftovers(self) -> Iterator[Product]:
        """After `stop`: the products not yet given, those of half-crawled sites included."""
        yield from self._take_outbox()
        for name, site in self._unsettled.items():
            with self._catalog.database.site_lock(site.id):
                settle_crawl(self._catalog, site, self.reports[name], self._chain.models)
            yield from self._send(site, self.reports[name])

    def confirm(self) -> None:
        """Call once the products are safely out. Until then the same command gives them again."""
        for site, report in self._sent:
            self._catalog.confirm(site, report)

    def _take_outbox(self) -> Iterator[Product]:
        while self._outbox:
            # Not `yield from`, which would close the site's iterator along with this one.
            while (product := next(self._outbox[0], None)) is not None:
                yield product
            self._outbox.popleft()

    def _send(self, site: Site, report: Report) -> Iterator[Product]:
        yield from self._catalog.send(site)
        self._sent.append((site, report))

    async def _crawl(self, job: SiteJob) -> None:
        site = self._catalog.add_site(job.site)
        try:
            with self._catalog.database.site_lock(site.id):
                report = await self._crawl_locked(job, self._catalog.site(job.site))
            self._outbox.append(self._send(site, report))
        except SiteBusyError as error:
            report = Report(site=site.name, url=job.start_urls[0], failure=str(error), problem=str(error))
            report.finished, self.reports[site.name] = now(), report
        except ClosingError:
            return
        self._on_site(report)

    async def _crawl_locked(self, job: SiteJob, site: Site) -> Report:
        log = CrawlLog(self._catalog.database, site)
        report, state = log.begin(job.start_urls[0], job.signature)
        self.reports[site.name] = report
        site.brand, site.language = job.brand, job.language or self._web.config.language
        log.save_site()
        settle = partial(settle_crawl, self._catalog, site, report, self._chain.models)
        try:
            if state == "running":
                self._unsettled[site.name] = site
                _, last_job = log.previous(report)
                await SiteCrawl(job, report, log, self._web, self._chain).run(
                    last_job in (None, job.signature)
                )
                report.finished = now()
            await _in_thread(settle)
        except (CatalogError, ClosingError):
            raise
        except Exception as error:
            if not isinstance(error, CadscoutError):
                logger.exception("Could not finish %s", site.name)
            report.failure = report.problem = str(error) or type(error).__name__
            report.finished, report.complete = now(), False
            self._catalog.count_into(report, site)
            log.save(report)
        self._unsettled.pop(site.name, None)
        return report


async def _in_thread(work: Callable[[], None]) -> None:
    """Other sites go on meanwhile. A thread cannot be cancelled, so it is waited for even then."""
    future = asyncio.get_running_loop().run_in_executor(None, work)
    try:
        await asyncio.shield(future)
    finally:
        await asyncio.wait([future])
