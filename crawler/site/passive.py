"""A site whose pages a user's own spider fetches, as the add-on sees it."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import replace
from functools import cached_property
from typing import IO

from cadscout.catalog.catalog import Catalog
from cadscout.catalog.crawl_log import CrawlLog
from cadscout.crawler.frontier.scope import SiteScope
from cadscout.crawler.http.bodies import Body
from cadscout.crawler.http.exchange import Limit, Reply
from cadscout.crawler.http.fetcher import SiteFetcher, Web, opened_by
from cadscout.crawler.http.replies import is_html, is_signed, may_be_cad
from cadscout.crawler.jobs import SiteJob
from cadscout.crawler.page_pipelines import PageChain
from cadscout.crawler.site.records import Visit
from cadscout.crawler.site.visits import Visitor
from cadscout.database.records import PageRow, Task, now, pack, unpack
from cadscout.pipelines.cad.landing import files_in_json
from cadscout.pipelines.cad.records import FileLink
from cadscout.pipelines.extract.choice import is_product
from cadscout.pipelines.extract.records import Reading
from cadscout.pipelines.page.records import PageRefusedError
from cadscout.pipelines.settle.records import StoredPage

MAX_FORMER_ADDRESSES = 3
"""Of known products that resemble a page at a new address, so many are asked for."""


class _ReplayingFetcher(SiteFetcher):
    """Answers from what the spider has fetched already, while that is at hand."""

    def __init__(self, web: Web) -> None:
        super().__init__(web)
        self.at_hand: dict[str, Reply] = {}

    async def get(
        self,
        url: str,
        *,
        limit: Limit,
        headers: Mapping[str, str] | None = None,
        into: IO[bytes] | None = None,
        referer: str | None = None,
        form: bytes | None = None,
    ) -> Reply:
        if form is not None or (fetched := self.at_hand.get(url)) is None:
            return await super().get(url, limit=limit, headers=headers, into=into, referer=referer, form=form)
        body = Body(replace(fetched, body=b""), len(fetched.body), into)
        body.add(fetched.body)
        return body.finish(fetched.complete)


class PassiveSite:
    """Use it only while holding the site's lock."""

    def __init__(
        self, name: str, url: str, spider: str, catalog: Catalog, web: Web, chain: PageChain
    ) -> None:
        self.log = CrawlLog(catalog.database, catalog.site(name))
        self.log.site.language = web.config.language
        self.report, _ = self.log.begin(url, f"the spider {spider}")
        self.report.pages, self.report.files, self.report.outcomes = 0, 0, {}
        self._catalog, self._fetcher = catalog, _ReplayingFetcher(web)
        self._visitor = Visitor(self._fetcher, self.log, SiteScope(SiteJob(start_urls=(url,)), [name]), chain)
        self._seen: set[str] = set()
        self._fetched_files: dict[str, list[FileLink]] = {}
        """By page, the files that the spider's own further requests have brought."""
        self._earlier_files: dict[str, list[FileLink]] = {}
        """The same from the last run. They hold unless this run brings others for that page."""

    async def open_range_of(self, start_url: str) -> None:
        self._fetcher.opened |= await opened_by([start_url])
        self.log.site.opened = sorted(self._fetcher.opened)

    async def take_page(self, url: str, reply: Reply | None = None) -> list[Task]:
        """Store the page that `url` has led to. Gives what cadscout has to ask for by itself."""
        self._seen.add(url)
        known = self._visitor.last_seen(url)
        visit = await self._visitor.visit(Task("page", url), reply=reply)
        is_new = known is None and visit.url not in self._visitor.stored
        self._visitor.record(visit)
        self.report.pages += 1
        self.report.outcomes[visit.outcome] = self.report.outcomes.get(visit.outcome, 0) + 1
        if known and known.content and known.state == "page" and known.models is None and visit.url:
            self._earlier_files[visit.url] = unpack(known.content, StoredPage).downloads.files
        former = self._former_addresses(visit) if is_new else []
        return [*(Task("page", old) for old in former), *(Task("file", file) for file in visit.files(url))]

    async def take_other(self, url: str, reply: Reply, page: str, is_get: bool) -> list[Task]:
        """Take JSON or a file as a download of `page`. A file that needs a form could not be got again."""
        if reply.body.lstrip()[:1] in (b"{", b"["):
            try:
                links = [replace(link, block=-1) for link in files_in_json(reply.body, reply.url)]
            except PageRefusedError:
                return []
        elif is_get and (may_be_cad(reply) or is_signed(reply.body)):
            links = [FileLink(url)]
            self._fetcher.at_hand |= {url: reply} if reply.complete else {}
            try:
                await self.ask(Task("file", url))
            finally:
                self._fetcher.at_hand.pop(url, None)
            if not ((file := self.log.file(url)) and file.members):
                return []
        else:
            return []
        self._fetched_files.setdefault(page, []).extend(links)
        return [Task("file", link.url) for link in links]

    async def ask(self, task: Task) -> list[Task]:
        """Make a request of cadscout's own, once in a run. Gives those that follow from it."""
        if task.kind == "page":
            return [] if task.url in self._seen else await self.take_page(task.url)
        if (key := f"file {task.url}") in self._seen:
            return []
        self._seen.add(key)
        visit = await self._visitor.visit(task)
        self._visitor.record(visit)
        self.report.files += 1
        return [Task("file", file) for file in visit.files(task.url)]

    def note_gone(self, url: str) -> None:
        if url in self._visitor.stored:
            self.log.record([], [PageRow(url, "dead")], changed=True)

    def finish(self) -> None:
        """Give the pages the files that were fetched for them, so that the site can be settled."""
        for url, links in (self._earlier_files | self._fetched_files).items():
            row = self._visitor.known(url)
            if not (row and row.state == "page" and row.content):
                row = PageRow(url, "page", content=pack(StoredPage(Reading(url=url))))
            page = unpack(row.content or b"", StoredPage)
            offered = {link.url for link in page.downloads.files}
            if added := {link.url: link for link in links if link.url not in offered}:
                page.downloads.files += [added[address] for address in sorted(added)]
                # Without its models, the page is read afresh in the next run.
                self.log.record([], [replace(row, models=None, content=pack(page))], changed=True)
        self.report.finished = now()
        self.log.save_site()

    def _former_addresses(self, visit: Visit) -> list[str]:
        """Where a product that shows at a new address may have been. The spider will not ask for those."""
        if not (visit.page and is_product(reading := visit.page.reading)):
            return []
        names = [name.text for name in sorted(reading.names, key=lambda name: -name.probability)[:2]]
        marks = [*reading.skus, *names, _slug(reading.url)]
        found = (url for mark in marks for url in self._products.get(mark.casefold(), ()))
        return [url for url in dict.fromkeys(found) if url not in self._seen][:MAX_FORMER_ADDRESSES]

    @cached_property
    def _products(self) -> Mapping[str, list[str]]:
        """The addresses of the products of earlier runs, by their numbers, names and last path segments."""
        addresses = defaultdict(list)
        for product in self._catalog.products(self.log.site.name):
            for url in (product.url, *(alternate.url for alternate in product.alternates)):
                for mark in filter(None, (product.sku, product.name, _slug(url))):
                    addresses[mark.casefold()].append(url.partition("#")[0])
        return addresses


def is_page(reply: Reply) -> bool:
    return is_html(reply) and not is_signed(reply.body) and reply.body.lstrip()[:1] not in (b"{", b"[")


def _slug(url: str) -> str:
    return "" if "?" in url else url.rstrip("/").rpartition("/")[2]
