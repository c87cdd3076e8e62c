"""Reads zips, from as few of their bytes as possible."""

import lzma
import stat
import struct
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache, partial
from itertools import islice

from cadscout.pipelines.archives.code_pages import decode_name
from cadscout.pipelines.archives.entries import ArchiveEntry, clean_path
from cadscout.pipelines.archives.limits import (
    ArchiveError,
    UnreadableError,
    check_expansion,
)
from cadscout.pipelines.archives.sparse import SparseFile
from cadscout.pipelines.archives.zip_directory import ZipRecord, extra_field, read_directory

CHUNK = 1 << 20
_LOCAL_HEADER = 30
_LOCAL_EXTRAS = 1024
"""Room for a local header's extra fields, whose length the directory does not give."""
_ENCRYPTED, _UTF8 = 0x1, 0x800
_DEFLATE64 = 9
_UNICODE_PATH = 0x7075
_SIBLINGS = 20


def zip_entries(file: SparseFile) -> Iterator[ArchiveEntry]:
    directory = read_directory(file)
    unflagged = (
        record.name for record in directory if not record.name.isascii() and not record.flags & _UTF8
    )
    siblings = cache(lambda: list(islice(unflagged, _SIBLINGS)))
    for record in directory:
        path = clean_path(_name(record, siblings))
        if path and not path.endswith("/") and not stat.S_ISLNK(record.mode):
            yield ArchiveEntry(
                path,
                record.size,
                bool(record.flags & _ENCRYPTED),
                partial(_version, record),
                partial(_chunks, file, record),
                partial(_window, file, record),
            )


def _name(record: ZipRecord, siblings: Callable[[], list[bytes]]) -> str:
    """The flag for UTF-8 is not trusted: packers set it on other names, and leave it off such names."""
    raw = record.name.partition(b"\0")[0]
    field = extra_field(record.extra, _UNICODE_PATH) if b"up" in record.extra else b""
    if field[5:] and field[1:5] == zlib.crc32(raw).to_bytes(4, "little"):
        return field[5:].decode(errors="replace")
    return raw.decode() if raw.isascii() else decode_name(raw, siblings())


def _version(record: ZipRecord) -> str:
    # AES encryption leaves the CRC out.
    hidden = record.flags & _ENCRYPTED and not record.crc
    return f"{zlib.crc32(repr((record.size, record.modified)).encode()) if hidden else record.crc:08x}"


def _chunks(file: SparseFile, record: ZipRecord) -> Iterator[bytes]:
    if record.flags & _ENCRYPTED:
        raise UnreadableError("it needs a password")
    check_expansion(record.size, record.packed_size)
    header = _LOCAL_HEADER + len(record.name) + _LOCAL_EXTRAS
    file.require(max(0, record.offset), record.offset + header + record.packed_size)
    with _plain_errors():
        if record.method == _DEFLATE64:
            yield from _inflate64(_packed(file, record), record)
            return
        # `ZipFile.open` would refuse a header that spells the name otherwise than the directory does.
        info = zipfile.ZipInfo(decode_name(record.name))
        info.compress_type, info.CRC = record.method, record.crc
        info.compress_size, info.file_size = record.packed_size, record.size
        with zipfile.ZipExtFile(_packed(file, record), "r", info) as content:
            yield from iter(partial(content.read, CHUNK), b"")


def _inflate64(packed: SparseFile, record: ZipRecord) -> Iterator[bytes]:
    """Windows packs large files this way, which `zipfile` cannot read."""
    from inflate64 import Inflater

    inflater, size, checksum = Inflater(), 0, 0
    # The inflater's output has no cap, so it is fed little at a time.
    while size <= record.size and (piece := packed.read(1024)):
        chunk = inflater.inflate(piece)
        size, checksum = size + len(chunk), zlib.crc32(chunk, checksum)
        yield chunk
    if (size, checksum) != (record.size, record.crc):
        raise zipfile.BadZipFile("Bad CRC-32")


def _window(file: SparseFile, record: ZipRecord) -> SparseFile | None:
    if record.method != zipfile.ZIP_STORED or record.flags & _ENCRYPTED:
        return None
    return _packed(file, record)


def _packed(file: SparseFile, record: ZipRecord) -> SparseFile:
    header = file.at(max(0, record.offset), _LOCAL_HEADER)
    if len(header) < _LOCAL_HEADER or not header.startswith(b"PK\x03\x04"):
        raise ArchiveError("a member's header is damaged")
    name, extra = struct.unpack_from("<HH", header, 26)
    return file.window(record.offset + _LOCAL_HEADER + name + extra, record.packed_size)


@contextmanager
def _plain_errors() -> Iterator[None]:
    try:
        yield
    except NotImplementedError as error:
        raise UnreadableError(f"it is packed in a way that cannot be read ({error})") from error
    except (
        zipfile.BadZipFile,
        zlib.error,
        lzma.LZMAError,
        struct.error,
        EOFError,
        OSError,
        ValueError,
        OverflowError,
    ) as error:
        raise ArchiveError(f"the zip is damaged ({error})") from error
