"""Reads 7z, rar and tar through libarchive, one entry after another."""

import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any

from cadscout.pipelines.archives.entries import Entry, clean_path, decode_name
from cadscout.pipelines.archives.limits import ArchiveError, UnreadableError, check_count, check_expansion
from cadscout.pipelines.archives.sparse import MissingBytesError, SparseFile

BLOCK = 1 << 16
CHECKSUM_7Z_BYTES = 16 << 20
"""A larger 7z is listed from its two ends; size and date then stand in for a member's checksum."""


class _Source:
    """An exception cannot pass through libarchive, so a read that fails ends the input and is kept."""

    def __init__(self, file: SparseFile) -> None:
        self.file = file.window(0, file.size)
        self.missing: MissingBytesError | None = None
        self.tell, self.seekable = self.file.tell, self.file.seekable

    def seek(self, offset: int, whence: int) -> None:
        self.file.seek(max(0, offset + (0, self.file.tell(), self.file.size)[whence]))

    def readinto(self, buffer: Any) -> int:
        try:
            return self.file.readinto(buffer)
        except MissingBytesError as error:
            self.missing = self.missing or error
            return -1

    @contextmanager
    def plain_errors(self) -> Iterator[None]:
        try:
            yield
        except _libarchive().ArchiveError as error:
            if self.missing:
                raise self.missing from None
            cause = str(error.msg or "it may be cut off")
            if "encrypt" in cause.lower():
                raise UnreadableError("it needs a password") from error
            raise ArchiveError(f"the archive is damaged ({cause})") from error
        if self.missing:
            raise self.missing


def stream_entries(file: SparseFile, kind: str) -> Iterator[Entry]:
    """An entry can be read only until the next is asked for, and only once."""
    with_checksums = kind != "7z" or file.size <= CHECKSUM_7Z_BYTES
    if with_checksums:
        file.require(0, file.size)
    source, unpacked = _Source(file), 0
    with source.plain_errors(), _libarchive().stream_reader(source, block_size=BLOCK) as archive:
        for count, entry in enumerate(archive, 1):
            check_count(count)
            size, name = entry.size or 0, entry.pathname or ""
            unpacked += size
            check_expansion(unpacked if with_checksums else 0, file.size)
            if entry.isreg and not entry.islnk:
                chunks = partial(_chunks, source, entry)
                stamp = f"{zlib.crc32(repr((size, entry.mtime)).encode()):08x}"
                version = partial(_checksum, chunks, stamp) if with_checksums else partial(str, stamp)
                path = clean_path(decode_name(name) if isinstance(name, bytes) else name)
                yield Entry(path, size, _is_encrypted(entry), version, chunks)


def _chunks(source: _Source, entry: Any) -> Iterator[bytes]:
    source.file.require(0, source.file.size)
    check_expansion(entry.size or 0, source.file.size)
    with source.plain_errors():
        yield from entry.get_blocks(BLOCK)


def _checksum(chunks: "partial[Iterator[bytes]]", otherwise: str) -> str:
    checksum = 0
    try:
        for chunk in chunks():
            checksum = zlib.crc32(chunk, checksum)
    except UnreadableError:
        return otherwise
    return f"{checksum:08x}"


def _is_encrypted(entry: Any) -> bool:
    from ctypes import c_void_p

    return bool(_libarchive().ffi.libarchive.archive_entry_is_encrypted(c_void_p(entry._entry_p)))


def _libarchive() -> Any:
    try:
        import libarchive
    # Without the system library, the binding fails in any of these ways.
    except (ImportError, OSError, AttributeError, TypeError) as error:
        raise UnreadableError("reading 7z, rar and tar needs the system library libarchive") from error
    return libarchive
