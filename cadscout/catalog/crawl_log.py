"""One site's crawl as the catalogue holds it: the frontier, and what each address gave."""

from collections.abc import Sequence
from dataclasses import fields, replace
from datetime import UTC, datetime, timedelta
from functools import cached_property
from typing import Any

from sqlalchemy import Connection, Table, bindparam, func, select

from cadscout.catalog.health import REMEMBERED
from cadscout.catalog.identity.moves import note_departures
from cadscout.catalog.identity.twins import Twins
from cadscout.database.connection import Database, upsert
from cadscout.database.records import (
    CrawlState,
    PageRow,
    Report,
    Site,
    Task,
    from_json,
    now,
    pack,
    timestamp,
    to_json,
    unpack,
)
from cadscout.database.rows import product_of
from cadscout.database.schema import crawls, files, frontier, pages, products, sites
from cadscout.pipelines.cad.records import File

RESUME_WITHIN = timedelta(days=7)
"""An unfinished crawl that began earlier is too stale to go on with."""
MOST_RECENT = 200
MOST_TWINS = 10


def _columns(table: Table, record: type[Any]) -> list[Any]:
    return [table.c[field.name] for field in fields(record)]


def _by_address(table: Table, *columns: Any) -> Any:
    return select(*columns).where(table.c.site_id == bindparam("site"), table.c.url == bindparam("url"))


_PAGE = _by_address(pages, *_columns(pages, PageRow))
_FILE = _by_address(files, files.c.content)


