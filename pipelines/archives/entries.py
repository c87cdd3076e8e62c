"""One entry of an archive, whatever the kind of archive."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

from cadscout.pipelines.archives.sparse import SparseFile


@dataclass(slots=True)
class ArchiveEntry:
    path: str
    size: int
    encrypted: bool
    version: Callable[[], str]
    chunks: Callable[[], Iterator[bytes]]
    """The content, checked against the archive's checksum by the time it ends."""
    window: Callable[[], SparseFile | None] = lambda: None
    """The content in place, if it is stored without compression."""


def clean_path(name: str) -> str:
    return name.replace("\\", "/").removeprefix("./").lstrip("/")
