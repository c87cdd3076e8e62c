"""Reads the directory at the end of a zip, one record at a time.

`zipfile` holds all records at once, and refuses a whole zip for one badly written name.
"""

import struct
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

from cadscout.pipelines.archives.limits import MAX_DIRECTORY_BYTES, ArchiveError, UnreadableError, check_count
from cadscout.pipelines.archives.sparse import SparseFile

TAIL_BYTES = 65_557 + 76
"""The longest end record, comment included, and the Zip64 records before it."""
MAX_BYTES_AFTER = 1 << 20
_END, _END_64_BYTES = b"PK\x05\x06", 76
_RECORD = struct.Struct("<4s4xHHHHIIIHHHH2xII")
_ZIP64, _IN_ZIP64 = 0x0001, 0xFFFFFFFF
SPLIT_ZIP = "the last part of a split zip"
_DAMAGED = "the zip's directory is damaged"


class ZipRecord(NamedTuple):
    name: bytes
    extra: bytes
    flags: int
    method: int
    stamp: int
    crc: int
    packed_size: int
    size: int
    mode: int
    offset: int
    """Of the member's header."""

    @property
    def modified(self) -> tuple[int, ...]:
        date, time = divmod(self.stamp, 1 << 16)
        return (date >> 9) + 1980, date >> 5 & 15, date & 31, time >> 11, time >> 5 & 63, (time & 31) * 2


@dataclass(frozen=True, slots=True)
class ZipDirectory:
    data: bytes
    starts: list[int]
    """From where the offsets of each part count. A program that unpacks the zip may stand before it."""

    def __iter__(self) -> Iterator[ZipRecord]:
        data, at = self.data, 0
        while at < len(data):
            if at + _RECORD.size > len(data) or not data.startswith(b"PK\x01\x02", at):
                raise ArchiveError(_DAMAGED)
            values = _RECORD.unpack_from(data, at)
            _, flags, method, time, date, crc, packed, size, named, extras, comment, part, mode, offset = (
                values
            )
            start = at + _RECORD.size
            name, extra = data[start : start + named], data[start + named : start + named + extras]
            if _IN_ZIP64 in (size, packed, offset):
                size, packed, offset = _widened(extra, size, packed, offset)
            offset += self.starts[min(part, len(self.starts) - 1)]
            yield ZipRecord(
                name, extra, flags, method, date << 16 | time, crc, packed, size, mode >> 16, offset
            )
            at = start + named + extras + comment


class _End(NamedTuple):
    """The record that closes a zip."""

    at: int
    part: int
    """Which part of a split zip it closes, counted from 0."""
    records: int
    size: int
    offset: int


def read_directory(file: SparseFile) -> ZipDirectory:
    """A huge directory is refused before it is fetched."""
    end = _read_end(file)
    if end.part >= len(file.part_starts):
        raise ArchiveError(f"it is only {SPLIT_ZIP}")
    if end.size > file.size:
        raise ArchiveError(_DAMAGED)
    check_count(end.records)
    if end.size > MAX_DIRECTORY_BYTES:
        raise UnreadableError(f"its directory is larger than the limit of {MAX_DIRECTORY_BYTES >> 20} MB")
    start = max(0, end.at - end.size)
    return ZipDirectory(file.at(start, end.size), file.part_starts if end.part else [start - end.offset])


def parts_before(file: SparseFile) -> int:
    """How many other files a zip needs, if it is the last part of a split one."""
    return _read_end(file).part


def _read_end(file: SparseFile) -> _End:
    start = max(0, file.size - TAIL_BYTES)
    tail = file.at(start, TAIL_BYTES)
    if _END not in tail and (b"</html>" in tail[-2048:].lower() or not any(tail)):
        # Download scripts go on to write their site's page after the file, or pad it with zeros.
        tail = file.at(start := max(0, file.size - MAX_BYTES_AFTER), MAX_BYTES_AFTER)
    end = tail.rfind(_END, 0, len(tail) - 18)
    if end > 0 and int.from_bytes(tail[end + 12 : end + 16], "little") > start + end:
        # No directory of that size fits before it. Unless Zip64 has the true size, this is a comment's text.
        end = end if b"PK\x06\x07" in tail[end - 20 : end] else tail.rfind(_END, 0, end)
    if end < 0 or end + 22 > len(tail):
        raise ArchiveError("the zip has no directory; it may be cut off")
    if end >= _END_64_BYTES and tail.startswith(b"PK\x06\x06", end - _END_64_BYTES):
        return _End(
            start + end - _END_64_BYTES, *struct.unpack_from("<I12xQQQ", tail, end - _END_64_BYTES + 16)
        )
    return _End(start + end, *struct.unpack_from("<H4xHII", tail, end + 4))


def extra_field(extra: bytes, wanted: int) -> bytes:
    at = 0
    while at + 4 <= len(extra):
        kind, length = struct.unpack_from("<HH", extra, at)
        if kind == wanted:
            return extra[at + 4 : at + 4 + length]
        at += 4 + length
    return b""


def _widened(extra: bytes, *values: int) -> list[int]:
    """The Zip64 field holds just those of the values that did not fit in their own places."""
    field = extra_field(extra, _ZIP64)
    wide = (int.from_bytes(field[at : at + 8], "little") for at in range(0, len(field) - 7, 8))
    return [next(wide, value) if value == _IN_ZIP64 else value for value in values]
