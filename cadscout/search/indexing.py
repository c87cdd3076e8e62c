"""Keeps the search tables in step with the products, in the transaction that changes them."""

from collections.abc import Mapping, Sequence
from typing import Any

from sqlalchemy import Connection, func, select

from cadscout.classifiers.taxonomy.table import table_signature, type_numbers
from cadscout.database import fulltext
from cadscout.database.connection import upsert
from cadscout.database.schema import search_entries, search_state, search_terms, search_words
from cadscout.pipelines.cad.availability import has_cad
from cadscout.pipelines.items import Product
from cadscout.search.entries import IndexEntry
from cadscout.search.sizes import packed_sizes

BATCH = 2000
VERSION = 3
"""Raise it whenever a product would be indexed differently, so that catalogues are indexed again."""


def index_products(connection: Connection, products: Sequence[Product]) -> None:
    for at in range(0, len(products), BATCH):
        batch = products[at : at + BATCH]
        _write(connection, {one.id: None if one.status == "removed" else one for one in batch})


def unindex_products(connection: Connection, ids: Sequence[str]) -> None:
    for at in range(0, len(ids), BATCH):
        _write(connection, dict.fromkeys(ids[at : at + BATCH]))


def last_revision(connection: Connection) -> int:
    return connection.scalar(select(func.max(search_entries.c.revision))) or 0


def signature() -> str:
    return f"{VERSION}-{table_signature()}"


def note_signature(connection: Connection) -> None:
    connection.execute(search_state.delete())
    connection.execute(search_state.insert().values(signature=signature()))


def _write(connection: Connection, products: Mapping[str, Product | None]) -> None:
    """A product keeps its number. One that is gone keeps an empty entry, which tells readers so."""
    fulltext.lock(connection)
    entries, revision = search_entries.c, last_revision(connection) + 1
    if connection.scalar(select(search_state.c.signature)) is None:
        note_signature(connection)
    read = {key: IndexEntry(product) for key, product in products.items() if product}
    known = connection.execute(
        select(entries.product_id, entries.number).where(entries.product_id.in_(products))
    )
    numbers: dict[str, int] = {row.product_id: row.number for row in known}
    highest = connection.scalar(select(func.max(entries.number))) or 0
    numbers |= {key: number for number, key in enumerate(sorted(products.keys() - numbers), highest + 1)}
    connection.execute(
        upsert(search_entries),
        [
            {"number": numbers[key], "product_id": key, "revision": revision} | _row(product, read.get(key))
            for key, product in products.items()
        ],
    )
    terms = {numbers[key]: read[key].terms() if key in read else set() for key in products}
    rows = [{"number": number, "terms": " ".join(sorted(terms[number]))} for number in sorted(terms)]
    connection.execute(upsert(search_terms), rows)
    _add_words(connection, sorted(set().union(*terms.values())), revision)


def _row(product: Product | None, entry: IndexEntry | None) -> dict[str, Any]:
    if product is None or entry is None:
        return {"facets": None, "appeal": 0, "length": 0, "type": 0, "sizes": None}
    return {
        "facets": entry.facets(),
        "appeal": 2 * has_cad(product) + bool(product.images),
        "length": len(product.name),
        "type": type_numbers().get(entry.likeliest_type(), 0),
        "sizes": packed_sizes(product),
    }


def _add_words(connection: Connection, terms: Sequence[str], revision: int) -> None:
    column = search_words.c.term
    for at in range(0, len(terms), BATCH):
        batch = terms[at : at + BATCH]
        known = set(connection.scalars(select(column).where(column.in_(batch))))
        if rows := [{"term": term, "revision": revision} for term in batch if term not in known]:
            connection.execute(search_words.insert(), rows)
