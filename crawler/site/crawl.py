"""One site from its start URLs to its settled products. Each step is in the catalogue before the next."""

import asyncio
from collections.abc import Iterable

from cadscout.catalog.crawl_log import CrawlLog
from cadscout.catalog.unreached import Unreached
from cadscout.crawler.frontier.priority import priority
from cadscout.crawler.frontier.queue import Frontier
from cadscout.crawler.frontier.scope import SiteScope
from cadscout.crawler.frontier.sitemaps import Sitemap
from cadscout.crawler.frontier.traps import Traps
from cadscout.crawler.http.browser import Browser
from cadscout.crawler.http.fetcher import SiteFetcher, Web, opened_by
from cadscout.crawler.jobs import SiteJob
from cadscout.crawler.page_pipelines import PageChain
from cadscout.crawler.site.gates import Gates
from cadscout.crawler.site.instructions import Instructions
from cadscout.crawler.site.mix_ups import MixUps
from cadscout.crawler.site.records import Visit
from cadscout.crawler.site.rendering import SiteRenderer
from cadscout.crawler.site.tally import Tally
from cadscout.crawler.site.visits import Visitor
from cadscout.database.records import UNREAD, Outcome, Report, Task, unpack
from cadscout.pipelines.extract.choice import is_product
from cadscout.pipelines.settle.records import StoredPage
from cadscout.pipelines.signatures import is_signed_address
from cadscout.pipelines.urls import normalise, origin, resolve

SITEMAP_DEPTH = 2
"""A page that a sitemap lists ranks as if it lay this many links from the start."""
START_FAILURES: dict[Outcome, str] = {
    "disallowed": "robots.txt forbids the start URL",
    "login": "the site asks for a login ({note})",
    "blocked": "the site blocks us ({note})",
    "dead": "the start URL is dead ({note})",
    "other": "the start URL is not a page ({note})",
    "refused": "{note}",
    "failed": "the site is unreachable: {note}",
}


