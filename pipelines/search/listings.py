"""Products and changes a page at a time, each with the size of the whole list."""

from datetime import datetime
from typing import Any

from sqlalchemy import Row, Select, func, select

from cadscout.pipelines.catalog.catalog import Catalog
from cadscout.pipelines.catalog.records import Change, from_json, timestamp
from cadscout.pipelines.catalog.schema import changes, products
from cadscout.pipelines.catalog.site_data import product_of
from cadscout.pipelines.items import Product


def list_products(
    catalog: Catalog, limit: int, offset: int = 0, *, site: str | None = None, removed: bool = False
) -> tuple[list[Product], int]:
    """By site and id."""
    query = select(products.c.status, products.c.body).order_by(products.c.site_id, products.c.id)
    query = query.where(products.c.site_id == catalog.site(site).id) if site else query
    query = query if removed else query.where(products.c.status != "removed")
    rows, total = _page(catalog, query, limit, offset)
    return list(map(product_of, rows)), total


def list_changes(
    catalog: Catalog,
    limit: int,
    offset: int = 0,
    *,
    since: datetime | None = None,
    site: str | None = None,
    product: str | None = None,
    status: str | None = None,
) -> tuple[list[Change], int]:
    """Newest first."""
    query = select(changes.c.body).order_by(changes.c.id.desc())
    query = query.where(changes.c.time >= timestamp(since)) if since else query
    query = query.where(changes.c.site_id == catalog.site(site).id) if site else query
    query = query.where(changes.c.product_id == product) if product else query
    if status:
        # JSON escapes the quotes within a string, so crawled text cannot look like this.
        stated = '"product":"' + changes.c.product_id + f'","status":"{status}"'
        query = query.where(changes.c.body.contains(stated))
    rows, total = _page(catalog, query, limit, offset)
    return [from_json(row.body, Change) for row in rows], total


def _page(
    catalog: Catalog, query: Select[*tuple[Any, ...]], limit: int, offset: int
) -> tuple[list[Row[*tuple[Any, ...]]], int]:
    counting = query.with_only_columns(func.count(), maintain_column_froms=True).order_by(None)
    with catalog.database.reading() as connection:
        return list(connection.execute(query.limit(limit).offset(offset))), connection.scalar(counting) or 0
