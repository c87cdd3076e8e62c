"""Reads rows in the ways that several packages need."""

from collections.abc import Iterable, Iterator
from itertools import islice
from typing import Any

from sqlalchemy import ColumnElement, Connection, Row, Select

from cadscout.database.records import from_json
from cadscout.pipelines.items import Product

MOST_PARAMETERS = 500


def product_of(row: Row[*tuple[Any, ...]]) -> Product:
    """The status has a column of its own, since each new crawl resets it."""
    product = from_json(row.body, Product)
    product.status = row.status
    return product


def among(
    connection: Connection, query: Select[*tuple[Any, ...]], column: ColumnElement[Any], values: Iterable[Any]
) -> Iterator[Any]:
    """In batches, since a statement takes only so many parameters."""
    remaining = iter(values)
    while batch := list(islice(remaining, MOST_PARAMETERS)):
        yield from connection.execute(query.where(column.in_(batch))).all()
