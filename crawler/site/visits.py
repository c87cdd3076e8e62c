"""Fetches one address and says what it holds now, compared with what the catalogue has."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from hashlib import sha256

from cadscout.catalog.crawl_log import CrawlLog
from cadscout.crawler.archives.visitor import FileVisitor
from cadscout.crawler.frontier import sitemaps
from cadscout.crawler.frontier.scope import SiteScope
from cadscout.crawler.http.exchange import (
    ClosingError,
    DisallowedError,
    Fetcher,
    FetchError,
    Limit,
    RefusedError,
    Reply,
)
from cadscout.crawler.http.replies import (
    check_whole,
    is_html,
    is_signed,
    may_be_cad,
    robots_directives,
)
from cadscout.crawler.page_pipelines import PageChain
from cadscout.crawler.site import interstitials
from cadscout.crawler.site.gates import Gates, is_chooser_address
from cadscout.crawler.site.instructions import Instructions
from cadscout.crawler.site.keeping import doubted, judged
from cadscout.crawler.site.records import Visit
from cadscout.crawler.site.rendering import RENDERED, Digest, SiteRenderer
from cadscout.database.connection import CatalogError
from cadscout.database.records import TROUBLE, Outcome, PageRow, Task, now, pack, unpack
from cadscout.pipelines.extract.choice import PRODUCT_THRESHOLD
from cadscout.pipelines.extract.records import Reading
from cadscout.pipelines.lines import pack_lines
from cadscout.pipelines.page.reader import MAX_PAGE_BYTES, read_page
from cadscout.pipelines.page.records import Page, PageRefusedError
from cadscout.pipelines.settle.records import StoredPage
from cadscout.pipelines.stages import PageItem
from cadscout.pipelines.urls import normalise

logger = logging.getLogger(__name__)

STATUS_OUTCOMES: dict[int, Outcome] = {
    **dict.fromkeys([400, 404, 410, 414], "dead"),
    **dict.fromkeys([401, 407], "login"),
    **dict.fromkeys([402, 403, 406, 429, 451], "blocked"),
}
GONE = (404, 410)
FILES_ASKED = 3
"""If so many of the files that a page no longer lists are gone too, they were really withdrawn."""


@dataclass
class Visitor:
    fetcher: Fetcher
    log: CrawlLog
    scope: SiteScope
    chain: PageChain
    renderer: SiteRenderer | None = None
    gates: Gates | None = None
    accept_terms: bool = False
    instructions: Instructions = field(default_factory=Instructions)

    def __post_init__(self) -> None:
        browser = self.renderer.browser if self.renderer else None
        self.files = FileVisitor(self.fetcher, self.log, self.scope.owns, self.accept_terms, browser)
        self.models = self.chain.models + (self.renderer.mode if self.renderer else "")
        self.models += self.instructions.fingerprint
        self.stored = self.log.stored_urls()
        """The addresses that have a row, which spares a first crawl all look-ups."""

    def known(self, url: str) -> PageRow | None:
        return self.log.page(url) if url in self.stored else None

    def last_seen(self, url: str) -> PageRow | None:
        """The row of the page that the address showed last time, through a redirect or not."""
        row = self.known(url)
        row = self.known(row.target) if row and row.target else row
        return row if row and row.content else None

    async def visit(
        self, task: Task, is_start: bool = False, reply: Reply | None = None, referer: str | None = None
    ) -> Visit:
        """No fault of one address gets past this. `reply` is a page that someone else has fetched."""
        try:
            if task.kind == "page":
                return await self._past_gates(task.url, is_start, reply, referer)
            return await (self._file if task.kind == "file" else self._sitemap)(task.url)
        except DisallowedError:
            return Visit("disallowed")
        except (RefusedError, PageRefusedError) as error:
            return Visit("refused", str(error))
        except FetchError as error:
            return Visit("failed", str(error))
        except (CatalogError, ClosingError):
            raise
        except Exception as error:
            logger.exception("Could not read %s", task.url)
            return Visit("failed", f"{type(error).__name__} while reading it")

    def record(self, visit: Visit) -> None:
        self.record_all([visit])

    def record_all(self, visits: Sequence[Visit], tasks: Sequence[Task] = ()) -> None:
        """Store what the visits gave, in one transaction with the tasks that they ended or added."""
        rows = [row for visit in visits for row in visit.rows]
        self.stored.update(row.url for row in rows)
        for visit in visits:
            if visit.page:
                self.files.note(visit.page)
        files = [visit.file for visit in visits if visit.changed and visit.file]
        for file in files[1:]:
            self.log.record([], file=file, changed=True)
        self.log.record(tasks, rows, next(iter(files), None), any(visit.changed for visit in visits))

    async def _past_gates(self, url: str, is_start: bool, reply: Reply | None, referer: str | None) -> Visit:
        sendings = self.gates.sendings if self.gates else 0
        visit = await self._page(url, is_start, reply, referer)
        if not (visit.gate and self.gates and (is_start or not is_chooser_address(url))):
            return visit
        if landing := await self.gates.open(visit.gate, sendings):
            visit = await self._page(url, is_start, None, referer)
            if visit.gate and is_start:
                self.scope.add_host_of(landing)
            if visit.gate and visit.page and (link := self.scope.page_at(landing, landing)):
                # This gate sets no cookie. It only leads to the pages of one country.
                visit.page.links.append((link, ""))
        return visit

    async def _page(self, url: str, is_start: bool, reply: Reply | None, referer: str | None) -> Visit:
        def limit(head: Reply) -> int:
            return MAX_PAGE_BYTES if is_html(head) and (is_start or self.scope.owns(head.url)) else 0

        last = self.last_seen(url)
        last = last if last and last.state == "page" else None
        reply = reply or await self._get(url, last, limit, referer)
        final = normalise(reply.url)
        if reply.status >= 400 and last and final != last.url and interstitials.is_login_address(final):
            return Visit("login", "it leads to a sign-in page")
        if reply.status >= 300 and not (reply.status == 304 and last):
            return self._unanswered(url, reply, last)
        if reply.status != 304 and (not is_html(reply) or is_signed(reply.body)):
            kind = reply.headers.get("content-type", "").partition(";")[0]
            visit = Visit("other", f"it is {kind or 'a file'}", is_file=may_be_cad(reply))
            if last and final == last.url and (held := doubted(last, f"{visit.note} now")):
                return held
            return self._with_row(visit, PageRow(url, "file" if visit.is_file else "other"))
        if is_start:
            self.scope.add_host_of(final)
        if not self.scope.owns(final):
            return self._off_site(url, final, last)
        known = last if last and last.url == final else self.known(final)
        read = await self._read(reply, final, known)
        visit = judged(read, url, last, known, self.log)
        if visit.missing_files and await self._are_gone(visit.missing_files[:FILES_ASKED]):
            visit = read
        # The parsed tree is large, and a visit lives on until the site's next one ends.
        visit.shown = None
        if visit.outcome in TROUBLE:
            return visit
        return visit if visit.url == url else self._with_row(visit, PageRow(url, "moved", visit.url))

    async def _are_gone(self, files: list[str]) -> bool:
        for url in files:
            file = None if self.scope.excludes(url) else (await self.visit(Task("file", url))).file
            if not (file and file.access == "dead"):
                return False
        return True

    def _off_site(self, url: str, final: str, last: PageRow | None) -> Visit:
        if last and interstitials.is_login_address(final):
            return Visit("login", "it leads to a sign-in page")
        if (
            last
            and interstitials.is_outage_address(final)
            and (held := doubted(last, f"it leads to {final}"))
        ):
            return held
        return self._with_row(Visit("moved", "it leads off the site"), PageRow(url, "moved", final))

    async def _sitemap(self, url: str) -> Visit:
        last = self.last_seen(url)
        last = last if last and last.state == "sitemap" else None
        reply = await self._get(url, last, sitemaps.MAX_BYTES)
        if reply.status == 304 and last and last.content:
            return Visit("unchanged", sitemap=unpack(last.content, sitemaps.Sitemap))
        if reply.status >= 300:
            return self._unanswered(url, reply, last)
        check_whole(reply, sitemaps.MAX_BYTES)
        sitemap = sitemaps.read_sitemap(reply.body, reply.url)
        if not (sitemap.pages or sitemap.sitemaps):
            return Visit("failed" if last else "other", "the sitemap lists nothing")
        row = PageRow(url, "sitemap", models=self.models, content=pack(sitemap))
        return Visit("read", sitemap=sitemap, rows=[_validated(row, reply)])

    async def _file(self, url: str) -> Visit:
        stored = self.log.file(url)
        known = stored or self.log.twin(url)
        if known and self.chain.rereads:
            known = replace(known, etag=None, last_modified=None)
        try:
            file = await self.files.look(url, known)
        except FetchError as error:
            return Visit("failed", str(error), file=stored or known, changed=known is not None and not stored)
        return Visit(
            "unchanged" if file == stored else "read", file.problem, file=file, changed=file != stored
        )

    async def _get(self, url: str, last: PageRow | None, limit: Limit, referer: str | None = None) -> Reply:
        conditions = {}
        if last and last.models == self.models and not (self.chain.rereads or last.doubted):
            validators = {"If-None-Match": last.etag, "If-Modified-Since": last.last_modified}
            conditions = {name: value for name, value in validators.items() if value}
        reply = await self.fetcher.get(url, limit=limit, headers=conditions, referer=referer)
        if reply.status == 304 and last and last.state == "page" and normalise(reply.url) != last.url:
            # The validators were another page's.
            return await self.fetcher.get(url, limit=limit, referer=referer)
        return reply

    async def _read(self, reply: Reply, url: str, known: PageRow | None) -> Visit:
        if reply.status == 304 and known and known.content:
            return Visit(known.remark or "unchanged", url=url, page=unpack(known.content, StoredPage))
        check_whole(reply, MAX_PAGE_BYTES)
        directives = robots_directives(reply)
        digest = sha256(reply.body).hexdigest()[:32] + ",".join(sorted(directives))
        is_same = known is not None and known.digest == digest
        if known and known.content and is_same and known.models == self.models and not self.chain.rereads:
            row = _validated(known, reply)
            rows = [] if row == known else [row]
            return Visit(
                known.remark or "unchanged", url=url, page=unpack(known.content, StoredPage), rows=rows
            )
        page = read_page(reply.body or b"<html>", url, reply.headers.get("content-type"))
        if notice := interstitials.notice_on(page):
            return Visit("blocked", f"it says “{notice}”")
        read = partial(self._digest, reply=reply, directives=directives)
        kept = await read(page)
        gate = self.gates.find(page) if self.gates and not (kept.is_product or kept.downloads) else None
        if self.renderer and not gate:
            kept = await self.renderer.finish(reply, kept, known, read)
        stored, remark = kept.stored, kept.remark
        # A gate has to be seen again in each crawl, to be answered again.
        models = None if gate else RENDERED if kept.is_rendered else self.models
        row = PageRow(url, "page", remark=remark, digest=digest, models=models, content=pack(stored))
        row.edited = known.edited if known and is_same and not kept.is_rendered else now()
        changed = known is None or known.content != row.content
        visit = Visit(remark or "read", url=url, page=stored, rows=[_validated(row, reply)], changed=changed)
        visit.gate, visit.shown = gate, kept.page if kept.is_rendered or not is_same else None
        visit.hides_links = known is not None and not stored.links and bool(self.scope.links(page))
        return visit

    async def _digest(self, page: Page, reply: Reply, directives: frozenset[str]) -> Digest:
        directives |= page.robots
        indexed = directives.isdisjoint({"noindex", "none"})
        item = await self.chain.process(PageItem(page, self.instructions.is_thorough(page.url)))
        reading = item.reading if item else Reading(url=page.url)
        remark = _remark(page, reading, indexed)
        is_read = indexed and remark != "shell" and not interstitials.says_not_found(page)
        if interstitials.is_named_as_notice(reading):
            reading = Reading(url=page.url, title=reading.title)
        stored = StoredPage(reading if is_read else Reading(url=page.url))
        stored.lines = pack_lines(page) if is_read else b""
        if is_followed := directives.isdisjoint({"nofollow", "none"}):
            stored.downloads = item.downloads if item else stored.downloads
        if is_read:
            self.instructions.apply(page, stored, is_followed)
        if is_followed:
            offers = stored.downloads.files + stored.downloads.portals
            # Following a link that waits for terms or details would get around them.
            offered = {normalise(link.url.removesuffix("#accept")) for link in offers}
            stored.links = [link for link in self.scope.links(page) if link[0] not in offered]
            if not stored.links and len(page.anchors) < interstitials.GATEWAY_LINKS:
                ways = (self.scope.page_at(page.base, href) for href in interstitials.ways_on(page, reply))
                stored.links = [(url, "") for url in dict.fromkeys(ways) if url and url != page.url]
        return Digest(page, stored, remark, is_read and reading.product_probability >= PRODUCT_THRESHOLD)

    def _unanswered(self, url: str, reply: Reply, last: PageRow | None) -> Visit:
        outcome = STATUS_OUTCOMES.get(reply.status, "failed")
        if outcome == "dead" and last and reply.status not in GONE:
            outcome = "failed"
        visit = Visit(outcome, f"the server answers {reply.status}")
        return self._with_row(visit, PageRow(url, "dead")) if outcome == "dead" else visit

    def _with_row(self, visit: Visit, row: PageRow) -> Visit:
        if row != self.known(row.url):
            visit.rows.append(row)
            visit.changed = True
        return visit


def _remark(page: Page, reading: Reading, indexed: bool) -> Outcome | None:
    is_product = indexed and reading.product_probability >= PRODUCT_THRESHOLD
    # Some shells carry their product in markup or embedded state.
    if interstitials.needs_scripts(page) and not (
        is_product and any(part.probability >= PRODUCT_THRESHOLD for part in reading.snippets)
    ):
        return "shell"
    if page.has_password_field and not is_product:
        return "form"
    return None if indexed else "noindex"


def _validated(row: PageRow, reply: Reply) -> PageRow:
    etag, last_modified = reply.headers.get("etag"), reply.headers.get("last-modified")
    return replace(row, etag=etag, last_modified=last_modified, doubted=None)
