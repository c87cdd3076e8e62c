"""STL, binary or text. It is read here because a shape query should not wait for a library to load."""

import re
from pathlib import Path

import numpy as np

from cadscout.pipelines.geometry.records import CUT_SHORT, ModelError, Order
from cadscout.pipelines.geometry.scene import Scene

HEADER_BYTES = 84
FACET = np.dtype([("normal", "<f4", 3), ("corners", "<f4", (3, 3)), ("attributes", "<u2")])
_VERTEX = re.compile(rb"\svertex\s+([-+.\d]\S*\s+\S+\s+\S+)", re.IGNORECASE)


def read(order: Order, _: Path) -> Scene:
    content = order.content
    count = int.from_bytes(content[HEADER_BYTES - 4 : HEADER_BYTES], "little")
    # A program that writes to a stream cannot go back to fill in the count.
    count = count or (len(content) - HEADER_BYTES) // FACET.itemsize
    # Binary files too may start with "solid", and some have bytes after their last facet.
    if 0 < count * FACET.itemsize <= len(content) - HEADER_BYTES:
        return Scene(np.frombuffer(content, FACET, count, HEADER_BYTES)["corners"].astype(float), up=None)
    numbers = b" ".join(_VERTEX.findall(content)).replace(b",", b".").split()
    if not numbers or len(numbers) % 9 or b"endsolid" not in content[-1024:].lower():
        raise ModelError(CUT_SHORT)
    return Scene(np.array(numbers, float).reshape(-1, 3, 3), up=None)
