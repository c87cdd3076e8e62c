"""What settling reads of one site, and what it writes back."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import islice

from sqlalchemy import Connection, Table, bindparam, select

from cadscout.database.connection import upsert
from cadscout.database.records import Change, PageState, StoredProduct, from_json, to_json, unpack
from cadscout.database.rows import among, product_of
from cadscout.database.schema import (
    changes,
    crawls,
    files,
    frontier,
    indexed,
    inspections,
    look_vectors,
    open_files,
    pages,
    products,
    questions,
    sheets,
    sites,
)
from cadscout.pipelines.cad.availability import cad_cause, has_cad
from cadscout.pipelines.cad.records import File
from cadscout.pipelines.settle.records import StoredPage
from cadscout.search import topic_store
from cadscout.search.indexing import index_products, unindex_products

ROWS_AT_ONCE = 2000


class SiteData:
    """A site's rows within one transaction."""

    def __init__(self, connection: Connection, site_id: int) -> None:
        self._connection = connection
        self._site_id = site_id

    def pages(self) -> Iterator[StoredPage]:
        query = select(pages.c.content).where(pages.c.site_id == self._site_id, pages.c.state == "page")
        for content in self._connection.scalars(
            query.order_by(pages.c.url), execution_options={"yield_per": 200}
        ):
            yield unpack(content, StoredPage)

    def addresses(self, state: PageState) -> dict[str, str]:
        """Those in a state, each with where it leads, if anywhere."""
        query = select(pages.c.url, pages.c.target).where(
            pages.c.site_id == self._site_id, pages.c.state == state
        )
        return {url: target or "" for url, target in self._connection.execute(query.order_by(pages.c.url))}

    def files(self) -> dict[str, File]:
        query = select(files.c.url, files.c.content).where(files.c.site_id == self._site_id)
        rows = self._connection.execute(query.order_by(files.c.url))
        return {url: unpack(content, File) for url, content in rows}

    def products(self, ids: Iterable[str] | None = None) -> dict[str, StoredProduct]:
        query = products.select().where(products.c.site_id == self._site_id).order_by(products.c.id)
        rows = (
            self._connection.execute(query)
            if ids is None
            else among(self._connection, query, products.c.id, ids)
        )
        return {
            row.id: StoredProduct(
                product_of(row), from_json(row.places, list[str]), row.delivery, row.outdated
            )
            for row in rows
        }

    def write_products(self, stored: Sequence[StoredProduct]) -> None:
        # Vectors that exist are extended from memory. Missing ones would be made by reading all rows back.
        topic_store.update(self._connection, self._site_id)
        for batch in _batches(stored):
            self._write_rows(batch)
        if stored:
            self._note_edit()
            topic_store.update(self._connection, self._site_id, [entry.product for entry in stored])

    def _write_rows(self, stored: Sequence[StoredProduct]) -> None:
        rows = [
            {
                "id": entry.product.id,
                "site_id": self._site_id,
                "status": entry.product.status,
                "delivery": entry.delivery,
                "has_cad": has_cad(entry.product),
                "cad_status": entry.product.cad_status,
                "cad_cause": cad_cause(entry.product),
                "needs_review": entry.product.needs_review,
                "outdated": entry.outdated,
                "places": to_json(entry.places),
                "body": to_json(entry.product),
            }
            for entry in stored
        ]
        self._connection.execute(upsert(products), rows)
        index_products(self._connection, [entry.product for entry in stored])

    def forget_products(self, ids: Sequence[str]) -> None:
        if ids:
            rows = [{"gone": product_id} for product_id in ids]
            self._connection.execute(products.delete().where(products.c.id == bindparam("gone")), rows)
            self._connection.execute(changes.delete().where(changes.c.product_id == bindparam("gone")), rows)
            unindex_products(self._connection, ids)
            self._note_edit()
            topic_store.update(self._connection, self._site_id, gone=ids)

    def forget_site(self) -> None:
        """Its decisions stay, and so does the record of what a search engine has yet to delete."""
        self.forget_products(list(self.products()))
        for table in (crawls, frontier, pages, files, open_files, sheets, inspections, look_vectors):
            self._connection.execute(table.delete().where(table.c.site_id == self._site_id))
        asked = (questions.c.site_id == self._site_id) & (questions.c.state == "open")
        self._connection.execute(questions.update().where(asked).values(state="retired"))
        self.mark_settled(None)

    def add_changes(self, entries: Sequence[Change]) -> None:
        rows = (
            {
                "site_id": self._site_id,
                "product_id": change.product,
                "time": change.time,
                "crawl": change.crawl,
                "body": to_json(change),
            }
            for change in entries
        )
        self._insert(changes, rows)

    def replace_open_files(self, unlinked: Iterable[object], close_calls: Iterable[object]) -> None:
        self._connection.execute(open_files.delete().where(open_files.c.site_id == self._site_id))
        entries = [(False, entry) for entry in unlinked] + [(True, entry) for entry in close_calls]
        rows = (
            {"site_id": self._site_id, "number": number, "linked": linked, "body": to_json(entry)}
            for number, (linked, entry) in enumerate(entries)
        )
        self._insert(open_files, rows)

    def mark_settled(self, settled_with: str | None) -> None:
        self._connection.execute(
            sites.update().where(sites.c.id == self._site_id).values(settled_with=settled_with)
        )

    def _insert(self, table: Table, rows: Iterator[Mapping[str, object]]) -> None:
        while batch := list(islice(rows, ROWS_AT_ONCE)):
            self._connection.execute(table.insert(), batch)

    def _note_edit(self) -> None:
        """Every search engine's index is now behind."""
        own = indexed.c.site_id == self._site_id
        self._connection.execute(indexed.update().where(own).values(edits=indexed.c.edits + 1))


def _batches(stored: Sequence[StoredProduct]) -> Iterator[Sequence[StoredProduct]]:
    """A file counts as a row, since one product may have thousands."""
    start = size = 0
    for end, entry in enumerate(stored, 1):
        size += 1 + len(entry.product.cad_files)
        if size >= 5 * ROWS_AT_ONCE or end == len(stored):
            yield stored[start:end]
            start, size = end, 0
