"""The catalogue as programs use it."""

from collections.abc import Iterator
from datetime import datetime
from functools import cached_property
from os import PathLike
from typing import TYPE_CHECKING, Any, Self, get_args

from sqlalchemy import ColumnElement, Select, Table, func, select, true

from cadscout.catalog.health import health
from cadscout.catalog.site_data import SiteData
from cadscout.config import Config
from cadscout.database import schema
from cadscout.database.connection import Database, upsert
from cadscout.database.records import Change, Health, Report, Site, from_json, timestamp
from cadscout.database.rows import product_of
from cadscout.database.schema import crawls, models, products, sites
from cadscout.errors import CadscoutError, InputError
from cadscout.pipelines.cad.availability import commonest_cause
from cadscout.pipelines.items import CadStatus, Product
from cadscout.pipelines.linking.records import OpenFile
from cadscout.pipelines.urls import site_of, typed_url
from cadscout.search.reindexing import keep_current

if TYPE_CHECKING:
    from cadscout.search.filters import Choice
    from cadscout.search.records import Results
    from cadscout.search.searcher import Searcher

BATCH = 500
OF_LAST_CRAWL = schema.changes.c.crawl == (
    select(func.max(crawls.c.number)).where(crawls.c.site_id == schema.changes.c.site_id).scalar_subquery()
)


