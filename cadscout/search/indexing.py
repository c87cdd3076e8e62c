"""Keeps the search tables in step with the products, in the transaction that changes them."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from sqlalchemy import Connection, func, select

from cadscout.classifiers.core.words import whole, words
from cadscout.database import fulltext
from cadscout.database.connection import upsert
from cadscout.database.schema import search_entries, search_terms, search_words
from cadscout.pipelines.cad.formats import name_in
from cadscout.pipelines.items import Product
from cadscout.search.records import FACETS, Field

BATCH = 2000


def index_products(connection: Connection, products: Sequence[Product]) -> None:
    for at in range(0, len(products), BATCH):
        batch = products[at : at + BATCH]
        _write(connection, {one.id: None if one.status == "removed" else one for one in batch})


def unindex_products(connection: Connection, ids: Sequence[str]) -> None:
    for at in range(0, len(ids), BATCH):
        _write(connection, dict.fromkeys(ids[at : at + BATCH]))


def last_revision(connection: Connection) -> int:
    return connection.scalar(select(func.max(search_entries.c.revision))) or 0


def facets_of(product: Product) -> dict[str, Iterable[str | None]]:
    languages = [product.language, *(alternate.language for alternate in product.alternates)]
    return {
        "cad": ["yes" if product.cad_files else "no"],
        "maker": [product.brand or product.site],
        "category": [product.category],
        "format": [file.format for file in product.cad_files],
        "language": [language.partition("-")[0].lower() for language in languages if language],
        "designer": [product.designer],
        "site": [product.site],
    }


def terms_of(product: Product) -> set[str]:
    """A word counts in the first field that has it."""
    names = [product.name, *(alternate.name for alternate in product.alternates)]
    codes = [product.sku, *product.variant_skus]
    files = [file.member or name_in(file.url) for file in product.cad_files]
    formats = [file.format for file in product.cad_files]
    texts = {
        Field.NAME: [*names, product.model],
        Field.LABEL: [
            *codes,
            *(path.rpartition("/")[2] for path in files),
            *formats,
            *(product.brand or product.site, product.designer, product.category),
        ],
        Field.TEXT: [
            product.description,
            *(alternate.description for alternate in product.alternates),
            *product.attributes.values(),
        ],
    }
    terms = {Field.WHOLE + word for text in (*names, *codes) if text and (word := whole(text))}
    seen: set[str] = set()
    for field, parts in texts.items():
        fresh = set(words(" ".join(filter(None, parts)))) - seen
        terms.update(map(field.__add__, fresh))
        seen |= fresh
    return terms


def _write(connection: Connection, products: Mapping[str, Product | None]) -> None:
    """A product keeps its number. One that is gone keeps an empty entry, which tells readers so."""
    fulltext.lock(connection)
    entries, revision = search_entries.c, last_revision(connection) + 1
    known = connection.execute(
        select(entries.product_id, entries.number).where(entries.product_id.in_(products))
    )
    numbers: dict[str, int] = {row.product_id: row.number for row in known}
    highest = connection.scalar(select(func.max(entries.number))) or 0
    numbers |= {key: number for number, key in enumerate(sorted(products.keys() - numbers), highest + 1)}
    connection.execute(
        upsert(search_entries),
        [
            {"number": numbers[key], "product_id": key, "revision": revision} | _entry(product)
            for key, product in products.items()
        ],
    )
    terms = {numbers[key]: terms_of(product) if product else set() for key, product in products.items()}
    rows = [{"number": number, "terms": " ".join(sorted(terms[number]))} for number in sorted(terms)]
    connection.execute(upsert(search_terms), rows)
    _add_words(connection, sorted(set().union(*terms.values())), revision)


def _entry(product: Product | None) -> dict[str, Any]:
    """Each line of `facets` is a facet's place in `FACETS` and one of its values."""
    if product is None:
        return {"facets": None, "appeal": 0, "length": 0}
    facets = facets_of(product)
    lines = {
        f"{place}{' '.join(value.split())}\n"
        for place, name in enumerate(FACETS)
        for value in facets[name]
        if value
    }
    return {
        "facets": "".join(sorted(lines)),
        "appeal": 2 * bool(product.cad_files) + bool(product.images),
        "length": len(product.name),
    }


def _add_words(connection: Connection, terms: Sequence[str], revision: int) -> None:
    column = search_words.c.term
    for at in range(0, len(terms), BATCH):
        batch = terms[at : at + BATCH]
        known = set(connection.scalars(select(column).where(column.in_(batch))))
        if rows := [{"term": term, "revision": revision} for term in batch if term not in known]:
            connection.execute(search_words.insert(), rows)
