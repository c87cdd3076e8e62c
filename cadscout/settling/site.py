"""Settles one site: reads its stored pages and files, and writes its products. No network."""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext, suppress
from dataclasses import dataclass, field

from cadscout.catalog.absence import Whereabouts
from cadscout.catalog.catalog import Catalog
from cadscout.catalog.changes import BY_REVIEW, Author, ChangeSet, compare
from cadscout.catalog.crawl_log import CrawlLog
from cadscout.catalog.health import diagnose
from cadscout.catalog.site_data import SiteData
from cadscout.classifiers.names import characters
from cadscout.config import Config
from cadscout.database.connection import SiteBusyError
from cadscout.database.records import Report, Site, StoredProduct, now
from cadscout.pipelines.cad.records import Downloads, FileLink
from cadscout.pipelines.linking.site import link_site
from cadscout.pipelines.settle.products import find_products
from cadscout.pipelines.settle.records import StoredPage
from cadscout.review.effects import Revision
from cadscout.review.site_review import SiteReview
from cadscout.review.site_rules import rule_problem
from cadscout.settling.brands import assign_brands
from cadscout.settling.cad_status import follow_listings, mark_cad_status
from cadscout.settling.geometry import SiteGeometry


def settle(catalog: Catalog, site: str | None = None) -> list[Report]:
    """Settle one site, or all, again. Gives each one's last crawl with the new figures."""
    reports = []
    for one in [catalog.site(site)] if site else catalog.sites():
        with catalog.database.site_lock(one.id):
            if report := catalog.last_report(one):
                settle_crawl(catalog, one, report)
                reports.append(report)
    return reports


def settle_crawl(
    catalog: Catalog, site: Site, report: Report, models: str | None = None, config: Config | None = None
) -> None:
    """Hold the site's lock. Given the `models` of a crawl, a site in which nothing has changed is skipped."""
    log = CrawlLog(catalog.database, site)
    earlier = log.recent(report)
    state = models and repr((models, site.language, site.brand, site.brands))
    if state is None or state != site.settled_with:
        confirms_last = report.complete and any(last.held for last in earlier[:1])
        author = Author("crawl", crawl=report.number) if models else Author("settle")
        changes, _ = _settle(catalog, site, author, not confirms_last, state, config or Config.load())
        report.held = changes.held
    catalog.count_into(report, site)
    report.files_kept = log.products_of_failed_files()
    problems = (rule_problem(report, earlier), diagnose(report, earlier)) if report.finished else ()
    report.problem = "; ".join(filter(None, problems)) or None
    log.save(report)


def settle_aside(catalog: Catalog, name: str) -> Revision | None:
    """Settle a site again without keeping a crawl from starting meanwhile. None if a crawl has it."""
    site = catalog.site(name)
    report = catalog.last_report(site)

    @contextmanager
    def unless_crawled() -> Iterator[None]:
        with catalog.database.site_lock(site.id):
            if catalog.last_report(site) != report:
                raise SiteBusyError("the site was crawled meanwhile")
            yield

    if report and not catalog.database.is_locked(site.id):
        with suppress(SiteBusyError):
            # Products that the crawl held back stay until another crawl confirms that they are gone.
            changes, known = _settle(
                catalog, site, BY_REVIEW, report.held > 0, None, Config.load(), unless_crawled
            )
            return Revision.of(changes, known)
    return None


def _settle(
    catalog: Catalog,
    site: Site,
    author: Author,
    doubt_masses: bool,
    state: str | None,
    config: Config,
    guard: Callable[[], AbstractContextManager[None]] = nullcontext,
) -> tuple[ChangeSet, dict[str, StoredProduct]]:
    naming = catalog.model(site.name, characters.KIND)
    with catalog.database.reading() as connection:
        data = SiteData(connection, site.id)
        dead, files = set(data.addresses("dead")), data.files()
        offers = _Offers({}, {url for url in data.addresses("file") if url in files and files[url].members})
        redirects, known = data.addresses("moved"), data.products()
        whereabouts = Whereabouts(connection, site.id, known, data.pages)
        review = SiteReview(connection, site, known, whereabouts.moves, config.category_model)
        found = find_products(
            lambda: map(review.note, map(offers.note, data.pages())),
            dead=dead,
            redirects=redirects,
            language=site.language,
            brand=site.brand,
            style=characters.CharacterModel.from_bytes(naming) if naming else None,
            preview=review.preview,
            review=review.see,
            whole_pages=review.whole_pages,
            leading=review.leading,
            category_model=config.category_model,
        )
        if site.brands:
            assign_brands(found, site.brands, data.pages(), redirects)
    review.identify(found, is_reread=author.by != "review")
    follow_listings(offers.by_page, files, offers.pages)
    linked = link_site(found, offers.by_page, files, redirects)
    with catalog.database.reading() as connection:
        geometry = SiteGeometry(connection, site.id, [one.product for one in found], linked)
    geometry.choose()
    review.finish(found, linked, files)
    geometry.finish()
    mark_cad_status(found, offers.by_page, files, len(offers.pages))
    proof = whereabouts.proof(review.removals, doubt_masses)
    outcome = compare(found, known, proof, now(), author)
    with guard(), catalog.database.writing() as connection:
        data = SiteData(connection, site.id)
        data.write_products(outcome.writes)
        data.forget_products(outcome.forgotten)
        data.add_changes(outcome.changes)
        data.replace_open_files(linked.unlinked, linked.close_calls)
        data.mark_settled(None if outcome.held else state)
        whereabouts.save(connection)
        geometry.save(connection, (one.product for one in known.values()))
        review.save(connection)
    return outcome, known


@dataclass
class _Offers:
    """Gathers each page's downloads while the pages stream past."""

    by_page: dict[str, Downloads]
    disguised: set[str]
    """Links that looked like pages and led to CAD data."""
    pages: set[str] = field(default_factory=set)

    def note(self, page: StoredPage) -> StoredPage:
        self.pages.add(page.reading.url)
        if self.disguised:
            page.downloads.files += [FileLink(url, text) for url, text in page.links if url in self.disguised]
        if page.downloads != Downloads():
            self.by_page[page.reading.url] = page.downloads
        return page
