"""The stored pages and files that no link has led to in a crawl: which to ask for, and which to forget."""

from collections.abc import Callable, Iterator, Set

from sqlalchemy import ColumnElement, Table, bindparam, exists, select, true

from cadscout.catalog.crawl_log import CrawlLog
from cadscout.catalog.identity.marks import Mark
from cadscout.catalog.identity.moves import note_departures
from cadscout.catalog.site_data import SiteData
from cadscout.database.records import StoredProduct, TaskKind, from_json, unpack
from cadscout.database.schema import files, frontier, pages, products
from cadscout.pipelines.settle.records import StoredPage
from cadscout.pipelines.signatures import blurred, without_scheme


class Unreached:
    def __init__(self, log: CrawlLog) -> None:
        self._log, self._site_id = log, log.site.id

    def worth_asking(self) -> list[str]:
        """The pages of products and the pages with downloads, less mere copies of pages that were reached.

        Sites that sign their links make new copies for every crawl, and those would pile up.
        """
        unreached, reached = self._of(pages, pages.c.state == "page"), self._finished("page")
        wanted = {url for entry in self._missed(reached) for url in self._own_pages(entry, reached)}
        offered = set(map(blurred, self._finished("file"))) if unreached - wanted else set()
        for url in unreached - wanted:
            links = page.downloads.files + page.downloads.portals if (page := self._page(url)) else []
            if links and ("?" not in url or not offered.issuperset(blurred(link.url) for link in links)):
                wanted.add(url)
        spellings = set(map(without_scheme, reached)) if wanted else set()
        return sorted(url for url in wanted if without_scheme(url) not in spellings)

    def forget_pages(self, was_wanted: Callable[[str], bool]) -> None:
        """Call it once those worth asking have been asked for. Pages that the user left out stay."""
        self._forget(pages, set(filter(was_wanted, self._of(pages))))

    def forget_files(self, was_excluded: Callable[[str], bool]) -> None:
        """Those that no stored page offers any more, such as last week's signed addresses."""
        gone = {url for url in self._of(files) if not was_excluded(url)}
        for url in self._of(pages, pages.c.state.in_(["page", "file"])) if gone else ():
            waiting = [link.url for link in page.downloads.files] if (page := self._page(url)) else [url]
            while waiting:
                if (offered := waiting.pop()) in gone and (file := self._log.file(offered)):
                    gone.remove(offered)
                    waiting += [link.url for link in file.links]
        self._forget(files, gone)

    def _of(self, table: Table, condition: ColumnElement[bool] | None = None) -> set[str]:
        """The table's addresses that this crawl has not asked for."""
        is_asked = exists().where(
            frontier.c.site_id == table.c.site_id,
            frontier.c.kind.in_(["file"] if table is files else ["page", "sitemap"]),
            frontier.c.url == table.c.url,
            frontier.c.outcome.is_not(None),
        )
        query = select(table.c.url).where(table.c.site_id == self._site_id, ~is_asked)
        with self._log.database.reading() as connection:
            return set(connection.scalars(query.where(true() if condition is None else condition)))

    def _finished(self, kind: TaskKind) -> set[str]:
        own = frontier.c.site_id == self._site_id, frontier.c.kind == kind, frontier.c.outcome.is_not(None)
        with self._log.database.reading() as connection:
            return set(connection.scalars(select(frontier.c.url).where(*own)))

    def _missed(self, reached: Set[str]) -> list[StoredProduct]:
        """The products with a page that was not reached."""
        live = products.c.site_id == self._site_id, products.c.status != "removed"
        with self._log.database.reading() as connection:
            ids = [
                product
                for product, places in connection.execute(
                    select(products.c.id, products.c.places).where(*live)
                )
                if any(place.partition("#")[0] not in reached for place in from_json(places, list[str]))
            ]
            return list(SiteData(connection, self._site_id).products(ids).values())

    def _own_pages(self, entry: StoredProduct, reached: Set[str]) -> Iterator[str]:
        def mark(url: str) -> Mark | None:
            return Mark.of_page(page.reading) if (page := self._page(url)) else None

        named = {entry.product.url, *(alternate.url for alternate in entry.product.alternates)}
        places = {place.partition("#")[0] for place in entry.places}
        yield from named - reached
        if others := places - reached - named:
            copies = {None, *map(mark, places & reached | named)}
            yield from (url for url in others if mark(url) not in copies)

    def _page(self, url: str) -> StoredPage | None:
        row = self._log.page(url)
        return unpack(row.content, StoredPage) if row and row.content and row.state == "page" else None

    def _forget(self, table: Table, gone: set[str]) -> None:
        if gone:
            self._log.unsettle()
            one = (table.c.site_id == self._site_id) & (table.c.url == bindparam("gone"))
            with self._log.database.writing(self._site_id) as connection:
                note_departures(connection, self._site_id, gone if table is pages else ())
                connection.execute(table.delete().where(one), [{"gone": url} for url in gone])
