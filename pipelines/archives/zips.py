"""Reads zips, from as few of their bytes as possible."""

import lzma
import stat
import struct
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial

from cadscout.pipelines.archives.entries import Entry, clean_path, decode_name
from cadscout.pipelines.archives.limits import (
    MAX_DIRECTORY_BYTES,
    ArchiveError,
    UnreadableError,
    check_count,
    check_expansion,
)
from cadscout.pipelines.archives.sparse import SparseFile

TAIL_BYTES = 65_557 + 76
"""The longest end record, comment included, and the Zip64 records before it."""
CHUNK = 1 << 20
_LOCAL_HEADER = 30
_LOCAL_EXTRAS = 1024
"""Room for a local header's extra fields, whose length the directory does not give."""
_ENCRYPTED, _UTF8 = 0x1, 0x800
_DEFLATE64 = 9
_UNICODE_PATH = 0x7075
_SIBLINGS = 20


def zip_entries(file: SparseFile) -> Iterator[Entry]:
    _check_directory(file)
    with _plain_errors():
        archive = zipfile.ZipFile(file)
    infos = archive.infolist()
    check_count(len(infos))
    unflagged = (info for info in infos if not (info.flag_bits & _UTF8 or info.orig_filename.isascii()))
    siblings = [
        info.orig_filename.encode("cp437") for info, _ in zip(unflagged, range(_SIBLINGS), strict=False)
    ]
    for info in infos:
        path = clean_path(_name(info, siblings))
        if path and not path.endswith("/") and not stat.S_ISLNK(info.external_attr >> 16):
            yield Entry(
                path,
                info.file_size,
                bool(info.flag_bits & _ENCRYPTED),
                partial(_version, info),
                partial(_chunks, file, archive, info),
                partial(_window, file, info),
            )


def _check_directory(file: SparseFile) -> None:
    """Refuse a huge directory before it is fetched."""
    tail = file.at(max(0, file.size - TAIL_BYTES), TAIL_BYTES)
    end = tail.rfind(b"PK\x05\x06")
    if end < 0 or end + 22 > len(tail):
        raise ArchiveError("the zip has no directory; it may be cut off")
    count, size = struct.unpack_from("<HI", tail, end + 10)
    if end >= 76 and tail.startswith(b"PK\x06\x06", end - 76):
        count, size = struct.unpack_from("<QQ", tail, end - 44)
    if size > file.size:
        raise ArchiveError("the zip's directory is damaged")
    check_count(count)
    if size > MAX_DIRECTORY_BYTES:
        raise UnreadableError(f"its directory is larger than the limit of {MAX_DIRECTORY_BYTES >> 20} MB")


def _name(info: zipfile.ZipInfo, siblings: list[bytes]) -> str:
    name = info.orig_filename.partition("\0")[0]
    if info.flag_bits & _UTF8 or (name.isascii() and b"up" not in info.extra):
        return name
    raw, at = name.encode("cp437"), 0
    while at + 4 <= len(info.extra):
        kind, length = struct.unpack_from("<HH", info.extra, at)
        field, at = info.extra[at + 4 : at + 4 + length], at + 4 + length
        if kind == _UNICODE_PATH and field[5:] and field[1:5] == zlib.crc32(raw).to_bytes(4, "little"):
            return field[5:].decode(errors="replace")
    return decode_name(raw, siblings)


def _version(info: zipfile.ZipInfo) -> str:
    # AES encryption leaves the CRC out.
    hidden = info.flag_bits & _ENCRYPTED and not info.CRC
    return f"{zlib.crc32(repr((info.file_size, info.date_time)).encode()) if hidden else info.CRC:08x}"


def _chunks(file: SparseFile, archive: zipfile.ZipFile, info: zipfile.ZipInfo) -> Iterator[bytes]:
    if info.flag_bits & _ENCRYPTED:
        raise UnreadableError("it needs a password")
    check_expansion(info.file_size, info.compress_size)
    header = _LOCAL_HEADER + len(info.orig_filename.encode()) + _LOCAL_EXTRAS
    file.require(info.header_offset, info.header_offset + header + info.compress_size)
    with _plain_errors():
        if info.compress_type == _DEFLATE64:
            yield from _inflate64(_packed(file, info), info)
        else:
            with archive.open(info) as content:
                yield from iter(partial(content.read, CHUNK), b"")


def _inflate64(packed: SparseFile, info: zipfile.ZipInfo) -> Iterator[bytes]:
    """Windows packs large files this way, which `zipfile` cannot read."""
    from inflate64 import Inflater

    inflater, size, checksum = Inflater(), 0, 0
    # The inflater's output has no cap, so it is fed little at a time.
    while size <= info.file_size and (piece := packed.read(1024)):
        chunk = inflater.inflate(piece)
        size, checksum = size + len(chunk), zlib.crc32(chunk, checksum)
        yield chunk
    if (size, checksum) != (info.file_size, info.CRC):
        raise zipfile.BadZipFile("Bad CRC-32")


def _window(file: SparseFile, info: zipfile.ZipInfo) -> SparseFile | None:
    if info.compress_type != zipfile.ZIP_STORED or info.flag_bits & _ENCRYPTED:
        return None
    return _packed(file, info)


def _packed(file: SparseFile, info: zipfile.ZipInfo) -> SparseFile:
    header = file.at(max(0, info.header_offset), _LOCAL_HEADER)
    if len(header) < _LOCAL_HEADER or not header.startswith(b"PK\x03\x04"):
        raise ArchiveError("a member's header is damaged")
    name, extra = struct.unpack_from("<HH", header, 26)
    return file.window(info.header_offset + _LOCAL_HEADER + name + extra, info.compress_size)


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
