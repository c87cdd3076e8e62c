"""Reads 7z, rar and tar through libarchive, one entry after another."""

import locale
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache, partial
from typing import Any

from cadscout.pipelines.archives.code_pages import decode_name
from cadscout.pipelines.archives.entries import ArchiveEntry, clean_path
from cadscout.pipelines.archives.limits import ArchiveError, UnreadableError, check_count, check_expansion
from cadscout.pipelines.archives.sparse import MissingBytesError, SparseFile

BLOCK = 1 << 16
CHECKSUM_7Z_BYTES = 16 << 20
"""A larger 7z is listed from its two ends; size and date then stand in for a member's checksum."""
NO_LIBRARY = "reading 7z, rar and tar needs the system library libarchive"


class PasswordError(UnreadableError):
    """The content is encrypted, though its name may not be."""


class _Source:
    """An exception cannot pass through libarchive, so a read that fails ends the input and is kept."""

    def __init__(self, file: SparseFile, kind: str) -> None:
        self.kind = kind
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
                raise PasswordError("it needs a password") from error
            # libarchive lacks parts of the rar format, and reports them as it reports damage.
            if self.kind == "rar" or "unsupported" in cause.lower():
                raise UnreadableError(f"libarchive cannot read it ({cause})") from error
            raise ArchiveError(f"the archive is damaged ({cause})") from error
        if self.missing:
            raise self.missing


def stream_entries(file: SparseFile, kind: str) -> Iterator[ArchiveEntry]:
    """An entry can be read only until the next is asked for, and only once."""
    libarchive = _libarchive()
    with_checksums = kind != "7z" or file.size <= CHECKSUM_7Z_BYTES
    if with_checksums:
        file.require(0, file.size)
    source, unpacked = _Source(file, kind), 0
    with source.plain_errors(), libarchive.stream_reader(source, block_size=BLOCK) as archive:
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
                yield ArchiveEntry(path, size, _is_encrypted(entry), version, chunks)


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
    except PasswordError:
        return otherwise
    return f"{checksum:08x}"


def _is_encrypted(entry: Any) -> bool:
    from ctypes import c_void_p

    return bool(_libarchive().ffi.libarchive.archive_entry_is_encrypted(c_void_p(entry._entry_p)))


def can_read(kind: str) -> bool:
    return kind == "zip" or _library() is not None


def _libarchive() -> Any:
    if (library := _library()) is None:
        raise UnreadableError(NO_LIBRARY)
    return library


@cache
def _library() -> Any:
    try:
        import libarchive
    # Without the system library, the binding fails in any of these ways.
    except (ImportError, OSError, AttributeError, TypeError):
        return None
    # libarchive gives names in the locale's encoding. Under cron that is ASCII, and other names are lost.
    if locale.setlocale(locale.LC_CTYPE) in ("C", "POSIX"):
        for name in ("en_US.UTF-8", "C.UTF-8"):
            with suppress(locale.Error):
                locale.setlocale(locale.LC_CTYPE, name)
    return libarchive