class SiteCrawl:
    """Fills `report` as it goes, and leaves the catalogue ready for settling."""

    def __init__(
        self, job: SiteJob, report: Report, log: CrawlLog, web: Web, chain: PageChain, browser: Browser | None
    ) -> None:
        self._job, self._report, self._log = job, report, log
        self._budget = job.budget or web.config.budget
        self._depth_limit = web.config.depth_limit
        self._window = 2 * web.config.concurrency
        self._scope = SiteScope(job, log.site.hosts)
        self._fetcher = SiteFetcher(web, (), job.start_urls, job.headers, job.language)
        renderer = SiteRenderer(browser, self._fetcher, job.browser)
        gates = Gates(self._fetcher, job.language or web.config.language)
        self._instructions = Instructions.load(log, job.rules)
        self._visitor = Visitor(
            self._fetcher, log, self._scope, chain, renderer, gates, job.accept_terms, self._instructions
        )
        report.accepted_terms, report.rule_matches = job.accept_terms, self._instructions.matches
        self._traps = Traps()
        self._mix_ups = MixUps(self._visitor)
        self._referers: dict[str, str] = {}
        """For each waiting page, the page that linked to it first."""
        self._unsaved_visits: list[Visit] = []
        self._unsaved_tasks: list[Task] = []
        self._pages_begun = 0
        self._tally = Tally(report)
        tasks = log.tasks()
        self._frontier = Frontier(tasks, self._budget)
        self._replay(task for task in tasks if task.outcome)

    async def run(self, same_job_as_last: bool) -> None:
        report = self._report
        if not await self._begin():
            return
        self._log.record(self._queue(Task("file", url) for url in self._instructions.added_files))
        await self._ask_for(self._instructions.added_pages)
        # That no link leads to a page proves nothing, so the page itself is asked.
        unreached = Unreached(self._log)
        if self._may_go_on():
            await self._ask_for(unreached.worth_asking())
        report.complete = self._may_go_on() and same_job_as_last and not self._tally.is_troubled
        if self._may_go_on():
            unreached.forget_pages(self._scope.wants)
        if not report.failure:
            unreached.forget_files(self._scope.excludes)

    def _may_go_on(self) -> bool:
        report = self._report
        report.budget_spent = self._frontier.overflowed or (not report.failure and self._frontier.has_pages)
        return not (report.failure or report.budget_spent or self._depth_limit)

    async def _ask_for(self, pages: list[str]) -> None:
        self._queue_unlinked(pages)
        while True:
            await self._drain()
            if not (self._queue_unlinked(self._mix_ups.witnesses()) or self._end_waiting()):
                return

    def _queue_unlinked(self, pages: list[str]) -> list[Task]:
        tasks = self._queue_pages(((url, "") for url in pages), SITEMAP_DEPTH)
        self._log.record(tasks)
        return tasks

    def _end_waiting(self) -> Visit | None:
        """Gives the last of the visits that have waited, if any has."""
        visit = None
        for task, visit in self._mix_ups.verdicts():
            self._end(task, visit)
            self._save()
        return visit

    async def _begin(self) -> bool:
        """Visit the start URLs, which decide the site's hosts, and look for its sitemaps."""
        site, failures, reached = self._log.site, [], []
        self._fetcher.opened = await opened_by(self._job.start_urls)
        for typed in self._job.start_urls:
            url = await self._fetcher.with_scheme(typed) if self._job.bare else typed
            if self._frontier.has_finished(url) and (row := self._visitor.last_seen(url)):
                self._scope.add_host_of(row.url)
                reached.append(row.url)
                continue
            self._pages_begun += 1
            visit = await self._work(Task("page", url), is_start=True)
            if visit.outcome == "other" and (await self._work(Task("sitemap", url), is_start=True)).sitemap:
                reached.append(url)
            elif visit.outcome in START_FAILURES:
                failures.append(START_FAILURES[visit.outcome].format(note=visit.note))
            else:
                reached.append(visit.url or url)
        if not reached:
            self._report.failure = failures[0]
            return False
        site.opened, site.hosts = sorted(self._fetcher.opened), sorted(self._scope.hosts)
        self._log.save_site()
        for root in dict.fromkeys(map(origin, reached)):
            rules = await self._fetcher.robots(f"{root}/")
            listed = (resolve(f"{root}/", href) for href in [*rules.sitemaps, "/sitemap.xml"])
            self._log.record(self._queue(Task("sitemap", url) for url in listed if url))
        return True

    async def _drain(self) -> None:
        running: set[asyncio.Task[Visit]] = set()
        try:
            while True:
                while len(running) < self._window and (task := self._next(idle=not running)):
                    running.add(asyncio.create_task(self._work(task)))
                if not running:
                    return
                done, running = await asyncio.wait(running, return_when=asyncio.FIRST_COMPLETED)
                self._save()
                if errors := list(filter(None, (work.exception() for work in done))):
                    raise errors[0]
        finally:
            for work in running:
                work.cancel()
            await asyncio.gather(*running, return_exceptions=True)

    def _next(self, idle: bool) -> Task | None:
        if self._report.failure:
            return None
        if task := self._frontier.next_other():
            return task
        if self._pages_begun >= self._budget:
            return None
        task = self._frontier.next_page(self._worth_fetching)
        if task is None and idle:
            self._frontier.reconsider()
            task = self._frontier.next_page(self._worth_fetching)
        self._pages_begun += task is not None
        return task

    def _worth_fetching(self, url: str) -> bool:
        is_wanted = url in self._visitor.stored or self._instructions.is_thorough(url)
        return is_wanted or self._traps.worth_fetching(url)

    async def _work(self, task: Task, is_start: bool = False) -> Visit:
        visit = await self._visitor.visit(task, is_start, referer=self._referers.pop(task.url, None))
        if not self._mix_ups.holds(task, visit, is_start):
            self._end(task, visit)
        if is_start:
            visit = self._end_waiting() or visit
            self._save()
        return visit

    def _end(self, task: Task, visit: Visit) -> None:
        if visit.outcome in UNREAD:
            self._recall(task, visit)
        again = task.kind == "page" and self._frontier.has_finished(task.url)
        ended = [task]
        if visit.url and visit.url != task.url:
            self._frontier.finish(task, "moved", None)
            again = self._frontier.has_finished(visit.url)
            ended.append(Task("page", visit.url, task.priority, task.depth))
        self._frontier.finish(ended[-1], visit.outcome, visit.note)
        if again:
            self._traps.observe_nothing(task.url)
        else:
            self._account(ended[-1], visit.page)
        if visit.page and visit.outcome not in UNREAD and is_product(visit.page.reading):
            self._fetcher.cookies.is_language_fixed = True
        self._unsaved_tasks += ended + self._follow(task, visit)
        self._unsaved_visits.append(visit)

    def _save(self) -> None:
        """Visits that end together share a transaction. No further request begins before it is written."""
        visits, tasks = self._unsaved_visits, self._unsaved_tasks
        self._unsaved_visits, self._unsaved_tasks = [], []
        if visits:
            self._visitor.record_all(visits, tasks)

    def _recall(self, task: Task, visit: Visit) -> None:
        """Go on from what the address held last time, so that what lies behind it is still reached."""
        row = None if task.kind == "file" else self._visitor.last_seen(task.url)
        if row and row.content and row.state == "page":
            visit.page = unpack(row.content, StoredPage)
        elif row and row.content and row.state == "sitemap":
            visit.sitemap = unpack(row.content, Sitemap)

    def _follow(self, task: Task, visit: Visit) -> list[Task]:
        files = visit.files(task.url)
        links: list[tuple[str, str]] = []
        depth, found = task.depth + 1, []
        if visit.page:
            links = visit.page.links
        elif visit.sitemap:
            listed = (self._scope.page_at(url, url) for url in visit.sitemap.pages)
            links, depth = [(url, "") for url in listed if url], SITEMAP_DEPTH
            found = self._queue(Task("sitemap", url) for url in visit.sitemap.sitemaps)
        elif visit.file and visit.file.is_page and self._scope.owns(task.url):
            links, depth = [(normalise(task.url), "")], task.depth
        if visit.outcome in UNREAD:
            # The signatures on a page that was not read today may have run out.
            found += self._spare(url for url in files if is_signed_address(url))
        found += self._queue(Task("file", url, depth=depth) for url in files if not self._scope.excludes(url))
        pages = [] if 0 < self._depth_limit < depth else self._queue_pages(links, depth)
        if visit.page:
            self._referers.update((page.url, visit.url or task.url) for page in pages)
        return found + pages

    def _spare(self, files: Iterable[str]) -> list[Task]:
        tasks = [Task("file", url) for url in dict.fromkeys(files) if not self._frontier.knows("file", url)]
        for task in tasks:
            self._frontier.finish(task, "unchanged", None)
            self._account(task, None)
        return tasks

    def _queue_pages(self, links: Iterable[tuple[str, str]], depth: int) -> list[Task]:
        knows, wants = self._frontier.knows, self._scope.wants
        new = ((url, text) for url, text in links if not knows("page", url) and wants(url))
        return self._queue(Task("page", url, priority(url, text, depth), depth) for url, text in new)

    def _queue(self, tasks: Iterable[Task]) -> list[Task]:
        return [task for task in tasks if self._frontier.add(task)]

    def _account(self, task: Task, page: StoredPage | None) -> None:
        self._tally.add(task, page, task.url in self._visitor.stored)
        self._pages_begun -= task.kind == "page" and task.outcome == "disallowed"
        if page:
            self._traps.observe(page)
            self._instructions.count(page)

    def _replay(self, finished: Iterable[Task]) -> None:
        for task in finished:
            visit = Visit("unchanged")
            if task.kind == "page":
                self._pages_begun += 1
                self._recall(task, visit)
            if task.outcome != "moved":
                self._account(task, visit.page)
        self._tally.trouble_in_a_row = 0
