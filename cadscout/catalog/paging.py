"""Products and changes a page at a time, each with the size of the whole list."""

from datetime import datetime
from typing import Any

from sqlalchemy import Select, func, select

from cadscout.catalog.catalog import OF_LAST_CRAWL, Catalog
from cadscout.database.records import Change, from_json, timestamp
from cadscout.database.rows import product_of
from cadscout.database.schema import changes, products
from cadscout.pipelines.items import Product


def list_products(
    catalog: Catalog,
    limit: int,
    offset: int = 0,
    *,
    after: str = "",
    site: str | None = None,
    removed: bool = False,
) -> tuple[list[Product], int]:
    """By id. Going on `after` an id costs the same anywhere, and skips nothing while a crawl writes."""
    known = catalog.site(site) if site else None
    query = select(products.c.status, products.c.body).order_by(products.c.id)
    query = query.where(products.c.site_id == known.id) if known else query
    # Counting by status would read every product.
    total = (
        _count(catalog, query)
        if removed
        else catalog.search(site=known.name if known else None, limit=0).total
    )
    query = query if removed else query.where(products.c.status != "removed")
    return list(map(product_of, _page(catalog, query.where(products.c.id > after), limit, offset))), total


def list_changes(
    catalog: Catalog,
    limit: int,
    offset: int = 0,
    *,
    since: datetime | None = None,
    site: str | None = None,
    product: str | None = None,
    status: str | None = None,
    last_crawl: bool = False,
) -> tuple[list[Change], int]:
    """Newest first."""
    query = select(changes.c.body).order_by(changes.c.id.desc())
    query = query.where(changes.c.time >= timestamp(since)) if since else query
    query = query.where(changes.c.site_id == catalog.site(site).id) if site else query
    query = query.where(changes.c.product_id == product) if product else query
    query = query.where(OF_LAST_CRAWL) if last_crawl else query
    if status:
        # JSON escapes the quotes within a string, so crawled text cannot look like this.
        stated = '"product":"' + changes.c.product_id + f'","status":"{status}"'
        query = query.where(changes.c.body.contains(stated))
    rows = _page(catalog, query, limit, offset)
    return [from_json(row.body, Change) for row in rows], _count(catalog, query)


def _page(catalog: Catalog, query: Select[*tuple[Any, ...]], limit: int, offset: int) -> list[Any]:
    with catalog.database.reading() as connection:
        return list(connection.execute(query.limit(limit).offset(offset)))


def _count(catalog: Catalog, query: Select[*tuple[Any, ...]]) -> int:
    counting = query.with_only_columns(func.count(), maintain_column_froms=True).order_by(None)
    with catalog.database.reading() as connection:
        return connection.scalar(counting) or 0