class CrawlLog:
    """Use it only while holding the site's lock."""

    def __init__(self, database: Database, site: Site) -> None:
        self.database = database
        self.site = site
        self._number = 0

    def begin(self, url: str, signature: str, reading: str = "") -> tuple[Report, CrawlState]:
        """Go on with an undelivered crawl of the same job and models, or else begin one."""
        own = crawls.c.site_id == self.site.id
        with self.database.writing(self.site.id) as connection:
            last = connection.execute(crawls.select().where(own).order_by(crawls.c.number.desc())).first()
            if last and last.state != "delivered" and last.signature == signature:
                report = from_json(last.report, Report)
                is_fresh = report.started > timestamp(datetime.now(UTC) - RESUME_WITHIN)
                if is_fresh and report.reading == reading and not report.failure:
                    self._number = report.number
                    return report, last.state
            self._number = last.number + 1 if last else 1
            report = Report(site=self.site.name, url=url, number=self._number, started=now(), reading=reading)
            row = {"site_id": self.site.id, "number": report.number, "signature": signature}
            connection.execute(crawls.insert().values(**row, state="running", report=to_json(report)))
            connection.execute(frontier.delete().where(frontier.c.site_id == self.site.id))
            told = (products.c.site_id == self.site.id) & (products.c.delivery == "delivered")
            connection.execute(
                products.update()
                .where(told, products.c.status.in_(["new", "changed"]))
                .values(status="unchanged")
            )
            return report, "running"

    def previous(self, report: Report) -> tuple[Report | None, str | None]:
        """The last finished crawl before this one, and its signature."""
        earlier = (crawls.c.site_id == self.site.id) & (crawls.c.number < report.number)
        query = crawls.select().where(earlier, crawls.c.state != "running").order_by(crawls.c.number.desc())
        with self.database.reading() as connection:
            row = connection.execute(query).first()
        return (from_json(row.report, Report), row.signature) if row else (None, None)

    def recent(self, report: Report) -> list[Report]:
        """The last finished crawl before this one, and then the same job's others of recent weeks."""
        own = crawls.c.site_id == self.site.id
        signature = select(crawls.c.signature).where(own, crawls.c.number == report.number)
        query = crawls.select().where(own, crawls.c.number < report.number, crawls.c.state != "running")
        since, reports = timestamp(datetime.now(UTC) - REMEMBERED), list[Report]()
        with self.database.reading() as connection:
            job = connection.scalar(signature)
            for row in connection.execute(query.order_by(crawls.c.number.desc()).limit(MOST_RECENT)).all():
                earlier = from_json(row.report, Report)
                if reports and (earlier.started < since or row.signature != job):
                    break
                reports.append(earlier)
        return reports

    def save(self, report: Report) -> None:
        """Saving a finished crawl marks it as settled."""
        this = (crawls.c.site_id == self.site.id) & (crawls.c.number == report.number)
        with self.database.writing(self.site.id) as connection:
            connection.execute(crawls.update().where(this).values(report=to_json(report)))
            if report.finished:
                connection.execute(
                    crawls.update().where(this, crawls.c.state == "running").values(state="settled")
                )

    def save_site(self) -> None:
        values = {
            name: getattr(self.site, name) for name in ("hosts", "opened", "brand", "brands", "language")
        }
        with self.database.writing(self.site.id) as connection:
            connection.execute(sites.update().where(sites.c.id == self.site.id).values(values))

    def tasks(self) -> list[Task]:
        """The frontier, the finished tasks in the order in which they finished."""
        query = select(*_columns(frontier, Task)).where(frontier.c.site_id == self.site.id)
        with self.database.reading() as connection:
            order = frontier.c.turn.nulls_first(), frontier.c.kind, frontier.c.url
            return [Task(*row) for row in connection.execute(query.order_by(*order))]

    def stored_urls(self) -> set[str]:
        with self.database.reading() as connection:
            return set(connection.scalars(select(pages.c.url).where(pages.c.site_id == self.site.id)))

    def page(self, url: str) -> PageRow | None:
        with self.database.reading() as connection:
            row = connection.execute(_PAGE, {"site": self.site.id, "url": url}).first()
        return PageRow(*row) if row else None

    def file(self, url: str) -> File | None:
        with self.database.reading() as connection:
            content = connection.scalar(_FILE, {"site": self.site.id, "url": url})
        return unpack(content, File) if content else None

    @cached_property
    def product_pages(self) -> set[str]:
        """The pages that the site's products stood on when it was last settled."""
        query = select(products.c.places).where(
            products.c.site_id == self.site.id, products.c.status != "removed"
        )
        with self.database.reading() as connection:
            rows = connection.scalars(query)
            return {place.partition("#")[0] for places in rows for place in from_json(places, list[str])}

    def products_of_failed_files(self) -> int:
        failed = frontier.c.site_id == self.site.id, frontier.c.kind == "file", frontier.c.outcome == "failed"
        live = products.c.site_id == self.site.id, products.c.status != "removed"
        with self.database.reading() as connection:
            urls = set(connection.scalars(select(frontier.c.url).where(*failed)))
            rows = connection.execute(select(products.c.status, products.c.body).where(*live)) if urls else ()
            return sum(any(file.url in urls for file in product_of(row).cad_files) for row in rows)

    def twin(self, url: str) -> File | None:
        """What is known of a file from an address that differs only in its signature, as if from this one.

        It has no validators, since an answer of 304 would hide that the address names another file after all.
        """
        twins = [file for twin in self._twins.of(url)[:MOST_TWINS] if (file := self.file(twin))]
        if twins and all(file.members == twins[0].members for file in twins):
            return replace(twins[0], url=url, etag=None, last_modified=None)
        return None

    @cached_property
    def _twins(self) -> Twins:
        query = select(files.c.url, func.coalesce(files.c.crawl, 0)).where(files.c.site_id == self.site.id)
        with self.database.reading() as connection:
            return Twins(connection.execute(query).all())

    def record(
        self,
        tasks: Sequence[Task],
        rows: Sequence[PageRow] = (),
        file: File | None = None,
        changed: bool = False,
    ) -> None:
        """One transaction for what an address gave and the tasks that it ended or added."""
        with self.database.writing(self.site.id) as connection:
            self._upsert(connection, frontier, tasks)
            if leaving := [row.url for row in rows if row.state != "page"]:
                note_departures(connection, self.site.id, leaving)
            self._upsert(connection, pages, rows)
            if file:
                connection.execute(
                    upsert(files),
                    {"site_id": self.site.id, "url": file.url, "content": pack(file), "crawl": self._number},
                )
            if changed:
                self._unsettle(connection)

    def unsettle(self) -> None:
        """The site is settled after this crawl even if nothing in it has changed."""
        self.record([], changed=True)

    def _unsettle(self, connection: Connection) -> None:
        if self.site.settled_with is not None:
            connection.execute(sites.update().where(sites.c.id == self.site.id).values(settled_with=None))
            self.site.settled_with = None

    def _upsert(
        self, connection: Connection, table: Table, records: Sequence[Task] | Sequence[PageRow]
    ) -> None:
        if records:
            names = records[0].__slots__
            rows = [{"site_id": self.site.id} | {name: getattr(r, name) for name in names} for r in records]
            connection.execute(upsert(table), rows)