class Catalog:
    """Products, their history and the state of each site. Any number of readers may work during a crawl.

    A `site` argument is a site's name or any address on it.
    """

    def __init__(self, location: str | PathLike[str] | None = None, *, create: bool = False) -> None:
        self.database = Database(Config.load(catalog=location).catalog, create)
        try:
            keep_current(self.database)
        except CadscoutError:
            self.close()
            raise

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self.database.close()

    def products(self, site: str | None = None, *, removed: bool = False) -> Iterator[Product]:
        """By site and id. With `removed`, also those that a site no longer offers."""
        return self._products(self._of(products, site), true() if removed else products.c.status != "removed")

    def product(self, product_id: str) -> Product | None:
        return next(self._products(products.c.id == product_id), None)

    def unlinked(self, site: str | None = None) -> Iterator[OpenFile]:
        """The CAD files that no product got, by site and address."""
        table = schema.open_files
        query = select(table.c.body).where(self._of(table, site), ~table.c.linked)
        rows = self._rows(query.order_by(table.c.site_id, table.c.number))
        return (from_json(row.body, OpenFile) for row in rows)

    def search(
        self,
        query: str = "",
        *,
        limit: int = 20,
        offset: int = 0,
        facets: bool = False,
        as_typed: bool = False,
        **filters: "Choice",
    ) -> "Results":
        """Best first. Each filter, such as `format="step"` or `cad=True`, takes one value or several.

        With `as_typed`, the words are only looked up: none is read as a type or a size, or corrected.
        """
        return self._searcher.search(query, self._with_site_names(filters), limit, offset, facets, as_typed)

    def matching_ids(self, query: str = "", **filters: "Choice") -> set[str]:
        """The ids of all the products that `search` would find."""
        return self._searcher.matching_ids(query, self._with_site_names(filters))

    def _with_site_names(self, filters: dict[str, "Choice"]) -> dict[str, "Choice"]:
        from cadscout.search.filters import values_of

        return filters | {"site": [self.site(one).name for one in values_of("site", filters.get("site"))]}

    @cached_property
    def _searcher(self) -> "Searcher":
        from cadscout.search.searcher import Searcher

        return Searcher(self.database)

    def changes(
        self,
        since: datetime | None = None,
        *,
        site: str | None = None,
        product: str | None = None,
        last_crawl: bool = False,
    ) -> Iterator[Change]:
        """Oldest first. With `last_crawl`, only what each site's last crawl found."""
        table = schema.changes
        query = select(table.c.body).where(self._of(table, site)).order_by(table.c.id)
        query = query.where(table.c.time >= timestamp(since)) if since else query
        query = query.where(table.c.product_id == product) if product else query
        query = query.where(OF_LAST_CRAWL) if last_crawl else query
        return (from_json(row.body, Change) for row in self._rows(query))

    def sites(self) -> list[Site]:
        return [Site(**row._asdict()) for row in self._rows(sites.select().order_by(sites.c.name))]

    def site(self, site: str) -> Site:
        for name in _site_names(site):
            for row in self._rows(sites.select().where(sites.c.name == name)):
                return Site(**row._asdict())
        raise InputError(f"the catalogue has no site {site!r}; `cadscout status` lists those it has")

    def add_site(self, name: str) -> Site:
        with self.database.writing() as connection:
            if connection.scalar(select(sites.c.id).where(sites.c.name == name)) is None:
                connection.execute(sites.insert().values(name=name, hosts=[], opened=[]))
        return self.site(name)

    def forget(self, site: str) -> None:
        """Delete a site's products, pages and history. Its review decisions stay for a later crawl."""
        site_id = self.site(site).id
        with self.database.site_lock(site_id), self.database.writing() as connection:
            SiteData(connection, site_id).forget_site()

    def last_report(self, site: Site) -> Report | None:
        query = select(crawls.c.report).where(crawls.c.site_id == site.id).order_by(crawls.c.number.desc())
        return next((from_json(row.report, Report) for row in self._rows(query.limit(1))), None)

    def status(self, site: str | None = None) -> list[Health]:
        """A line for each site that a crawl has begun."""
        lines = []
        for one in [self.site(site)] if site else self.sites():
            if report := self.last_report(one):
                self.count_into(report, one)
                report.pages = report.pages if report.finished else self._pages_done(one)
                is_busy = not report.finished and self.database.is_locked(one.id)
                line = health(report, is_busy, self._open_questions(one))
                line.cad_statuses, line.cad_cause = report.cad_statuses, commonest_cause(report.cad_causes)
                lines.append(line)
        return lines

    def _pages_done(self, site: Site) -> int:
        table = schema.frontier
        done = (table.c.kind == "page") & table.c.outcome.not_in(["moved", "disallowed"])
        query = select(func.count()).where(table.c.site_id == site.id, done)
        return sum(row[0] for row in self._rows(query))

    def _open_questions(self, site: Site) -> int:
        table = schema.questions
        query = select(func.count()).where(table.c.site_id == site.id, table.c.state == "open")
        return sum(row[0] for row in self._rows(query))

    def count_into(self, report: Report, site: Site) -> None:
        """Bring the report's product figures up to date."""
        groups: tuple[Any, ...] = (
            products.c.status,
            products.c.delivery,
            products.c.has_cad,
            products.c.needs_review,
        )
        groups += (products.c.cad_status, products.c.cad_cause)
        query = select(*groups, func.count().label("size")).where(products.c.site_id == site.id)
        rows = list(self._rows(query.group_by(*groups)))
        live = [row for row in rows if row.status != "removed"]
        report.products = sum(row.size for row in live)
        report.with_cad = sum(row.size for row in live if row.has_cad)
        report.needs_review = sum(row.size for row in live if row.needs_review)
        report.cad_statuses = {
            status: sum(row.size for row in live if row.cad_status == status)
            for status in get_args(CadStatus)
        }
        causes = sorted({row.cad_cause for row in live if row.cad_cause})
        report.cad_causes = {
            cause: sum(row.size for row in live if row.cad_cause == cause) for cause in causes
        }
        report.statuses = {}
        for row in rows:
            if (row.status, row.delivery) != ("removed", "delivered"):
                report.statuses[row.status] = report.statuses.get(row.status, 0) + row.size

    def send(self, site: Site) -> Iterator[Product]:
        """What a crawl emits for a site: its products, and removed ones until they have been delivered."""
        own = products.c.site_id == site.id
        with self.database.writing() as connection:
            connection.execute(
                products.update().where(own, products.c.delivery == "pending").values(delivery="sent")
            )
        return self._products(own, (products.c.status != "removed") | (products.c.delivery != "delivered"))

    def confirm(self, site: Site, report: Report) -> None:
        """The output that `send` fed is safely closed, so the next crawl of the site is a new one."""
        sent = (products.c.site_id == site.id) & (products.c.delivery == "sent")
        this = (
            (crawls.c.site_id == site.id) & (crawls.c.number == report.number) & (crawls.c.state == "settled")
        )
        with self.database.writing() as connection:
            connection.execute(products.update().where(sent).values(delivery="delivered"))
            connection.execute(crawls.update().where(this).values(state="delivered"))

    def model(self, site: str, kind: str) -> bytes | None:
        """A model that was fitted for one site."""
        query = select(models.c.content).where(self._of(models, site), models.c.kind == kind)
        return next((row.content for row in self._rows(query)), None)

    def save_model(self, site: str, kind: str, content: bytes) -> None:
        site_id = self.site(site).id
        with self.database.writing() as connection:
            connection.execute(upsert(models), {"site_id": site_id, "kind": kind, "content": content})
            SiteData(connection, site_id).mark_settled(None)

    def _of(self, table: Table, site: str | None) -> ColumnElement[bool]:
        return true() if site is None else table.c.site_id == self.site(site).id

    def _products(self, *conditions: ColumnElement[bool]) -> Iterator[Product]:
        query = select(products.c.status, products.c.body).where(*conditions)
        return map(product_of, self._rows(query.order_by(products.c.site_id, products.c.id)))

    def _rows(self, query: Select[*tuple[Any, ...]]) -> Iterator[Any]:
        with self.database.reading() as connection:
            yield from connection.execute(query, execution_options={"yield_per": BATCH})


def _site_names(site: str) -> Iterator[str]:
    yield site
    yield site_of(typed_url(site if "://" in site else f"https://{site}"))
