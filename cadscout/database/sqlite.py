"""A catalogue in one file, in WAL mode, with lock files in a folder beside it."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout
from sqlalchemy import URL, Connection, create_engine, event

from cadscout.database.backend import BUSY_SECONDS, CatalogError, SiteBusyError
from cadscout.errors import InputError

LOCK_SECONDS = 0.05


class Sqlite:
    def __init__(self, location: str, create: bool) -> None:
        self._location = location
        self._path = Path(location.removeprefix("sqlite:///")).expanduser().resolve()
        if not (self._path.is_file() or create):
            raise InputError(f"there is no catalogue at {location}; `cadscout crawl` makes one")
        if self._path.is_dir() or not self._path.parent.is_dir():
            raise InputError(f"cannot keep a catalogue at {location}: not a file in an existing folder")
        self.identity = str(self._path)
        self.engine = create_engine(
            URL.create("sqlite", database=str(self._path)),
            connect_args={"timeout": BUSY_SECONDS, "isolation_level": None},
            max_overflow=-1,
        )
        event.listen(self.engine, "connect", _configure)

    def begin_reading(self) -> str:
        return "BEGIN"

    def begin_writing(self, site_id: int | None) -> str:
        return "BEGIN IMMEDIATE"

    def prepare(self, connection: Connection) -> None:
        # Entering WAL mode does not wait for other connections as a write does.
        with self._file_lock("upgrade"):
            connection.exec_driver_sql("PRAGMA journal_mode = WAL")

    @contextmanager
    def lock(self, key: int) -> Iterator[None]:
        lock = self._file_lock(str(key))
        try:
            # Wait a little for the lock, because `is_locked` holds it for a moment.
            lock.acquire(timeout=LOCK_SECONDS, poll_interval=LOCK_SECONDS / 5)
        except Timeout:
            raise SiteBusyError from None
        try:
            yield
        finally:
            lock.release()

    def is_locked(self, key: int) -> bool:
        try:
            with self.lock(key):
                return False
        except SiteBusyError:
            return True

    def close(self) -> None:
        self.engine.dispose()

    def _file_lock(self, name: str) -> FileLock:
        folder = self._path.with_name(f"{self._path.name}-locks")
        try:
            folder.mkdir(exist_ok=True)
            (folder / name).touch()
        except OSError as error:
            raise CatalogError(
                f"cannot write beside the catalogue {self._location}: {error.strerror}"
            ) from error
        return FileLock(folder / name, thread_local=False)


def _configure(connection: Any, _: object) -> None:
    # In WAL mode this survives a kill, and a power cut loses the last pages at worst.
    connection.execute("PRAGMA synchronous = NORMAL")
