"""A catalogue on a PostgreSQL server, made to behave as one in a file does."""

import os
import re
import secrets
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

import psycopg
from psycopg.conninfo import conninfo_to_dict
from psycopg.types.string import StrDumperUnknown
from sqlalchemy import Column, Connection, String, create_engine, event
from sqlalchemy.dialects.postgresql.base import PGDDLCompiler
from sqlalchemy.exc import DBAPIError

from cadscout.database.backend import BUSY_SECONDS, CatalogError, SiteBusyError
from cadscout.errors import InputError
from cadscout.passwords import split_password, without_password

CONNECT_SECONDS = 10
# Both ends notice within a minute that the other's machine is gone, and the server then frees its locks.
SILENT_SECONDS = 60
KEEPALIVE = {
    "keepalives_idle": SILENT_SECONDS // 2,
    "keepalives_interval": SILENT_SECONDS // 6,
    "keepalives_count": 3,
}
SESSION = {
    **{f"tcp_{name}": value for name, value in KEEPALIVE.items()},
    "lock_timeout": f"{BUSY_SECONDS}s",
    # A lock's connection is idle throughout a crawl, and a reader's while its consumer is slow.
    "idle_session_timeout": 0,
    "idle_in_transaction_session_timeout": 0,
    # Compiling a plan takes longer than any of our queries gains by it.
    "jit": "off",
}
# Advisory locks belong to the database, so each key includes the schema that holds the catalogue.
HOLDING, WRITING, ALIVE = (f"hashtext('cadscout {kind} ' || current_schema())" for kind in ("h", "w", "a"))
EVERY_SITE = 0


class Postgresql:
    def __init__(self, location: str) -> None:
        url, password = split_password(re.sub(r"^[^:]*", "postgresql", location))
        self.identity = without_password(url)
        try:
            given = conninfo_to_dict(url)
        except psycopg.ProgrammingError:
            # libpq's own message is not shown, because it quotes the URL, which may hold a secret.
            raise InputError(
                f"{self.identity} is no PostgreSQL URL; write postgresql://USER:PASSWORD@HOST:PORT/DATABASE"
            ) from None
        options: dict[str, Any] = {"fallback_application_name": "cadscout", **KEEPALIVE}
        options |= {"connect_timeout": os.environ.get("PGCONNECT_TIMEOUT", CONNECT_SECONDS)}
        options |= {**given, "password": password, "client_encoding": "utf8", "autocommit": True}
        self.engine = create_engine(
            "postgresql+psycopg://", connect_args=options, max_overflow=-1, use_native_hstore=False
        )
        self.engine.dialect.ddl_compiler = _ByteOrderCompiler
        event.listen(self.engine, "connect", _configure)
        self._guard = threading.Lock()
        self._holder: Connection | None = None
        self._held: set[int] = set()
        self._token = 0

    def begin_reading(self) -> str:
        return "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY"

    def begin_writing(self, site_id: int | None) -> str:
        steps = ["BEGIN ISOLATION LEVEL READ COMMITTED"]
        if site_id is None:
            steps.append(f"SELECT pg_advisory_xact_lock({WRITING}, {EVERY_SITE})")
        else:
            # A power cut loses the last pages at worst, and the next crawl fetches them again.
            steps.append("SET LOCAL synchronous_commit = off")
            steps.append(f"SELECT pg_advisory_xact_lock_shared({WRITING}, {EVERY_SITE})")
            steps.append(f"SELECT pg_advisory_xact_lock({WRITING}, {site_id:d})")
        if self._held:
            # If the connection with our locks has died, another process may have taken the site over.
            steps.append(
                f"DO $$ BEGIN IF pg_try_advisory_xact_lock_shared({ALIVE}, {self._token}) THEN"
                " RAISE 'the connection that held our locks was lost'; END IF; END $$"
            )
        return "; ".join(steps)

    def prepare(self, connection: Connection) -> None:
        encoding = connection.exec_driver_sql("SHOW server_encoding").scalar()
        if encoding != "UTF8":
            raise InputError(
                f"{self.identity} keeps text as {encoding}; make one with `createdb -E UTF8 -T template0`"
            )

    @contextmanager
    def lock(self, key: int) -> Iterator[None]:
        with self._guard:
            # PostgreSQL grants a lock again to the connection that holds it, so we check our own first.
            if key in self._held or not self._take(key):
                raise SiteBusyError
            self._held.add(key)
        try:
            yield
        finally:
            with self._guard:
                self._held.remove(key)
                self._release(key)

    def is_locked(self, key: int) -> bool:
        with self.engine.connect() as connection:
            found = connection.exec_driver_sql(
                "SELECT FROM pg_locks JOIN pg_database ON pg_database.oid = database"
                " WHERE datname = current_database() AND locktype = 'advisory' AND objsubid = 2"
                f" AND classid = {HOLDING}::oid AND objid = ({key:d})::oid"
            )
            return found.rowcount > 0

    def close(self) -> None:
        with self._guard:
            self._drop_holder()
        self.engine.dispose()

    def _take(self, key: int) -> bool:
        """One connection holds all our locks, so that fifty sites at once do not take fifty."""
        if self._holder and not self._held:
            self._drop_holder()
        if self._holder is None:
            self._holder = self._connect_holder()
        if self._holder.invalidated:
            raise CatalogError(f"the connection that held our locks in {self.identity} was lost")
        return bool(self._holder.exec_driver_sql(f"SELECT pg_try_advisory_lock({HOLDING}, {key:d})").scalar())

    def _connect_holder(self) -> Connection:
        self._token = secrets.randbits(31)
        claim = f"SELECT pg_advisory_lock({ALIVE}, {self._token})"
        connection = self.engine.connect()
        try:
            connection.exec_driver_sql(claim)
        except DBAPIError:
            # The server was restarted while this one lay in the pool.
            connection.close()
            connection = self.engine.connect()
            connection.exec_driver_sql(claim)
        return connection

    def _release(self, key: int) -> None:
        if self._holder and not self._holder.invalidated:
            with suppress(DBAPIError):
                self._holder.exec_driver_sql(f"SELECT pg_advisory_unlock({HOLDING}, {key:d})")

    def _drop_holder(self) -> None:
        if self._holder:
            self._holder.invalidate()
            self._holder.close()
            self._holder = None


class _ByteOrderCompiler(PGDDLCompiler):
    """Text sorts and compares by code point, as in SQLite and Python, whatever the server's locale."""

    def get_column_specification(self, column: Column[Any], **options: Any) -> str:
        specification: str = super().get_column_specification(column, **options)  # type: ignore[no-untyped-call]
        return specification + ' COLLATE "C"' * isinstance(column.type, String)


class _TextDumper(StrDumperUnknown):
    """PostgreSQL's text cannot hold NUL. Records are stored as JSON, which escapes it, so they keep it."""

    def dump(self, obj: str) -> bytes:
        return obj.replace("\0", "\N{REPLACEMENT CHARACTER}").encode()


class _TransactionCursor(psycopg.ServerCursor[Any]):
    def __del__(self, *_: object) -> None:
        """An unfinished cursor is closed with its transaction, so psycopg's warning is not needed."""


def _configure(connection: psycopg.Connection[Any], _: object) -> None:
    connection.server_cursor_factory = _TransactionCursor
    connection.adapters.register_dumper(str, _TextDumper)
    connection.execute("; ".join(f"SET {name} = '{value}'" for name, value in SESSION.items()))
