"""Opens a catalogue's database, brings it up to date, and turns its faults into messages."""

import re
from collections.abc import Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager
from functools import cache
from typing import Any

from sqlalchemy import Column, Connection, Insert, MetaData, String, Table, inspect
from sqlalchemy.exc import DBAPIError
from sqlalchemy.ext.compiler import compiles
from sqlalchemy.sql.compiler import SQLCompiler

from cadscout.database import schema
from cadscout.database.backend import Backend, CatalogError, SiteBusyError
from cadscout.database.sqlite import Sqlite
from cadscout.errors import CadscoutError, InputError
from cadscout.extras import needs_extra
from cadscout.passwords import without_password

__all__ = ["CatalogError", "Database", "SiteBusyError", "migrate", "upsert"]

versions = Table("alembic_version", MetaData(), Column("version_num", String(32), primary_key=True))
_POSTGRESQL = re.compile(r"postgres(?:ql)?(?:\+\w+)?://", re.IGNORECASE)
_OTHER_SERVER = re.compile(r"(?!sqlite:///).*://|postgres(?:ql)?:|.*\b(?:dbname|password) ?=", re.IGNORECASE)


class Database:
    def __init__(self, location: str, create: bool) -> None:
        self._backend = _open(location, create)
        self.location = without_password(location)
        """The path or URL as the user gave it, without any password."""
        self.identity = self._backend.identity
        self.dialect = self._backend.engine.dialect.name
        """Either "sqlite" or "postgresql"."""
        try:
            self._upgrade(create)
        except CadscoutError:
            self.close()
            raise

    def reading(self) -> AbstractContextManager[Connection]:
        """A transaction that sees one consistent state of the catalogue, and holds up no writer."""
        return self._transaction(self._backend.begin_reading(), "read")

    def writing(self, site_id: int | None = None) -> AbstractContextManager[Connection]:
        """All or nothing. The write lock is taken at once, so that what was read still holds.

        Give `site_id` when only that site's rows are touched and a later crawl could make up for their
        loss in a power cut. On a server, such writes for different sites go on side by side.
        """
        return self._transaction(self._backend.begin_writing(site_id), "write")

    @contextmanager
    def site_lock(self, site_id: int) -> Iterator[None]:
        """Lock a site. The lock is freed when the process dies, so a killed crawl can resume at once."""
        with ExitStack() as stack:
            with self._explained("lock"):
                stack.enter_context(self._backend.lock(site_id))
            yield

    def is_locked(self, site_id: int) -> bool:
        with self._explained("read"):
            return self._backend.is_locked(site_id)

    def close(self) -> None:
        self._backend.close()

    @contextmanager
    def _transaction(self, begin: str, verb: str) -> Iterator[Connection]:
        with self._explained(verb), self._backend.engine.connect() as connection:
            try:
                connection.exec_driver_sql(begin)
            except DBAPIError as error:
                if not error.connection_invalidated:
                    raise
                # The server was restarted while the connection lay in the pool.
                connection.rollback()
                connection.exec_driver_sql(begin)
            yield connection
            connection.commit()

    @contextmanager
    def _explained(self, verb: str) -> Iterator[None]:
        try:
            yield
        except DBAPIError as error:
            cause = " ".join(str(error.orig).partition("\n")[0].split()).removeprefix("connection failed: ")
            raise CatalogError(f"cannot {verb} the catalogue {self.location}: {cause}") from error

    def _upgrade(self, create: bool) -> None:
        with self._transaction(self._backend.begin_reading(), "open") as connection:
            revision = self._revision(connection)
        if revision == schema.REVISION:
            return
        if revision is None and not create:
            raise InputError(f"there is no catalogue at {self.location}; `cadscout crawl` makes one")
        with self._explained("write"), self._backend.engine.connect() as connection:
            self._backend.prepare(connection)
        with self.writing() as connection:
            revision = self._revision(connection)
            if revision is None:
                # This builds the same tables as the migrations, without the 0.2 s of loading Alembic.
                schema.metadata.create_all(connection)
                versions.create(connection)
                connection.execute(versions.insert().values(version_num=schema.REVISION))
            elif revision < schema.REVISION:
                migrate(connection)

    def _revision(self, connection: Connection) -> str | None:
        """The revision of the catalogue's tables, or None for an empty database."""
        tables = inspect(connection).get_table_names()
        if tables and not {versions.name, schema.frontier.name} <= set(tables):
            raise InputError(f"{self.location} is a database, but no cadscout catalogue")
        revision: str | None = connection.scalar(versions.select()) if tables else None
        if revision and revision > schema.REVISION:
            raise InputError(f"the catalogue {self.location} is from a newer cadscout; upgrade to open it")
        return revision


def _open(location: str, create: bool) -> Backend:
    if _POSTGRESQL.match(location):
        with needs_extra("postgresql", "a catalogue in PostgreSQL"):
            from cadscout.database.postgresql import Postgresql
        return Postgresql(location)
    if _OTHER_SERVER.match(location):
        raise InputError("a catalogue is a file's path, or postgresql://USER:PASSWORD@HOST:PORT/DATABASE")
    return Sqlite(location, create)


def migrate(connection: Connection, revision: str = "head") -> None:
    from alembic import command
    from alembic.config import Config

    config = Config(attributes={"connection": connection})
    config.set_main_option("script_location", "cadscout.database:migrations")
    command.upgrade(config, revision)


class _Upsert(Insert):
    """SQLAlchemy has a construct for each database, though both spell it the same."""

    inherit_cache = True


@compiles(_Upsert)
def _compile_upsert(statement: _Upsert, compiler: SQLCompiler, **options: Any) -> str:
    names = {column: compiler.preparer.quote(column.name) for column in statement.table.c}
    key = ", ".join(name for column, name in names.items() if column.primary_key)
    others = [f"{name} = excluded.{name}" for column, name in names.items() if not column.primary_key]
    action = f"UPDATE SET {', '.join(others)}" if others else "NOTHING"
    insert = compiler.visit_insert(statement, **options)  # type: ignore[no-untyped-call]
    return f"{insert} ON CONFLICT ({key}) DO {action}"


@cache
def upsert(table: Table) -> Insert:
    """Inserts whole rows, each in the place of the one with its primary key."""
    return _Upsert(table).inline()
