"""What a kind of database provides for the catalogue."""

from contextlib import AbstractContextManager
from typing import Protocol

from sqlalchemy import Connection, Engine

from cadscout.errors import CadscoutError

BUSY_SECONDS = 120
"""How long a write waits for another."""


class CatalogError(CadscoutError):
    """The database cannot be read or written. No crawl can go on."""


class SiteBusyError(CadscoutError):
    """Another process is working on the site."""

    def __init__(
        self, message: str = "another process is working on this site in the same catalogue"
    ) -> None:
        super().__init__(message)


class Backend(Protocol):
    engine: Engine
    identity: str
    """Names the database in the same way wherever it is opened from. It has no password."""

    def begin_reading(self) -> str:
        """The SQL that begins the transaction."""

    def begin_writing(self, site_id: int | None) -> str: ...

    def prepare(self, connection: Connection) -> None:
        """Called outside a transaction, before tables are made or changed."""

    def lock(self, key: int) -> AbstractContextManager[None]:
        """Hold the lock `key` until the block ends or the process dies.

        Raises SiteBusyError if this process or another holds it already.
        """

    def is_locked(self, key: int) -> bool: ...

    def close(self) -> None: ...
