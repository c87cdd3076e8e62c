"""Copies a whole catalogue into another database, of either kind."""

from collections.abc import Generator
from contextlib import closing
from os import PathLike
from typing import Any

from sqlalchemy import Connection, Table, func, select

from cadscout.catalog.catalog import BATCH, Catalog
from cadscout.database import schema
from cadscout.errors import InputError


def copy_catalog(source: str | PathLike[str], target: str | PathLike[str]) -> dict[str, int]:
    """Copy everything as it stands at one moment, and give the number of rows copied of each table.

    `target` must be new or empty, and stays empty if the copy fails.
    """
    counts = dict.fromkeys(schema.metadata.tables, 0)
    with (
        Catalog(source) as old,
        Catalog(target, create=True) as new,
        new.database.writing() as connection,
        closing(_batches(old)) as batches,
    ):
        if connection.scalar(select(schema.sites.c.id).limit(1)) is not None:
            raise InputError(
                f"the catalogue {new.database.location} has sites already; copy into a new or empty one"
            )
        for table, rows in batches:
            connection.execute(table.insert(), rows)
            counts[table.name] += len(rows)
        if new.database.dialect == "postgresql":
            _finish_loading(connection)
    return counts


def _batches(catalog: Catalog) -> Generator[tuple[Table, list[dict[str, Any]]], None, None]:
    """A generator, so that a fault in writing is not blamed on the catalogue that is read."""
    with catalog.database.reading() as connection:
        for table in schema.metadata.sorted_tables:
            result = connection.execute(table.select(), execution_options={"yield_per": BATCH})
            for rows in result.partitions():
                yield table, [row._asdict() for row in rows]


def _finish_loading(connection: Connection) -> None:
    for table in schema.metadata.sorted_tables:
        # Inserting rows with their ids does not advance the sequence, so it is set here.
        if (numbered := table.autoincrement_column) is not None:
            sequence = func.pg_get_serial_sequence(table.name, numbered.name)
            connection.execute(select(func.setval(sequence, func.max(numbered))))
        connection.exec_driver_sql(f'ANALYZE "{table.name}"')
