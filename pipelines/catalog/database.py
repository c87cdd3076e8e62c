"""Opens a catalogue's database, brings it up to date, and turns its faults into messages."""

from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout
from sqlalchemy import URL, Column, Connection, MetaData, String, Table, create_engine, event, inspect
from sqlalchemy.exc import DBAPIError

from cadscout.errors import CadscoutError, InputError
from cadscout.pipelines.catalog import schema

BUSY_SECONDS = 120
LOCK_SECONDS = 0.05
versions = Table("alembic_version", MetaData(), Column("version_num", String(32), primary_key=True))


class CatalogError(CadscoutError):
    """The database cannot be read or written. No crawl can go on."""


class SiteBusyError(CadscoutError):
    """Another process is working on the site."""


class Database:
    def __init__(self, location: str, create: bool) -> None:
        self.location = location
        self._path = Path(location.removeprefix("sqlite:///")).expanduser().resolve()
        if "://" in location and not location.startswith("sqlite:///"):
            raise InputError(
                f"a catalogue cannot be kept in {location.partition(':')[0]}; give a file's path"
            )
        if not (self._path.is_file() or create):
            raise InputError(f"there is no catalogue at {location}; `cadscout crawl` makes one")
        if self._path.is_dir() or not self._path.parent.is_dir():
            raise InputError(f"cannot keep a catalogue at {location}: not a file in an existing folder")
        self._engine = create_engine(
            URL.create("sqlite", database=str(self._path)),
            connect_args={"timeout": BUSY_SECONDS, "isolation_level": None},
            max_overflow=-1,
        )
        event.listen(self._engine, "connect", _configure_sqlite)
        try:
            self._upgrade()
        except CadscoutError:
            self.close()
            raise

    def reading(self) -> AbstractContextManager[Connection]:
        """One consistent view, which no writer waits for."""
        return self._transaction("BEGIN", "read")

    def writing(self) -> AbstractContextManager[Connection]:
        """All or nothing. The write lock is taken at once, so that what was read still holds."""
        return self._transaction("BEGIN IMMEDIATE", "write")

    @contextmanager
    def site_lock(self, site_id: int) -> Iterator[None]:
        """The system frees it when the process dies, so a killed crawl can resume at once."""
        lock = self._lock(str(site_id))
        try:
            # Not at once, since `is_locked` takes it for a moment.
            lock.acquire(timeout=LOCK_SECONDS, poll_interval=LOCK_SECONDS / 5)
        except Timeout:
            raise SiteBusyError("another process is working on this site in the same catalogue") from None
        try:
            yield
        finally:
            lock.release()

    def is_locked(self, site_id: int) -> bool:
        try:
            with self.site_lock(site_id):
                return False
        except SiteBusyError:
            return True

    def close(self) -> None:
        self._engine.dispose()

    def _lock(self, name: str) -> FileLock:
        folder = self._path.with_name(f"{self._path.name}-locks")
        try:
            folder.mkdir(exist_ok=True)
            (folder / name).touch()
        except OSError as error:
            raise CatalogError(
                f"cannot write beside the catalogue {self.location}: {error.strerror}"
            ) from error
        return FileLock(folder / name, thread_local=False)

    @contextmanager
    def _transaction(self, begin: str, verb: str) -> Iterator[Connection]:
        try:
            with self._engine.begin() as connection:
                connection.exec_driver_sql(begin)
                yield connection
        except DBAPIError as error:
            raise CatalogError(f"cannot {verb} the catalogue {self.location}: {error.orig}") from error

    def _upgrade(self) -> None:
        with self.reading() as connection:
            if self._revision(connection) == schema.REVISION:
                return
        # Entering WAL mode does not wait for other connections as a write does.
        with self._lock("upgrade"), self._transaction("PRAGMA journal_mode = WAL", "write"):
            pass
        with self.writing() as connection:
            revision = self._revision(connection)
            if revision is None:
                # What the migrations would build, without the fifth of a second that Alembic takes to load.
                schema.metadata.create_all(connection)
                versions.create(connection)
                connection.execute(versions.insert().values(version_num=schema.REVISION))
            elif revision < schema.REVISION:
                migrate(connection)

    def _revision(self, connection: Connection) -> str | None:
        """None for an empty database."""
        tables = inspect(connection).get_table_names()
        if tables and not {versions.name, schema.frontier.name} <= set(tables):
            raise InputError(f"{self.location} is a database, but no cadscout catalogue")
        revision: str | None = connection.scalar(versions.select()) if tables else None
        if revision and revision > schema.REVISION:
            raise InputError(f"the catalogue {self.location} is from a newer cadscout; upgrade to open it")
        return revision


def migrate(connection: Connection, revision: str = "head") -> None:
    from alembic import command
    from alembic.config import Config

    config = Config(attributes={"connection": connection})
    config.set_main_option("script_location", "cadscout.pipelines.catalog:migrations")
    command.upgrade(config, revision)


def _configure_sqlite(connection: Any, _: object) -> None:
    # In WAL mode this survives a kill, and a power cut loses the last pages at worst.
    connection.execute("PRAGMA synchronous = NORMAL")
