"""The pictures that CAD programs embed in their files. Each function gives candidates, the best first."""

import io
import re
import struct
from collections.abc import Iterator

import olefile

from cadscout.pipelines.geometry.readers.solidworks import stream

_PNG = re.compile(rb"\x89PNG\r\n\x1a\n")
# The header of a Windows bitmap: its length, width, height, one plane, and the bits of a pixel.
_BITMAP = re.compile(rb"\x28\0\0\0..\0\0..(?:\0\0|\xff\xff)\x01\0[\x01\x04\x08\x10\x18\x20]\0", re.DOTALL)
_DXF_THUMBNAIL = re.compile(rb"THUMBNAILIMAGE\s+90\s+\d+\s+((?:310\s+[0-9A-Fa-f]+\s+)+)")
_DWG_PREVIEW_ADDRESS = 0x0D
_DWG_SENTINEL_BYTES = 16


def of_embedded_png(content: bytes) -> Iterator[bytes]:
    """Only the first, since those that follow it are textures."""
    if found := _PNG.search(content):
        yield content[found.start() :]


def of_dwg(content: bytes) -> Iterator[bytes]:
    start = struct.unpack_from("<I", content, _DWG_PREVIEW_ADDRESS)[0] + _DWG_SENTINEL_BYTES
    yield from _pictures(content[start : start + 4 + int.from_bytes(content[start : start + 4], "little")])


def of_dxf(content: bytes) -> Iterator[bytes]:
    if found := _DXF_THUMBNAIL.search(content):
        yield from _pictures(bytes.fromhex(b"".join(found[1].split()[1::2]).decode()))


def of_compound_file(content: bytes) -> Iterator[bytes]:
    """Revit and older SolidWorks have a stream for it. 3ds Max and Inventor keep it as a property."""
    with olefile.OleFileIO(io.BytesIO(content)) as file:
        for name, *deeper in sorted(file.listdir(), reverse=True):
            if not deeper and ("Preview" in name or name.startswith("\x05")):
                yield from _pictures(file.openstream(name).read())


def of_solidworks(content: bytes) -> Iterator[bytes]:
    if content.startswith(olefile.MAGIC):
        yield from of_compound_file(content)
    else:
        yield from _pictures(stream(content, "PreviewPNG"))


def _pictures(content: bytes) -> Iterator[bytes]:
    for signature in (_PNG, _BITMAP):
        if found := signature.search(content):
            yield content[found.start() :]
