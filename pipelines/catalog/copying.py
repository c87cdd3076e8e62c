"""Copies a whole catalogue into another database, of either kind."""

from os import PathLike

from sqlalchemy import Connection, Table, func, select

from cadscout.errors import InputError
from cadscout.pipelines.catalog import schema
from cadscout.pipelines.catalog.catalog import BATCH, Catalog


def copy_catalog(source: str | PathLike[str], target: str | PathLike[str]) -> dict[str, int]:
    """All of one moment, or nothing, into a new or empty catalogue. Gives the rows copied of each table."""
    with (
        Catalog(source) as old,
        Catalog(target, create=True) as new,
        new.database.writing() as writing,
        old.database.reading() as reading,
    ):
        if writing.scalar(select(schema.sites.c.id).limit(1)) is not None:
            raise InputError(
                f"the catalogue {new.database.location} has sites already; copy into a new or empty one"
            )
        return {table.name: _copy(table, reading, writing) for table in schema.metadata.sorted_tables}


def _copy(table: Table, reading: Connection, writing: Connection) -> int:
    count = 0
    for rows in reading.execute(table.select(), execution_options={"yield_per": BATCH}).partitions():
        writing.execute(table.insert(), [row._asdict() for row in rows])
        count += len(rows)
    if writing.dialect.name == "postgresql":
        # Rows that bring their own numbers do not move the sequence on.
        if (numbered := table.autoincrement_column) is not None:
            sequence = func.pg_get_serial_sequence(table.name, numbered.name)
            writing.execute(select(func.setval(sequence, func.max(numbered))))
        writing.exec_driver_sql(f'ANALYZE "{table.name}"')
    return count
