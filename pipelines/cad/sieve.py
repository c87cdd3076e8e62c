"""Finds any of many words in a large text, some ten times faster than a regular expression."""

import string
from collections.abc import Iterable

import numpy as np

_WORD_BYTES = (string.ascii_lowercase + string.digits).encode() + bytes(range(128, 256))
FOLD = bytes(byte if byte in _WORD_BYTES else 32 for byte in bytes(range(256)).lower())
"""For `bytes.translate`: letters to lower case, separators to spaces."""
_HASH_BITS = 16
_MULTIPLIER = np.uint32(2654435761)


class Sieve:
    """Knows words by their first four bytes. It lets a few others through, so callers check its finds."""

    def __init__(self, words: Iterable[str], marker: str) -> None:
        self.marker = ord(marker)
        starts = {(word.encode().translate(FOLD) + b" ")[:4] for word in words}
        full = [
            start + ending
            for start in starts
            for ending in ([b""] if len(start) == 4 else [bytes([byte]) for byte in set(FOLD)])
        ]
        self.table = np.zeros(1 << _HASH_BITS, bool)
        self.table[_hashes(b"".join(full))] = True

    def find(self, data: bytes) -> list[int]:
        """The positions, each just after a marker, at which one of the words may start."""
        if len(data) < 5:
            return []
        markers = np.flatnonzero(np.frombuffer(data, np.uint8, len(data) - 4) == self.marker)
        quads = np.ndarray(len(data) - 4, np.uint32, data, 1, (1,))[markers]
        passed = self.table.take(_hashes(quads.tobytes().translate(FOLD)))
        positions: list[int] = (markers[passed] + 1).tolist()
        return positions


def _hashes(quads: bytes) -> np.ndarray:
    return (np.frombuffer(quads, np.uint32) * _MULTIPLIER) >> (32 - _HASH_BITS)
