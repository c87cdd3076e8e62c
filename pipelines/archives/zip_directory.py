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
_END_64_BYTES = 76
_RECORD = struct.Struct("<4s4xHHHHIIIHHHH2xII")
_ZIP64, _IN_ZIP64 = 0x0001, 0xFFFFFFFF
_SPLIT = "it is only the last part of a split zip"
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
    shift: int
    """The bytes before the zip, such as a program that unpacks it."""
    part: int
    """Which part of a split zip this is, counted from 0."""

    def __iter__(self) -> Iterator[ZipRecord]:
        data, at = self.data, 0
        while at < len(data):
            if at + _RECORD.size > len(data) or not data.startswith(b"PK\x01\x02", at):
                raise ArchiveError(_DAMAGED)
            values = _RECORD.unpack_from(data, at)
            _, flags, method, time, date, crc, packed, size, named, extras, comment, part, mode, offset = (
                values
            )
            if self.part and part not in (self.part, 0xFFFF):
                raise ArchiveError(_SPLIT)
            start = at + _RECORD.size
            name, extra = data[start : start + named], data[start + named : start + named + extras]
            if _IN_ZIP64 in (size, packed, offset):
                size, packed, offset = _widened(extra, size, packed, offset)
            stamp = date << 16 | time
            yield ZipRecord(
                name, extra, flags, method, stamp, crc, packed, size, mode >> 16, offset + self.shift
            )
            at = start + named + extras + comment


def read_directory(file: SparseFile) -> ZipDirectory:
    """A huge directory is refused before it is fetched."""
    tail_start = max(0, file.size - TAIL_BYTES)
    tail = file.at(tail_start, TAIL_BYTES)
    end = tail.rfind(b"PK\x05\x06", 0, len(tail) - 18)
    if end < 0 or end + 22 > len(tail):
        raise ArchiveError("the zip has no directory; it may be cut off")
    part, count, size, offset = struct.unpack_from("<H4xHII", tail, end + 4)
    if end >= _END_64_BYTES and tail.startswith(b"PK\x06\x06", end - _END_64_BYTES):
        end -= _END_64_BYTES
        part, count, size, offset = struct.unpack_from("<I12xQQQ", tail, end + 16)
    if size > file.size:
        raise ArchiveError(_SPLIT if part else _DAMAGED)
    check_count(count)
    if size > MAX_DIRECTORY_BYTES:
        raise UnreadableError(f"its directory is larger than the limit of {MAX_DIRECTORY_BYTES >> 20} MB")
    start = max(0, tail_start + end - size)
    return ZipDirectory(file.at(start, size), start - offset, part)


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
