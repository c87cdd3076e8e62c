"""A SolidWorks part, from the triangle strips that it keeps for display."""

import re
import struct
import zlib
from contextlib import suppress
from pathlib import Path

import numpy as np

from cadscout.pipelines.geometry.records import Order
from cadscout.pipelines.geometry.scene import Scene, joined

# Since 2015 the file is laid out like a zip, but with other signatures and scrambled names.
_ENTRY = re.compile(rb"\x14\0\x06\0\x08\0.{4}(.{4})(.{4}).{4}(.)\0\0\0", re.DOTALL)
_SWAPPED_HALVES = bytes((byte >> 4 | byte << 4) & 255 for byte in range(256))
# An array starts with the bytes of an item, a code for its type, a 2 and its length.
_STRIP_LENGTHS = re.compile(re.escape(struct.pack("<3I", 4, 8, 2)) + rb"(..)\0\0", re.DOTALL)
_POINTS = struct.pack("<3I", 12, 100, 2)


def stream(content: bytes, name: str) -> bytes:
    """Empty if the file has none of that name. The file also holds decoys, which fail their checksum."""
    for entry in _ENTRY.finditer(content):
        start = entry.end() + ord(entry[3])
        if content[entry.end() : start].translate(_SWAPPED_HALVES) == name.encode():
            with suppress(zlib.error):
                found = zlib.decompress(content[start : start + int.from_bytes(entry[2], "little")], -15)
                if zlib.crc32(found) == int.from_bytes(entry[1], "little"):
                    return found
    return b""


def read(order: Order, _: Path) -> Scene:
    lists, faces = stream(order.content, "Contents/DisplayLists"), []
    for head in _STRIP_LENGTHS.finditer(lists):
        count = int.from_bytes(head[1], "little")
        after = head.end() + 4 * count
        if not lists.startswith(_POINTS, after):
            continue
        lengths = np.frombuffer(lists, "<u4", count, head.end()).astype(int)
        if lists.startswith(int(lengths.sum()).to_bytes(8, "little")[:4], after + len(_POINTS)):
            points = np.frombuffer(lists, "<f4", 3 * lengths.sum(), after + len(_POINTS) + 4).reshape(-1, 3)
            strips = np.repeat(np.arange(count), lengths)
            firsts = np.flatnonzero(strips[:-2] == strips[2:])
            faces.append(points[firsts[:, None] + np.arange(3)].astype(float))
    return Scene(joined(faces, 3), unit="m", up="y")
